//! This module tells the files that git wrote during a call from those that anything else wrote.
//!
//! A file that matches the index proves nothing, since `git add` also makes them match. So we use the order of the
//! writes. When git brings in a file, it stores the blob first and then writes the file from it. `git add` stores the
//! blob of a file that is already there.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::interest::MAX_FILE;
use super::read::with_unix_line_ends;
use super::refresh::Update;
use crate::base::files;
use crate::base::stat::{self, Stat};
use crate::repo::{GitFolders, Index, LogEntry, ObjectFormat, ObjectId, Objects, Refs, RepoPath};

/// A merge that leaves no line in the reflog writes one of these: a conflict, or `git stash apply`.
const MERGE_REFS: [&str; 5] = ["AUTO_MERGE", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD"];
/// If there is no reflog to read, we take a change to one of these refs as a move of `HEAD`.
const HEAD_REFS: [&str; 2] = ["HEAD", "ORIG_HEAD"];
const STASH: &str = "refs/stash";
/// A reflog message starts with one of these words if its command merges.
const MERGING: [&str; 6] = ["pull", "merge", "rebase", "cherry-pick", "revert", "am"];
/// A file system's clock may lag the real one by this much.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// This records the state of git's own files before a call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GitState {
    index: Option<u64>,
    /// This maps the names of some refs to their stamps.
    refs: BTreeMap<String, u64>,
    end_of_log: u64,
    /// The call runs `git restore` or the like, which may write files without changing any of git's own.
    pub expects_a_restore: bool,
    /// If the call may write files and then let git move them around, this is when it began.
    #[serde(default)]
    pub writes_first_since: Option<SystemTime>,
}

impl GitState {
    pub fn read(root: &Path) -> Self {
        GitFolders::of(root).map(|git| Self::of(&git, &Refs::open(&git))).unwrap_or_default()
    }

    fn of(git: &GitFolders, refs: &Refs) -> Self {
        let names = MERGE_REFS.into_iter().chain(HEAD_REFS).chain([STASH]);
        Self {
            index: stat::stamp_at(&git.own.join("index")),
            refs: names.filter_map(|name| Some((name.to_owned(), refs.stamp(name)?))).collect(),
            end_of_log: refs.end_of_log(),
            expects_a_restore: false,
            writes_first_since: None,
        }
    }

    /// Returns the commit that was checked out when this state was read.
    pub fn head(&self, root: &Path) -> Option<ObjectId> {
        let refs = Refs::open(&GitFolders::of(root)?);
        refs.log_after(self.end_of_log).first().map(|entry| entry.from).or_else(|| refs.resolve("HEAD"))
    }

    /// Returns the entries that the reflog of `HEAD` has gained since this state was read, oldest first.
    pub fn moves_since(&self, root: &Path) -> Vec<LogEntry> {
        match GitFolders::of(root) {
            // A state without refs was never read.
            Some(git) if !self.refs.is_empty() => Refs::open(&git).log_after(self.end_of_log),
            _ => Vec::new(),
        }
    }

    /// Returns whether git has put this file in place, or removed it, since this state was read.
    pub fn has_brought(&self, root: &Path, path: &RepoPath) -> bool {
        let Some(git) = Brought::since(root, self) else { return false };
        if path.under(root).symlink_metadata().is_ok() { git.wrote(path) } else { git.removed(path) }
    }
}

/// This describes what git did during one call.
pub struct Brought<'a> {
    root: &'a Path,
    index: Index,
    objects: Objects,
    format: ObjectFormat,
    /// Git moved the checkout to another commit, or reset it.
    has_moved: bool,
    /// Git last moved to this commit, if the reflog says so.
    moved_to: Option<ObjectId>,
    /// Git merged or applied a stash, and so may have stored a blob and written its file in one clock tick.
    has_merged: bool,
    has_restored: bool,
    /// The call made these commits.
    commits: Vec<LogEntry>,
    writes_first_since: Option<SystemTime>,
    packs_touched: OnceCell<Option<SystemTime>>,
}

impl<'a> Brought<'a> {
    /// Returns `None` if git wrote no file.
    pub fn since(root: &'a Path, before: &GitState) -> Option<Self> {
        let git = GitFolders::of(root)?;
        let refs = Refs::open(&git);
        let now = GitState::of(&git, &refs);
        let has_changed = |name: &str| now.refs.get(name) != before.refs.get(name);
        if now.index == before.index && !has_changed(STASH) && !before.expects_a_restore {
            return None;
        }
        // A ref that was removed does not count, since a commit clears them away.
        let was_written = |name: &str| now.refs.contains_key(name) && has_changed(name);
        let mut moves = refs.log_after(before.end_of_log);
        let commits = moves.iter().filter(|entry| makes_a_commit(entry)).cloned().collect();
        moves.retain(writes_files);
        let is_merge = |entry: &LogEntry| MERGING.contains(&command_of(entry));
        Some(Self {
            root,
            index: Index::open(&git)?,
            objects: Objects::open(&git)?,
            format: ObjectFormat::of(Some(&git)),
            has_moved: !moves.is_empty() || now.end_of_log == 0 && HEAD_REFS.into_iter().any(was_written),
            moved_to: moves.last().map(|entry| entry.to),
            has_merged: moves.iter().any(is_merge) || MERGE_REFS.into_iter().any(was_written) || has_changed(STASH),
            has_restored: before.expects_a_restore,
            commits,
            writes_first_since: before.writes_first_since,
            packs_touched: OnceCell::new(),
        })
    }

    pub fn is_the_cause_of(&self, update: &Update) -> bool {
        if update.after.is_some() { self.wrote(&update.path) } else { self.removed(&update.path) }
    }

    fn removed(&self, path: &RepoPath) -> bool {
        match self.index.entry(path) {
            Some(entry) if entry.is_skipped() => true,
            // `git stash pop` removes a file and leaves it in the index.
            Some(_) => self.has_merged && !self.has_moved,
            None if self.in_commit_moved_to(path).is_some() => false,
            None => self.has_moved || self.has_merged || self.is_outside_a_sparse_index(path),
        }
    }

    fn is_outside_a_sparse_index(&self, path: &RepoPath) -> bool {
        path.parent().chain().any(|folder| self.index.entry(&folder.join("")).is_some_and(|entry| entry.is_folder()))
    }

    /// Checks whether a file holds exactly what git put there.
    fn wrote(&self, path: &RepoPath) -> bool {
        let file = path.under(self.root);
        let Ok(about) = file.symlink_metadata() else { return false };
        let Ok(written) = about.modified() else { return false };
        let entry = self.index.entry(path);
        let staged = entry.map(|entry| entry.blob_id().to_string());
        // The index knows the blob even if a filter changed the bytes when they were checked out.
        let is_as_staged = entry.is_some_and(|entry| entry.is_as_noted(&Stat::of(&about)));
        let blobs = if is_as_staged { Vec::from_iter(staged.clone()) } else { self.blobs_of(&file) };
        if self.has_moved || self.has_merged || self.has_restored {
            return blobs
                .iter()
                .any(|blob| self.was_stored_before(blob, written) && !self.is_the_calls_own(blob, path));
        }
        // What is left is `git restore` and `git checkout FILE`, or else a `git add`.
        staged.is_some_and(|blob| blobs.contains(&blob) && !self.was_added_since(&blob, written))
    }

    /// Returns the version of a file that git brought, before something else changed it.
    pub fn version_of(&self, path: &RepoPath) -> Option<Vec<u8>> {
        if !self.has_moved && !self.has_merged {
            return None;
        }
        let blob = self.in_commit_moved_to(path).or_else(|| Some(self.index.entry(path)?.blob_id().to_string()))?;
        let written = path.under(self.root).symlink_metadata().ok()?.modified().ok()?;
        if !self.was_stored_before(&blob, written)
            || self.is_the_calls_own(&blob, path)
            || self.objects.size_of(&blob)? > MAX_FILE
        {
            return None;
        }
        self.objects.read(&blob)
    }

    /// Checks whether the call itself made this version of a file, which then only passed through a commit or a stash.
    fn is_the_calls_own(&self, blob: &str, path: &RepoPath) -> bool {
        let is_in = |commit: ObjectId| self.objects.in_commit(&commit.to_string(), path).is_some_and(|id| id == blob);
        if self.commits.iter().any(|commit| is_in(commit.to) && !is_in(commit.from)) {
            return true;
        }
        // What git fetches or merges ends up in the index. What comes back from a stash does not.
        let Some(began) = self.writes_first_since else { return false };
        let stored = self.objects.loose_file(blob).and_then(|about| created_at(&about));
        let is_unstaged =
            self.index.entry(path).is_none_or(|it| it.blob_id().to_string() != blob && !it.is_in_conflict());
        is_unstaged && stored.is_some_and(|stored| stored + CLOCK_TICK >= began)
    }

    fn in_commit_moved_to(&self, path: &RepoPath) -> Option<String> {
        self.objects.in_commit(&self.moved_to?.to_string(), path)
    }

    /// Returns the ids under which git could hold a file: as it is, and with its line ends converted.
    fn blobs_of(&self, file: &Path) -> Vec<String> {
        let bytes = match fs::read_link(file) {
            Ok(target) => target.into_os_string().into_encoded_bytes(),
            Err(_) => match files::read(file, MAX_FILE) {
                Ok(bytes) => bytes,
                Err(_) => return Vec::new(),
            },
        };
        let converted = with_unix_line_ends(&bytes);
        [Some(bytes), converted].iter().flatten().map(|bytes| self.format.blob_id(bytes).to_string()).collect()
    }

    fn was_stored_before(&self, blob: &str, written: SystemTime) -> bool {
        // `git add` stores loose blobs, so one in a pack was fetched, or is old.
        let Some(about) = self.objects.loose_file(blob) else { return self.objects.has(blob) };
        let Some(stored) = created_at(&about) else { return false };
        stored < written || stored == written && self.has_merged
    }

    /// `git add` stores a blob, or else touches the file or pack that already holds it.
    fn was_added_since(&self, blob: &str, written: SystemTime) -> bool {
        let touched = match self.objects.loose_file(blob) {
            Some(about) => about.modified().ok(),
            None => *self.packs_touched.get_or_init(|| self.objects.newest_pack()),
        };
        touched.is_some_and(|touched| touched >= written)
    }
}

/// Not every file system records when a file was created, so this falls back to its last change.
fn created_at(about: &fs::Metadata) -> Option<SystemTime> {
    about.created().or_else(|_| about.modified()).ok()
}

/// A reflog's message reads `COMMAND: DETAILS`.
fn command_of(entry: &LogEntry) -> &str {
    entry.message.split([' ', ':']).next().unwrap_or_default()
}

/// A commit that concludes a merge or a cherry-pick holds other people's work, and does not count.
fn makes_a_commit(entry: &LogEntry) -> bool {
    entry.message.starts_with("commit:") || entry.message.starts_with("commit (amend):")
}

fn writes_files(entry: &LogEntry) -> bool {
    let is_new_branch = command_of(entry) == "checkout" && entry.from == entry.to;
    command_of(entry) != "commit" && !is_new_branch
}
