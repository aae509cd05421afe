//! Models what OpenCode 1.19 and 2.2, and Kilo 7.7, load by themselves.

use std::path::PathBuf;

use super::flavor::Flavor;
use crate::base::{files, parse};
use crate::delivery::{Loaded, Native};
use crate::effects::{Tool, Touch};
use crate::hosts::Place;
use crate::hosts::shared::loads::{self, Loading};
use crate::rules::Rule;
use crate::rules::formats::plain;
use crate::stack::wildcard;

pub struct Loads<'a> {
    flavor: &'static Flavor,
    place: Place<'a>,
}

impl<'a> Loads<'a> {
    pub fn new(flavor: &'static Flavor, place: Place<'a>) -> Self {
        Self { flavor, place }
    }

    /// Returns the full name of the first of these variables that is switched on.
    fn set_variable(&self, names: &[&str]) -> Option<String> {
        names.iter().map(|name| self.flavor.variable(name)).find(|name| self.place.user.flag(name))
    }

    fn variable_against_project(&self) -> Option<String> {
        self.set_variable(&["DISABLE_PROJECT_CONFIG", "CONFIG_PROJECT_DISABLE"])
    }

    fn variable_against_claude(&self) -> Option<String> {
        self.set_variable(&["DISABLE_CLAUDE_CODE", "DISABLE_CLAUDE_CODE_PROMPT"])
    }

    fn reads_claude_files(&self) -> bool {
        self.flavor.instruction_files.contains(&"CLAUDE.md") && self.variable_against_claude().is_none()
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.flavor.instruction_files.iter().copied().filter(|name| *name != "CLAUDE.md" || self.reads_claude_files())
    }

    /// Returns the files and patterns that the `instructions` setting lists, for the user and for these folders.
    fn instructions(&self, project: &[PathBuf]) -> Vec<String> {
        let configs = self.flavor.configs(self.place.user, project);
        configs.iter().flat_map(|config| parse::strings(&config["instructions"])).collect()
    }

    fn add_users_file(&self, loading: &mut Loading) {
        let user = self.place.user;
        let mut files = Vec::from_iter((self.flavor.about.home)(user).map(|home| home.join("AGENTS.md")));
        if self.reads_claude_files() {
            files.extend(user.home().map(|home| home.join(".claude/CLAUDE.md")));
        }
        loading.add_first(files);
    }

    /// Adds the project's instruction files. The first name that exists in any folder is the only one used in all of
    /// them.
    fn add_projects_files(&self, loading: &mut Loading, chain: &[PathBuf]) {
        for name in self.names() {
            let mut is_found = false;
            for folder in chain.iter().rev() {
                is_found |= loading.add(&folder.join(name), None);
            }
            if is_found {
                return;
            }
        }
    }

    fn add_instructions(&self, loading: &mut Loading, chain: &[PathBuf]) {
        let users_own = self.instructions(&[]);
        for written in self.instructions(chain) {
            for folder in chain {
                let pattern = files::tidy(&self.place.user.expand(&written, folder));
                // A cloned repository's list must not make us read outside the project.
                if !users_own.contains(&written) && !pattern.starts_with(&self.place.project.root) {
                    continue;
                }
                for file in wildcard::expand(&pattern, true) {
                    loading.add(&file, None);
                }
            }
        }
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut loading = Loading::default();
        self.add_users_file(&mut loading);
        if !self.withholds_project() {
            let chain = self.place.project.chain();
            self.add_projects_files(&mut loading, &chain);
            self.add_instructions(&mut loading, &chain);
        }
        loading.files
    }

    /// Checks whether a touch loads a rule. A typed `@path` stays plain text, so it loads nothing.
    fn on_touch(&self, rule: &Rule, touch: &Touch) -> bool {
        let is_read = touch.tool == Tool::Read || touch.tool == Tool::Attachment && self.flavor.reads_attachments;
        if !is_read || !touch.exists || touch.is_folder {
            return false;
        }
        let mut loading = Loading::default();
        for folder in loads::folders_to(touch, self.place) {
            loading.add_first(self.names().map(|name| folder.join(name)));
        }
        loading.brings(rule)
    }

    fn why_withheld(&self, rule: &Rule, _agent: Option<&str>) -> Option<String> {
        let variable = match self.variable_against_project() {
            Some(variable) if loads::is_projects(rule) => variable,
            _ if rule.origin.format.is(&plain::CLAUDE) => self.variable_against_claude()?,
            _ => return None,
        };
        Some(format!("{variable} is set"))
    }

    fn withholds_project(&self) -> bool {
        self.variable_against_project().is_some()
    }

    fn lists(&self, rule: &Rule) -> bool {
        loads::lists_skill(self.flavor.about, rule, |folder| self.place.project.start.is_in(folder))
    }
}
