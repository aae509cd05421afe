//! Models what Pi 1.10 loads by itself: one file for each folder down to the start folder, and nothing on a touch.

use std::path::Path;

use super::about::ABOUT;
use super::trust;
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Loading};
use crate::rules::Rule;

/// In each folder, Pi loads the first of these files that exists.
const NAMES: [&str; 5] = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub struct Loads<'a> {
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place }
    }

    /// Checks whether Pi skips a folder's file. In a worktree nested inside its main checkout, the worktree's file
    /// hides the main checkout's file of the same name.
    fn is_hidden_by_worktree(&self, folder: &Path) -> bool {
        let project = self.place.project;
        let is_above_root = folder != project.root && project.root.starts_with(folder);
        is_above_root && name_in(folder) == name_in(&project.root) && folder == project.main_checkout()
    }
}

fn name_in(folder: &Path) -> Option<&'static str> {
    NAMES.into_iter().find(|name| folder.join(name).is_file())
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let start = self.place.project.start_folder();
        let home = (ABOUT.home)(self.place.user);
        // Pi does not stop at the repository's root.
        let mut folders: Vec<&Path> = start.ancestors().chain(home.as_deref()).collect();
        folders.reverse();

        let mut loading = Loading::default();
        for folder in folders {
            if let Some(name) = name_in(folder)
                && !self.is_hidden_by_worktree(folder)
            {
                loading.add(&folder.join(name), None);
            }
        }
        loading.files
    }

    fn lists(&self, rule: &Rule) -> bool {
        let start = &self.place.project.start;
        // `.agents/skills` counts in the folders above the start too, and `.pi/skills` does not.
        let is_shared = rule.origin.source.contains(".agents/skills/");
        loads::lists_skill(&ABOUT, rule, |folder| folder == start || is_shared && start.is_in(folder))
            && trust::is_trusted(self.place)
    }
}
