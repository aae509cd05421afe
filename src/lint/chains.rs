//! A chain lists the files that hosts find by name, such as `AGENTS.md`, from the root down to one folder.

use std::collections::BTreeMap;

use super::subject::{Subject, is_projects};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::formats::Layout;

pub struct Chains<'a>(BTreeMap<&'a RepoPath, Vec<&'a Rule>>);

impl<'a> Chains<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for rule in subject.stack.rules.iter().filter(|rule| is_projects(rule)) {
            if matches!(rule.origin.format.layout, Layout::File(_)) {
                folders.entry(&rule.origin.folder).or_default().push(rule);
            }
        }
        Self(folders)
    }

    /// Returns the folders that contain such a file.
    pub fn starts(&self) -> impl Iterator<Item = &'a RepoPath> {
        self.0.keys().copied()
    }

    pub fn rules(&self) -> impl Iterator<Item = &'a Rule> {
        self.0.values().flatten().copied()
    }

    pub fn down_to(&self, start: &RepoPath) -> Vec<&'a Rule> {
        start.chain().filter_map(|folder| self.0.get(&folder)).flatten().copied().collect()
    }
}

/// Returns the name by which hosts find a rule's file.
pub fn name(rule: &Rule) -> &'static str {
    rule.origin.format.locations()[0]
}
