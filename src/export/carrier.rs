//! The kinds of file that can carry a copy. Which host reads which is not said here: a trial shows it.

use super::globs;
use crate::base::text;
use crate::repo::RepoPath;
use crate::rules::Scope;
use crate::rules::copy::SPARE_FOLDER;
use crate::rules::formats::{Format, claude, copilot, cursor, plain};

/// The name of our file for always-on text in a rule folder, and of our folder for the other copies.
const OUR_NAME: &str = "inforce";

/// Where two choices are as good, the earlier carrier is taken.
pub static ALL: [Carrier; 5] = [
    Carrier {
        format: &claude::RULES,
        folder: Some(Folder { ending: ".md", always: "", scoped: paths, described: None }),
    },
    // For Copilot's code review alone, where its other agents have the rule from another file.
    Carrier {
        format: &copilot::INSTRUCTIONS,
        folder: Some(Folder {
            ending: ".review.instructions.md",
            always: "applyTo: \"**\"\nexcludeAgent: \"cloud-agent\"\n",
            scoped: |scope| Some(apply_to(scope)? + "excludeAgent: \"cloud-agent\"\n"),
            described: None,
        }),
    },
    Carrier {
        format: &copilot::INSTRUCTIONS,
        folder: Some(Folder {
            ending: ".instructions.md",
            always: "applyTo: \"**\"\n",
            scoped: apply_to,
            // Copilot CLI 1.0 loads a file without globs at the start.
            described: None,
        }),
    },
    Carrier {
        format: &cursor::RULES,
        folder: Some(Folder {
            ending: ".mdc",
            always: "alwaysApply: true\n",
            // Cursor writes its globs without quotes, and is not known to read them with any.
            scoped: |scope| Some(format!("globs: {}\nalwaysApply: false\n", globs::plain(scope)?.join(","))),
            described: Some(|words| format!("description: {}\nalwaysApply: false\n", quoted(words))),
        }),
    },
    Carrier { format: &plain::AGENTS, folder: None },
];

pub struct Carrier {
    pub format: &'static Format,
    /// `None` for the block in a file of the project's.
    folder: Option<Folder>,
}

/// How a format's frontmatter says when a file applies.
struct Folder {
    ending: &'static str,
    always: &'static str,
    /// `None` for a scope that the format cannot say.
    scoped: fn(&Scope) -> Option<String>,
    described: Option<fn(&str) -> String>,
}

/// A file to write, without its block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shell {
    pub path: RepoPath,
    /// What stands above the block in a file of ours. `None` for a file of the project's.
    pub front: Option<String>,
}

impl Carrier {
    /// The one file for all the always-on text.
    pub fn always(&self) -> Shell {
        let Some(folder) = &self.folder else { return Shell { path: self.location(), front: None } };
        Shell::own(self.location().join(&format!("{OUR_NAME}{}", folder.ending)), folder.always)
    }

    /// A file that loads for some paths, if this format has such files.
    pub fn scoped(&self, name: &str, scope: &Scope) -> Option<Shell> {
        let folder = self.folder.as_ref()?;
        Some(Shell::own(self.file(name, folder), &(folder.scoped)(scope)?))
    }

    /// A file that the model is offered by its description, if this format has such files.
    pub fn described(&self, name: &str, description: &str) -> Option<Shell> {
        let folder = self.folder.as_ref()?;
        Some(Shell::own(self.file(name, folder), &(folder.described?)(&text::one_line(description))))
    }

    pub fn location(&self) -> RepoPath {
        RepoPath::ROOT.join(self.format.locations()[0])
    }

    fn file(&self, name: &str, folder: &Folder) -> RepoPath {
        self.location().join(&format!("{OUR_NAME}/{name}{}", folder.ending))
    }
}

impl Shell {
    /// A file that no host loads.
    pub fn spare(name: &str) -> Self {
        Self::own(RepoPath::ROOT.join(&format!("{SPARE_FOLDER}/{name}.md")), "")
    }

    fn own(path: RepoPath, keys: &str) -> Self {
        let front = if keys.is_empty() { String::new() } else { format!("---\n{keys}---\n\n") };
        Self { path, front: Some(front) }
    }
}

fn paths(scope: &Scope) -> Option<String> {
    let items: String = globs::like_gitignore(scope)?.iter().map(|line| format!("  - {}\n", quoted(line))).collect();
    if globs::exceptions(scope).is_empty() {
        return Some(format!("paths:\n{items}"));
    }
    // Copilot CLI 1.0 reads this folder too, and takes `!glob` for every other file. It prefers its own key.
    Some(format!("paths:\n{items}{}", apply_to(scope)?))
}

fn apply_to(scope: &Scope) -> Option<String> {
    let globs = globs::plain(scope)?;
    // Copilot CLI 1.0 matches a glob without a slash in every folder, even after `./`.
    if globs.iter().any(|glob| !glob.contains('/')) {
        return None;
    }
    Some(format!("applyTo: {}\n", quoted(&globs.join(","))))
}

/// A JSON string is a YAML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
