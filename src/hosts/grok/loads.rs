//! Models what Grok 1.0 loads by itself, as far as we have measured it. We deliver the rest.

use super::about::ABOUT;
use crate::base::{files, parse};
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Loading};
use crate::rules::Rule;

pub struct Loads<'a> {
    pub place: Place<'a>,
}

impl Loads<'_> {
    fn is_trusted(&self) -> bool {
        let Some(home) = (ABOUT.home)(self.place.user) else { return false };
        let trust = parse::settings(&home.join("trusted_folders.toml"));
        trust["folders"][self.place.project.root.to_string_lossy().as_ref()]["trusted"] == true
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut loading = Loading::default();
        if !self.is_trusted() {
            return loading.files;
        }
        for folder in self.place.project.chain() {
            for name in ["CLAUDE.md", "AGENTS.md"] {
                loading.add(&folder.join(name), None);
            }
            let rules = folder.join(".claude/rules");
            for (name, kind) in files::entries(&rules) {
                if kind.is_file() && name.ends_with(".md") {
                    loading.add(&rules.join(name), None);
                }
            }
        }
        loading.files
    }

    fn lists(&self, rule: &Rule) -> bool {
        self.is_trusted() && loads::lists_skill(&ABOUT, rule, |folder| self.place.project.start.is_in(folder))
    }
}
