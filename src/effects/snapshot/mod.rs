//! This module takes snapshots of a checkout's files, and makes the diff between two of them.
//!
//! One hook takes a snapshot before a call, and another process compares the files with it afterwards. Each snapshot
//! starts from the last one: it lists only the folders whose stamps have changed, and reads only the files whose stamps
//! have changed. It skips a file that matches git's index, since git holds that content. Nothing here runs a program,
//! needs git or knows a rule. An [`Interest`] says which files matter.

mod brought;
mod diff;
mod interest;
mod nested;
pub mod parallel;
mod read;
mod refresh;
mod store;
mod tree;
mod walk;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::brought::GitState;
pub use self::diff::{Diff, FileChange};
pub use self::interest::{Failure, Interest, Limits, MAX_FILE};
use self::store::Store;
pub use self::tree::Snapshot;
use self::walk::Walk;
use crate::base::User;
use crate::repo::RepoPath;

/// Takes and stores the snapshots of one checkout.
pub struct Snapshots<'a> {
    root: &'a Path,
    user: &'a User,
    store: Store,
    pub limits: Limits,
}

/// These are the files that a snapshot would hold.
pub struct Wanted {
    /// The files are sorted by path.
    pub files: Vec<RepoPath>,
    /// These folders may hold more of them, but cannot be listed.
    pub unreadable: Vec<RepoPath>,
}

/// Lists every file that a snapshot would hold. This is for commands, so no limit applies.
pub fn wanted_files(root: &Path, user: &User, interest: &dyn Interest) -> Wanted {
    let limits = Limits { files: usize::MAX, time: Duration::MAX };
    let walk = Walk::new(root, user, interest, limits, true);
    let found = walk.run(&mut Snapshot::default()).expect("a walk fails only at a limit");
    let mut files: Vec<RepoPath> = found.stale.into_iter().map(|file| file.path).collect();
    files.sort_unstable();
    Wanted { files, unreadable: found.unreadable }
}

impl<'a> Snapshots<'a> {
    /// `folder` is in the user's state. All projects and sessions may share it.
    pub fn new(root: &'a Path, user: &'a User, folder: PathBuf) -> Self {
        Self { root, user, store: Store::new(folder, root), limits: Limits::default() }
    }

    /// Takes a snapshot of the files as they are now.
    pub fn take(&self, interest: &dyn Interest) -> Result<Snapshot, Failure> {
        self.store.prune();
        let parts = interest.parts();
        if self.store.was_too_large(&parts, self.limits.files) {
            return Err(Failure::TooManyFiles(self.limits.files));
        }
        let mut snapshot = self.store.newest(&parts).unwrap_or_else(|| Snapshot::empty(parts.clone()));
        let refreshed = snapshot.refresh(self.root, self.user, interest, self.limits);
        if let Err(Failure::TooManyFiles(limit)) = refreshed {
            self.store.note_too_large(&parts, limit);
        }
        // It is saved even if time ran out, so that the next one has less to read.
        let is_complete = refreshed?.is_complete;
        self.store.save_as_newest(&snapshot);
        if is_complete { Ok(snapshot) } else { Err(Failure::OutOfTime(self.limits.time)) }
    }

    /// Keeps a snapshot until a call has run. `call` names it among the calls of all sessions.
    pub fn keep(&self, call: &str, snapshot: &Snapshot) -> Result<(), Failure> {
        self.store.keep(call, snapshot)
    }

    /// Keeps the snapshot of one call under a second name too.
    pub fn copy(&self, call: &str, name: &str) {
        self.store.copy(call, name);
    }

    /// Drops the snapshot of a call that never ran. A snapshot that is never dropped is removed after a day.
    pub fn forget(&self, call: &str) {
        self.store.remove(call);
    }

    /// Compares the files with the snapshot that was kept for a call, and drops that snapshot.
    /// Returns the diff, and the files as they are now.
    pub fn diff_since(&self, call: &str, git: &GitState, interest: &dyn Interest) -> Result<(Diff, Snapshot), Failure> {
        let lost = || Failure::Store("the snapshot before it is missing or damaged".to_owned());
        let mut snapshot = self.store.take(call).ok_or_else(lost)?;
        let refreshed = snapshot.refresh(self.root, self.user, interest, self.limits)?;
        // If the call changed the rules, the summaries in this snapshot are of no use to the next.
        if snapshot.is_for(interest) {
            self.store.save_as_newest(&snapshot);
        }
        if !refreshed.is_complete {
            return Err(Failure::OutOfTime(self.limits.time));
        }
        let diff = Diff::new(self.root, refreshed, snapshot.parts.clone(), git, interest)?;
        Ok((diff, snapshot))
    }

    /// Returns the subfolders that hold `marker`, such as `.inforce/rules`, and that `is_wanted` accepts.
    ///
    /// The answer is kept for the session, so most calls cost only one `stat` and one small read.
    pub fn folders_with(&self, marker: &str, session: &str, is_wanted: &dyn Fn(&RepoPath) -> bool) -> Vec<RepoPath> {
        nested::folders_with(self.root, self.user, &self.store, marker, session, is_wanted)
    }
}
