//! Models what Kilo 7.7 loads by itself: everything that OpenCode 1 does, and its own rule folders.

use std::collections::HashSet;

use super::about::FLAVOR;
use crate::base::files;
use crate::delivery::{Loaded, Native};
use crate::effects::Touch;
use crate::hosts::shared::loads;
use crate::hosts::{Place, opencode};
use crate::rules::Rule;

pub struct Loads<'a> {
    place: Place<'a>,
    inherited: opencode::loads::Loads<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, inherited: opencode::loads::Loads::new(&FLAVOR, place) }
    }

    /// Returns the files of Kilo's own rule folders. It skips subfolders and links, and loads only the first of two
    /// files with the same name.
    fn own_rules(&self) -> Vec<Loaded> {
        let mut names = HashSet::new();
        let mut rules = Vec::new();
        for folder in FLAVOR.folders {
            let folder = self.place.project.start_folder().join(folder).join("rules");
            for (name, kind) in files::entries(&folder) {
                if kind.is_file() && name.ends_with(".md") && names.insert(name.clone()) {
                    rules.extend(loads::read(&folder.join(name)));
                }
            }
        }
        rules
    }
}

/// Checks for `{env:` and `{file:`. Kilo expands these in an instruction file, and drops the whole file if that is not
/// allowed.
fn has_substitution(text: &str) -> bool {
    text.contains("{env:") || text.contains("{file:")
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut files = self.inherited.at_start();
        if !self.withholds_project() {
            for rule in self.own_rules() {
                if files.iter().all(|loaded| loaded.file != rule.file) {
                    files.push(rule);
                }
            }
        }
        files.retain(|loaded| !has_substitution(&loaded.text));
        files
    }

    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        self.inherited.on_touch(rule, touch) && !has_substitution(&rule.text)
    }

    fn why_withheld(&self, rule: &Rule, agent: Option<&str>) -> Option<String> {
        self.inherited.why_withheld(rule, agent)
    }

    fn withholds_project(&self) -> bool {
        self.inherited.withholds_project()
    }

    fn lists(&self, rule: &Rule) -> bool {
        self.inherited.lists(rule)
    }
}
