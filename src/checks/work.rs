//! In a hook, this module finds the files in which the checkout differs from its fork point.

use std::collections::BTreeMap;

use super::state::State;
use crate::repo::{ForkPoint, ObjectId, RepoPath, Selection};

/// Each side is `None` if there is no such file.
#[derive(Debug, Clone, Copy)]
pub struct Difference {
    pub old: Option<ObjectId>,
    pub now: Option<ObjectId>,
}

pub struct Work {
    pub files: BTreeMap<RepoPath, Difference>,
    /// If there is no snapshot, `files` holds only the removed files, and this says why.
    pub gap: Option<String>,
}

/// Compares the selected files with those of a fork point. Without one, every file is new.
pub fn since(fork: Option<&ForkPoint>, selection: &dyn Selection, state: &State<'_>) -> Work {
    let mut work = Work { files: BTreeMap::new(), gap: None };
    let mut old = match fork.map(|fork| fork.files(selection)) {
        Some(Some(files)) => files,
        Some(None) => return Work { gap: Some("git lacks a part of the merge base".to_owned()), ..work },
        None => BTreeMap::new(),
    };
    match state.files.map(|take| take()) {
        Some(Ok(snapshot)) => {
            for (path, id) in snapshot.files().filter(|(path, _)| selection.wants(path)) {
                let old = old.remove(&path);
                if old != Some(id) {
                    work.files.insert(path, Difference { old, now: Some(id) });
                }
            }
        }
        Some(Err(failure)) => work.gap = Some(failure.to_string()),
        None => work.gap = Some("no snapshot can be stored".to_owned()),
    }
    // A snapshot leaves out submodules, so only the disk can say that a path is gone.
    for (path, id) in old {
        if path.under(state.root).symlink_metadata().is_err() {
            work.files.insert(path, Difference { old: Some(id), now: None });
        }
    }
    work
}
