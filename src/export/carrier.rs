//! A carrier is a kind of file that can hold a copy. This module does not say which host reads which carrier, because a
//! trial finds that out.

use super::globs;
use crate::base::text;
use crate::repo::RepoPath;
use crate::rules::Scope;
use crate::rules::copy::SPARE_FOLDER;
use crate::rules::formats::{Format, claude, copilot, cursor, plain};

/// In a rules folder, we use this name both for our file of always-on text and for our subfolder of other copies.
const OUR_NAME: &str = "inforce";

/// If two choices are equally good, the earlier carrier wins.
pub static ALL: [Carrier; 5] = [
    Carrier {
        format: &claude::RULES,
        folder: Some(Folder { ending: ".md", always: "", scoped: paths, described: None }),
    },
    // This carrier is only for Copilot's code review, for when its other agents get the rule from another file.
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
    /// This is `None` if the copy goes into a block in one of the project's own files.
    folder: Option<Folder>,
}

/// This describes how a format's frontmatter says when a file applies.
struct Folder {
    ending: &'static str,
    always: &'static str,
    /// This returns `None` for a scope that the format cannot express.
    scoped: fn(&Scope) -> Option<String>,
    described: Option<fn(&str) -> String>,
}

/// A shell describes a file to write, apart from its block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shell {
    pub path: RepoPath,
    /// In a file that we own, this frontmatter goes above the block. It is `None` for a file of the project's.
    pub front: Option<String>,
}

impl Carrier {
    /// Returns the single file that holds all the always-on text.
    pub fn always(&self) -> Shell {
        let Some(folder) = &self.folder else { return Shell { path: self.location(), front: None } };
        Shell::own(self.location().join(&format!("{OUR_NAME}{}", folder.ending)), folder.always)
    }

    /// Returns a file that loads only for some paths, if this format supports that.
    pub fn scoped(&self, name: &str, scope: &Scope) -> Option<Shell> {
        let folder = self.folder.as_ref()?;
        Some(Shell::own(self.file(name, folder), &(folder.scoped)(scope)?))
    }

    /// Returns a file that is offered to the model by its description, if this format supports that.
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
    /// Returns a file that no host loads by itself.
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
