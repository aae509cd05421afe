//! Brings a snapshot up to date, and says what has changed since it was taken.

use std::path::Path;

use super::interest::{Deadline, Failure, Interest, Limits};
use super::parallel;
use super::read::Reader;
use super::tree::{Snapshot, Version};
use super::walk::Walk;
use crate::base::{User, files};
use crate::repo::RepoPath;

const READS_WORTH_A_THREAD: usize = 32;

/// An update describes a file that was written, added or removed. Its content may be the same as before.
pub struct Update {
    pub path: RepoPath,
    /// This is `None` if there was no such file.
    pub before: Option<Version>,
    pub after: Option<Version>,
}

pub struct Refreshed {
    /// A first snapshot has no updates.
    pub updates: Vec<Update>,
    /// This is false if time ran out before every changed file was read.
    pub is_complete: bool,
    pub deadline: Deadline,
}

impl Snapshot {
    pub(super) fn refresh(
        &mut self,
        root: &Path,
        user: &User,
        interest: &dyn Interest,
        limits: Limits,
    ) -> Result<Refreshed, Failure> {
        let is_first = self.folders.is_empty();
        let walk = Walk::new(root, user, interest, limits, is_first || !self.is_for(interest));
        let found = walk.run(self)?;
        let mut refreshed = Refreshed { updates: Vec::new(), is_complete: true, deadline: walk.deadline };
        if !found.stale.is_empty() || !found.gone.is_empty() {
            self.mark_as_changed();
        }
        for (path, file) in found.gone {
            // It may only have left the snapshot, because it is now ignored or the rules have changed.
            if file.version.is_some() && !is_still_there(&path.under(root)) {
                refreshed.updates.push(Update { path, before: file.version, after: None });
            }
        }

        let reader = Reader::new(&walk, found.stale.len());
        let mut read = Vec::new();
        let mut to_read = Vec::new();
        for stale in found.stale {
            match reader.as_in_index(&stale) {
                Some(version) => read.push((stale, Some(version))),
                None => to_read.push((self.file_mut(&stale.path).and_then(|file| file.version.clone()), stale)),
            }
        }
        read.extend(parallel::map(to_read, READS_WORTH_A_THREAD, |(earlier, stale)| {
            let version = if walk.deadline.has_passed() { None } else { Some(reader.read(&stale, earlier)) };
            (stale, version)
        }));

        for (stale, version) in read {
            let Some(file) = self.file_mut(&stale.path) else { continue };
            if version.is_none() {
                refreshed.is_complete = false;
                continue;
            }
            let id_of = |version: &Option<Version>| version.as_ref().map(|version| version.id);
            let was_written = file.stamp != stale.stat.stamp() || id_of(&file.version) != id_of(&version);
            file.stamp = stale.stat.stamp();
            file.is_settled = stale.stat.is_settled(walk.started);
            let before = std::mem::replace(&mut file.version, version);
            if was_written && !is_first && !stale.was_skipped {
                refreshed.updates.push(Update { path: stale.path, before, after: file.version.clone() });
            }
        }
        Ok(refreshed)
    }
}

fn is_still_there(file: &Path) -> bool {
    match file.symlink_metadata() {
        Ok(about) => !about.is_dir(),
        Err(cause) => !files::is_absent(&cause),
    }
}
