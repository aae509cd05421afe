//! This module tracks which branch a line has checked out in each checkout, including those that the line makes.

use std::path::{Path, PathBuf};

use super::stream::UNKNOWN;
use crate::base::files;
use crate::repo::Project;

/// We remember at most this many switches, and keep the latest.
const MAX_SWITCHES: usize = 200;

#[derive(Default)]
pub struct Checkouts {
    /// The oldest switch comes first.
    switches: Vec<Switch>,
}

pub struct Switch {
    /// This is the root of the checkout, or `None` if we could not follow a `cd`.
    root: Option<PathBuf>,
    branch: String,
    how: How,
}

/// This says how a checkout came to be on a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum How {
    Switched,
    /// The command at this index would switch, but git is sure to refuse it.
    Failed(usize),
    Renamed,
    /// The line has made the checkout as a linked worktree.
    NewWorktree,
    /// The line has made the checkout as a repository of its own.
    NewRepository,
}

impl Checkouts {
    /// Records that the checkout around `folder` is now on a branch. For a new checkout, `folder` is its root.
    pub fn enter(&mut self, folder: Option<&Path>, branch: &str, how: How) {
        let root = match how {
            How::NewWorktree | How::NewRepository => folder.map(files::resolve),
            _ => self.root_of(folder),
        };
        if self.switches.len() >= MAX_SWITCHES {
            self.switches.remove(0);
        }
        self.switches.push(Switch { root, branch: branch.to_owned(), how });
    }

    /// Returns the branch that the line has put a folder on, or `None` if it has not touched that checkout.
    ///
    /// The command in question runs only if those at the indexes in `succeeded` have succeeded.
    pub fn branch_in(&self, folder: Option<&Path>, succeeded: &[usize]) -> Option<String> {
        let switches = self.switches_in(folder);
        // A scratch repository's `main` is not the project's.
        if switches.iter().any(|switch| switch.how == How::NewRepository) {
            return Some(UNKNOWN.to_string());
        }
        let has_happened = |switch: &&&Switch| match switch.how {
            How::Failed(command) => succeeded.contains(&command),
            _ => true,
        };
        Some(switches.iter().rfind(has_happened)?.branch.clone())
    }

    /// Returns the branches that the line has left in a folder, oldest first. `None` is the one that it started on.
    pub fn left_in(&self, folder: Option<&Path>) -> Vec<Option<String>> {
        let mut left = Vec::new();
        let mut current = None;
        for switch in self.switches_in(folder) {
            match switch.how {
                How::Failed(_) => {}
                How::Switched => left.push(current.replace(switch.branch.clone())),
                How::Renamed | How::NewWorktree | How::NewRepository => current = Some(switch.branch.clone()),
            }
        }
        left
    }

    pub fn count(&self) -> usize {
        self.switches.len()
    }

    /// Removes the switches after the first `count`, to follow a part of the line that runs only without them.
    pub fn take_after(&mut self, count: usize) -> Vec<Switch> {
        self.switches.split_off(count.min(self.switches.len()))
    }

    /// Puts switches back in place of those after the first `count`, unless none of them can succeed.
    pub fn prefer(&mut self, switches: Vec<Switch>, count: usize) {
        if switches.iter().any(|switch| !matches!(switch.how, How::Failed(_))) {
            self.switches.truncate(count);
            self.switches.extend(switches);
        }
    }

    fn switches_in(&self, folder: Option<&Path>) -> Vec<&Switch> {
        if self.switches.is_empty() {
            return Vec::new();
        }
        let root = self.root_of(folder);
        self.switches.iter().filter(|switch| switch.root == root).collect()
    }

    /// Returns the innermost checkout around a folder, whether it is on the disk or has yet to be made.
    fn root_of(&self, folder: Option<&Path>) -> Option<PathBuf> {
        let folder = files::resolve(folder?);
        let on_disk = Project::containing(&folder).map(|project| project.root);
        let known = self.switches.iter().filter_map(|switch| switch.root.as_ref());
        let around = known.filter(|root| folder.starts_with(root)).chain(&on_disk);
        Some(around.max_by_key(|root| root.as_os_str().len()).unwrap_or(&folder).clone())
    }
}
