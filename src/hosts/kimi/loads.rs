//! Models what Kimi Code 2.1 loads by itself. On a touch, it only points the model to a nested file and does not load
//! it.

use std::path::PathBuf;

use super::about::ABOUT;
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Loading};
use crate::rules::Rule;

pub struct Loads<'a> {
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place }
    }

    /// Returns the folders from the one that the host treats as the root down to the start folder.
    fn folders(&self) -> Vec<PathBuf> {
        loads::chain_from_marker(self.place, &[".git".to_owned()])
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let user = self.place.user;
        let mut loading = Loading::default();
        for folder in (ABOUT.home)(user).into_iter().chain(user.home().map(|home| home.join(".agents"))) {
            loading.add(&folder.join("AGENTS.md"), None);
        }
        for folder in self.folders() {
            loading.add(&folder.join(".kimi-code/AGENTS.md"), None);
            loading.add_first([folder.join("AGENTS.md"), folder.join("agents.md")]);
        }
        loading.files
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(&ABOUT, rule, |folder| folder.under(&self.place.project.root) == self.folders()[0])
    }
}
