//! This module reads git's index, which lists the tracked files and the state of each when git last read it.
//!
//! Opening the index takes time in proportion to the repository, so a hook does that only when it must.

use gix_index::entry::Flags;

use super::folders::GitFolders;
use super::id::{ObjectFormat, ObjectId};
use super::path::RepoPath;
use crate::base::stat::Stat;

pub struct Index(gix_index::File);

/// An entry is a tracked file or submodule. In a sparse index, it can also be a whole folder that is left out.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    index: &'a gix_index::File,
    entry: &'a gix_index::Entry,
}

impl Index {
    /// Returns `None` if nothing was ever added, or if the index cannot be read.
    pub fn open(git: &GitFolders) -> Option<Self> {
        let file = git.own.join("index");
        if !file.is_file() {
            return None;
        }
        let hash = ObjectFormat::of(Some(git)).0;
        // Git also skips the checksum, unless it is asked to check the repository.
        let skip_checksum = true;
        gix_index::File::at(file, hash, skip_checksum, Default::default()).ok().map(Self)
    }

    /// Returns the entries sorted by path. A file with a merge conflict has one entry for each side.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.starting_at("")
    }

    pub fn entry(&self, path: &RepoPath) -> Option<Entry<'_>> {
        self.starting_at(path.as_str()).next().filter(|entry| entry.path_bytes() == path.as_str().as_bytes())
    }

    /// Checks whether the index tracks this file, or any file below this folder.
    pub fn tracks(&self, path: &RepoPath) -> bool {
        let inside = if path.is_root() { String::new() } else { format!("{path}/") };
        let is_inside = |entry: Entry<'_>| entry.path_bytes().starts_with(inside.as_bytes());
        self.entry(path).is_some() || self.starting_at(&inside).next().is_some_and(is_inside)
    }

    /// Returns the entries, starting at the first whose path does not sort before `path`.
    fn starting_at(&self, path: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let index = &self.0;
        let first = index.entries().partition_point(|entry| entry.path(index) < path);
        index.entries()[first..].iter().map(move |entry| Entry { index, entry })
    }
}

impl<'a> Entry<'a> {
    fn path_bytes(&self) -> &'a [u8] {
        self.entry.path(self.index)
    }

    /// Returns the path relative to the checkout's root, or `None` if it is not UTF-8.
    pub fn path(&self) -> Option<&'a str> {
        str::from_utf8(self.path_bytes()).ok()
    }

    pub fn blob_id(&self) -> ObjectId {
        ObjectId(self.entry.id)
    }

    /// Returns whether the file on the disk has the size that it had when git last read it.
    pub fn has_size(&self, size: u64) -> bool {
        // The index cuts each number to 32 bits.
        size as u32 == self.entry.stat.size
    }

    /// Returns whether the file on the disk has the size and the time that git noted.
    pub fn is_as_noted(&self, file: &Stat) -> bool {
        self.has_size(file.size) && is_same_time(self.entry.stat.mtime, file.modified)
    }

    /// Returns whether the file on the disk surely still holds what git read.
    ///
    /// That is not sure if it was written in the same tick as the index, since it could have changed again.
    pub fn is_unchanged(&self, file: &Stat) -> bool {
        let noted = self.entry.stat;
        let has_same_inode = !cfg!(unix) || (file.inode as u32 == noted.ino && is_same_time(noted.ctime, file.changed));
        let options = gix_index::entry::stat::Options { use_nsec: true, ..Default::default() };
        self.is_as_noted(file) && has_same_inode && !noted.is_racy(self.index.timestamp(), options)
    }

    /// Returns whether `git add -N` made the entry, which then stands for no content.
    pub fn is_only_announced(&self) -> bool {
        self.entry.flags.contains(Flags::INTENT_TO_ADD)
    }

    /// Checks whether a sparse checkout may have left this entry off the disk.
    pub fn is_skipped(&self) -> bool {
        self.entry.flags.contains(Flags::SKIP_WORKTREE)
    }

    /// Checks whether the entry stands for a whole folder of a sparse index. Its path then ends in `/`.
    pub fn is_folder(&self) -> bool {
        self.entry.mode.is_sparse()
    }

    pub fn is_in_conflict(&self) -> bool {
        self.entry.stage_raw() != 0
    }

    pub fn is_submodule(&self) -> bool {
        self.entry.mode.is_submodule()
    }
}

fn is_same_time(noted: gix_index::entry::stat::Time, time: std::time::Duration) -> bool {
    noted.secs == time.as_secs() as u32 && noted.nsecs == time.subsec_nanos()
}
