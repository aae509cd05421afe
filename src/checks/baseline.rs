//! This module says which files are old. A check such as `changes` treats them differently from the work's own files.
//!
//! The work is all that has changed since the fork point, committed or not. That is what CI will be shown.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::activity::{Activity, Change};
use crate::effects::Reach;
use crate::repo::{ForkPoint, GitFolders, ObjectId, RepoPath};

/// The key is the commit that stood in for `HEAD`, if one did.
type ForkPoints = BTreeMap<Option<ObjectId>, Option<Rc<ForkPoint>>>;

pub enum Baseline<'a> {
    /// The old files are those of this checkout's fork point. It is looked for when a check first asks.
    Checkout { root: &'a Path, found: RefCell<ForkPoints> },
    /// The activity's changes are the whole work, and of the files that have changed, these are old. A diff between two
    /// commits knows that, and so does an example.
    Files(BTreeSet<RepoPath>),
    /// The activity's changes are only the latest part of the work, as uncommitted changes are. `old` lists the old
    /// ones among the files of `whole`, which is sorted by path.
    Work { old: BTreeSet<RepoPath>, whole: Vec<Change> },
}

impl<'a> Baseline<'a> {
    pub fn of_checkout(root: &'a Path) -> Self {
        Self::Checkout { root, found: RefCell::default() }
    }

    /// Checks whether a file that the work has changed is old.
    pub fn has(&self, path: &RepoPath, activity: &Activity) -> bool {
        match self {
            Self::Files(old) | Self::Work { old, .. } => old.contains(path),
            Self::Checkout { .. } => self.fork_point(activity).is_some_and(|fork| fork.id_of(path).is_some()),
        }
    }

    /// Returns the old files that a diff knows of, sorted by path. Those that it has changed are always among them.
    pub fn listed_files(&self) -> impl Iterator<Item = &RepoPath> {
        let old = match self {
            Self::Files(old) | Self::Work { old, .. } => Some(old),
            Self::Checkout { .. } => None,
        };
        old.into_iter().flatten()
    }

    /// Returns the whole work. In a hook it returns `None`, and [`super::work`] has to read it from the disk.
    pub fn whole_work<'s>(&'s self, activity: &'s Activity) -> Option<&'s [Change]> {
        match self {
            Self::Checkout { .. } => None,
            Self::Files(_) => Some(&activity.changes),
            Self::Work { whole, .. } => Some(whole),
        }
    }

    /// Checks whether the latest part of a diff only takes back what the work did to a file earlier.
    pub fn is_undone(&self, path: &RepoPath) -> bool {
        matches!(self, Self::Work { whole, .. } if whole.binary_search_by(|change| change.path.cmp(path)).is_err())
    }

    /// Checks whether this is a folder without git, where only the session can tell which files are new.
    pub fn is_without_git(&self) -> bool {
        matches!(self, Self::Checkout { root, .. } if GitFolders::of(root).is_none())
    }

    /// Returns `None` outside a hook, without git, and before the first commit.
    pub fn fork_point(&self, activity: &Activity) -> Option<Rc<ForkPoint>> {
        let Self::Checkout { root, found } = self else { return None };
        let head = head_before(activity, root);
        found.borrow_mut().entry(head).or_insert_with(|| ForkPoint::find(root, head).map(Rc::new)).clone()
    }
}

/// A call does not make its own changes old by committing them, so it is judged from the commit at which it began.
/// That does not hold for a call that moves to another commit, as `git pull` does.
fn head_before(activity: &Activity, root: &Path) -> Option<ObjectId> {
    if activity.call.commands.iter().any(|command| command.reach == Reach::GitBrings) {
        return None;
    }
    activity.ended.as_ref()?.git.head(root)
}
