//! This module finds what changed between the snapshot before a call and the files after it.

use std::cell::OnceCell;
use std::path::Path;

use super::brought::{Brought, GitState};
use super::interest::{Failure, Interest, MAX_FILE};
use super::read::summary_of;
use super::refresh::{Refreshed, Update};
use super::tree::{Summary, Version};
use crate::base::{Digest, files};
use crate::repo::{GitFolders, ObjectId, Objects, RepoPath};

#[derive(Debug, Default)]
pub struct Diff {
    /// These are sorted by path. What git brought is left out.
    pub changes: Vec<FileChange>,
    /// This lists every file that was written or removed. It includes git's writes, and files whose content ended up
    /// the same.
    pub written: Vec<RepoPath>,
    /// These are the [`Interest::parts`] of the snapshot before the call. The call itself may have changed them.
    pub parts_before: Vec<Digest>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    pub path: RepoPath,
    /// Each id is `None` if there is no such file.
    pub id_before: Option<ObjectId>,
    pub id_after: Option<ObjectId>,
    /// The summary before the call is empty if there was no file, and `None` if it could not be made.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// If git brought a version during the call and something else then changed it, this is the summary of git's
    /// version.
    pub brought: Vec<u8>,
}

impl Diff {
    pub(super) fn new(
        root: &Path,
        refreshed: Refreshed,
        parts_before: Vec<Digest>,
        git: &GitState,
        interest: &dyn Interest,
    ) -> Result<Self, Failure> {
        let Refreshed { mut updates, deadline, .. } = refreshed;
        updates.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let written = updates.iter().map(|update| update.path.clone()).collect();
        let id_of = |version: &Option<Version>| version.as_ref().map(|version| version.id);
        updates.retain(|update| id_of(&update.before) != id_of(&update.after));

        let brought = if updates.is_empty() { None } else { Brought::since(root, git) };
        let summaries = Summaries { root, interest, objects: OnceCell::new() };
        let mut changes = Vec::new();
        let mut versions_before = Vec::new();
        for update in updates {
            deadline.check()?;
            if brought.as_ref().is_some_and(|git| git.is_the_cause_of(&update)) {
                continue;
            }
            let after = summaries.after(&update);
            let mut change = FileChange {
                path: update.path,
                id_before: id_of(&update.before),
                id_after: id_of(&update.after),
                before: Some(Vec::new()),
                after,
                brought: Vec::new(),
            };
            if has_summary(&change)
                && let Some(bytes) = brought.as_ref().and_then(|git| git.version_of(&change.path))
            {
                change.brought = interest.summarise(&change.path, bytes).unwrap_or_default();
            }
            changes.push(change);
            versions_before.push(update.before);
        }

        // The old texts matter only if there is something in the new ones to compare them with.
        if changes.iter().any(has_summary) {
            for (change, version) in changes.iter_mut().zip(versions_before) {
                deadline.check()?;
                let before = summaries.before(&change.path, version);
                if before.is_some() || has_summary(change) {
                    change.before = before;
                }
            }
        }
        Ok(Self { changes, written, parts_before })
    }
}

fn has_summary(change: &FileChange) -> bool {
    change.after.as_ref().is_some_and(|summary| !summary.is_empty())
}

/// This makes the summaries that a snapshot has put off because git holds the content.
struct Summaries<'a> {
    root: &'a Path,
    interest: &'a dyn Interest,
    objects: OnceCell<Option<Objects>>,
}

impl Summaries<'_> {
    fn after(&self, update: &Update) -> Option<Vec<u8>> {
        let file = update.path.under(self.root);
        let read = |_: &Version| if file.is_symlink() { Some(Vec::new()) } else { files::read(&file, MAX_FILE).ok() };
        self.of(&update.path, update.after.clone(), read)
    }

    fn before(&self, path: &RepoPath, version: Option<Version>) -> Option<Vec<u8>> {
        self.of(path, version, |version| self.blob(version))
    }

    fn of(
        &self,
        path: &RepoPath,
        version: Option<Version>,
        read: impl Fn(&Version) -> Option<Vec<u8>>,
    ) -> Option<Vec<u8>> {
        let Some(version) = version else { return Some(Vec::new()) };
        if !self.interest.reads(path) {
            return Some(Vec::new());
        }
        let summary = match version.summary {
            Summary::InGit => summary_of(self.interest, path, read(&version)?),
            made => made,
        };
        if let Summary::Made(bytes) = summary { Some(bytes) } else { None }
    }

    /// Returns `None` if a filter such as git-crypt's stands between the blob and the file.
    fn blob(&self, version: &Version) -> Option<Vec<u8>> {
        if version.size > MAX_FILE {
            return None;
        }
        let objects = self.objects.get_or_init(|| Objects::open(&GitFolders::of(self.root)?)).as_ref()?;
        let bytes = objects.read(&version.id.to_string())?;
        let with_windows_line_ends = bytes.len() + memchr::memchr_iter(b'\n', &bytes).count();
        if [bytes.len(), with_windows_line_ends].contains(&(version.size as usize)) { Some(bytes) } else { None }
    }
}
