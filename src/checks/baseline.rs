//! This module says which files are old. A check such as `changes` treats them differently from the work's own files.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use crate::repo::{GitFolders, Objects, Refs, RepoPath};

pub enum Baseline<'a> {
    /// The old files are those of a commit in this checkout. It is looked for when a check first asks.
    Checkout { root: &'a Path, commit: OnceCell<Option<Box<(Objects, String)>>> },
    /// Of the files that have changed, these are old. A diff between two commits knows that, and so does an example.
    Files(BTreeSet<RepoPath>),
}

impl<'a> Baseline<'a> {
    pub fn of_checkout(root: &'a Path) -> Self {
        Self::Checkout { root, commit: OnceCell::new() }
    }

    pub fn has(&self, path: &RepoPath) -> bool {
        match self {
            Self::Files(files) => files.contains(path),
            Self::Checkout { root, commit } => {
                let find = || {
                    let git = GitFolders::of(root)?;
                    Some(Box::new((Objects::open(&git)?, Refs::open(&git).resolve("HEAD")?.to_string())))
                };
                commit.get_or_init(find).as_deref().is_some_and(|(objects, id)| objects.in_commit(id, path).is_some())
            }
        }
    }
}
