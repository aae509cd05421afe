//! Models what Cursor is documented to load. We deliver a rule ourselves if its loading is only reported, or unknown.

use super::about::ABOUT;
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, LinkedFolders, Loading};
use crate::rules::Rule;
use crate::rules::formats::{cursor, plain};

pub struct Loads<'a> {
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place }
    }
}

/// Checks for `alwaysApply: true`. A quoted "true" does not count.
fn says_always_without_quotes(text: &str) -> bool {
    let mut values = text.lines().filter_map(|line| line.trim_start_matches(' ').strip_prefix("alwaysApply"));
    values.any(|value| value.replace(' ', "") == ":true")
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let workspace = self.place.project.start_folder();
        let mut loading = Loading::default();
        for name in ["AGENTS.md", "CLAUDE.md", ".cursorrules"] {
            loading.add(&workspace.join(name), None);
        }
        let folder = workspace.join(".cursor/rules");
        let is_loaded_later = |rule: &&Rule| {
            let is_its_own_file = rule.origin.format.is(&cursor::RULES) && rule.importers.is_empty();
            is_its_own_file && !rule.front.fields.is_empty() && rule.front.text("alwaysApply") != Some("true")
        };
        let later =
            self.place.known_rules.iter().filter(is_loaded_later).map(|it| it.origin.file.as_os_str()).collect();
        for file in
            loads::rule_folder_where(&folder, ".mdc", LinkedFolders::Skipped, &later, says_always_without_quotes)
        {
            if file.front.text("alwaysApply") == Some("true") {
                loading.files.push(file.loaded);
            }
        }
        loading.files
    }

    fn reaches_subagent(&self, _kind: Option<&str>) -> bool {
        false
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        let matches = |path: &str| loads::any_matches(&loads::patterns(&rule.front, "globs", true), path, false);
        let is_hit = rule.origin.format.is(&plain::AGENTS)
            || rule.origin.format.is(&cursor::RULES) && touch.path.below(&rule.origin.folder).is_some_and(matches);
        touch.tool == Tool::Read && !touch.is_folder && is_hit && loads::reads_alike(rule)
    }

    fn lists(&self, rule: &Rule) -> bool {
        rule.origin.format.is(&cursor::RULES)
            || loads::lists_skill(&ABOUT, rule, |folder| *folder == self.place.project.start)
    }
}
