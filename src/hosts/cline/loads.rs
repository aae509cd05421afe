//! Models what Cline CLI 3.0.76 loads by itself. It looks for project rules only in the folder where it starts, and
//! ignores `paths`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::about::ABOUT;
use crate::base::files;
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::loads::{Loading, RuleFile};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::formats::cline;
use crate::rules::frontmatter::Frontmatter;

const ENDINGS: [&str; 3] = ["md", "markdown", "txt"];
const SKILL_FOLDERS: [&str; 3] = [".agents/skills", ".cline/skills", ".claude/skills"];

pub struct Loads<'a> {
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place }
    }

    /// Returns the rule files in the order in which the host reads them, each with the name that the host gives the
    /// rule.
    fn files(&self) -> Vec<(String, PathBuf)> {
        let start = self.place.project.start_folder();
        let mut found = vec![("Workspace AGENTS.md".to_owned(), start.join("AGENTS.md"))];
        found.extend(rules_at(&start.join(".clinerules")));
        found.extend(rules_at(&start.join(".cline/rules")));
        if let Some(own) = (ABOUT.home)(self.place.user) {
            found.extend(rules_at(&own.join("rules")));
        }
        if let Some(home) = self.place.user.home() {
            found.push(("Global AGENTS.md".to_owned(), home.join(".agents/AGENTS.md")));
            found.extend(rules_at(&home.join("Cline/Rules")));
            found.extend(rules_at(&home.join("Documents/Cline/Rules")));
        }
        found
    }
}

/// Returns the rule file at a path, or the rule files directly in it if it is a folder. The host follows links among
/// them.
fn rules_at(path: &Path) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    if path.is_file() {
        found.push(path.to_owned());
    }
    for (name, _) in files::entries(path) {
        let ending = Path::new(&name).extension().unwrap_or_default();
        if ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)) {
            found.push(path.join(name));
        }
    }
    found.sort();
    let named = |file: PathBuf| (file.file_stem().unwrap_or_default().to_string_lossy().into_owned(), file);
    found.into_iter().map(named).collect()
}

fn is_disabled(front: &Frontmatter) -> bool {
    front.flag("disabled") == Ok(Some(true)) || front.flag("enabled") == Ok(Some(false))
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        // If two rules have the same name, the later one wins.
        let mut by_name = BTreeMap::new();
        for (name, file) in self.files() {
            let Some(rule) = RuleFile::read(file) else { continue };
            if rule.front.is_strict_yaml() {
                let name = rule.front.text("name").unwrap_or(&name).trim().to_lowercase();
                by_name.insert(name, rule);
            }
        }
        let mut loading = Loading::default();
        for rule in by_name.into_values().filter(|rule| !is_disabled(&rule.front)) {
            loading.push(rule.loaded);
        }
        loading.files
    }

    fn why_withheld(&self, rule: &Rule, _agent: Option<&str>) -> Option<String> {
        let format = rule.origin.format;
        let is_clines = format.is(&cline::RULES) || format.is(&cline::DOT_CLINE_RULES);
        if is_clines && is_disabled(&rule.front) { Some("its frontmatter disables it".to_owned()) } else { None }
    }

    fn lists(&self, rule: &Rule) -> bool {
        let Some(path) = &rule.origin.path else { return false };
        // The host lists the root's skills wherever it starts.
        let is_in_skill_folder = SKILL_FOLDERS.iter().any(|folder| path.is_in(&RepoPath::ROOT.join(folder)));
        rule.origin.format.is_skill() && is_in_skill_folder && rule.front.is_strict_yaml()
    }
}
