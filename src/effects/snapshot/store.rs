//! This module manages the snapshots' folder in the user's state.
//!
//! ```text
//! newest/NAME    the newest snapshot of one checkout, for one interest
//! calls/NAME     the snapshot before one call
//! folders/NAME   a session's nested folders
//! ```
//!
//! No file is ever changed, only replaced, so hooks need no lock. Nothing is synced, since all is soon stale.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::interest::Failure;
use super::tree::Snapshot;
use crate::base::{Digest, files};

const MAX_SNAPSHOT: u64 = 1 << 30;
const HOUR: Duration = Duration::from_secs(3600);
/// After a tree had too many files, we wait this long before we count it again. Each count would slow a call.
const RECOUNT_AFTER: Duration = Duration::from_secs(600);
/// The entries of each folder are kept for this many hours after they were written.
const LIFETIMES: [(&str, u32); 3] = [("calls", 24), ("folders", 24), ("newest", 7 * 24)];

pub struct Store {
    folder: PathBuf,
    root: String,
}

impl Store {
    pub fn new(folder: PathBuf, root: &Path) -> Self {
        Self { folder, root: root.to_string_lossy().into_owned() }
    }

    fn entry(&self, kind: &str, name: &str) -> PathBuf {
        self.folder.join(kind).join(Digest::of(format!("{}\0{name}", self.root)).to_string())
    }

    fn newest_file(&self, parts: &[Digest]) -> PathBuf {
        self.entry("newest", &parts.iter().map(Digest::to_string).collect::<String>())
    }

    pub fn folders_file(&self, name: &str) -> PathBuf {
        self.entry("folders", name)
    }

    pub fn newest(&self, parts: &[Digest]) -> Option<Snapshot> {
        read(&self.newest_file(parts))
    }

    /// This only spares the next snapshot some work, so a failure is no loss.
    pub fn save_as_newest(&self, snapshot: &Snapshot) {
        if snapshot.has_changed {
            let _ = write(&self.newest_file(&snapshot.parts), snapshot);
        }
    }

    pub fn keep(&self, call: &str, snapshot: &Snapshot) -> Result<(), Failure> {
        write(&self.entry("calls", call), snapshot)
            .map_err(|cause| Failure::Store(format!("{} cannot be written: {cause}", self.folder.display())))
    }

    /// Returns the snapshot that was kept for a call, and removes it.
    pub fn take(&self, call: &str) -> Option<Snapshot> {
        let snapshot = read(&self.entry("calls", call));
        self.remove(call);
        snapshot
    }

    pub fn copy(&self, call: &str, name: &str) {
        let _ = fs::copy(self.entry("calls", call), self.entry("calls", name));
    }

    pub fn remove(&self, call: &str) {
        let _ = fs::remove_file(self.entry("calls", call));
    }

    pub fn was_too_large(&self, parts: &[Digest], limit: usize) -> bool {
        age(&self.too_large_file(parts, limit)).is_some_and(|age| age < RECOUNT_AFTER)
    }

    pub fn note_too_large(&self, parts: &[Digest], limit: usize) {
        let _ = files::replace_unsynced(&self.too_large_file(parts, limit), b"");
    }

    fn too_large_file(&self, parts: &[Digest], limit: usize) -> PathBuf {
        self.newest_file(parts).with_extension(format!("over-{limit}"))
    }

    /// Removes the entries that have outlived their lifetime. It does the work at most once an hour.
    pub fn prune(&self) {
        let last_time = self.folder.join("pruned");
        if age(&last_time).is_some_and(|age| age < HOUR) {
            return;
        }
        let _ = files::replace_unsynced(&last_time, b"");
        for (kind, hours) in LIFETIMES {
            let folder = self.folder.join(kind);
            for file in files::entries(&folder).into_iter().map(|(name, _)| folder.join(name)) {
                if age(&file).is_some_and(|age| age > HOUR * hours) {
                    let _ = fs::remove_file(file);
                }
            }
        }
    }
}

fn read(file: &Path) -> Option<Snapshot> {
    Snapshot::from_bytes(files::read(file, MAX_SNAPSHOT).ok()?)
}

fn write(file: &Path, snapshot: &Snapshot) -> std::io::Result<()> {
    // Ext4 sends a file to the disk at once if it is renamed over another. That would slow every call.
    let _ = fs::remove_file(file);
    files::replace_unsynced(file, snapshot.as_bytes())
}

/// Returns `None` if there is no such file, or the clock was set back.
pub fn age(file: &Path) -> Option<Duration> {
    file.metadata().ok()?.modified().ok()?.elapsed().ok()
}
