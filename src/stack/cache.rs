//! Caches git libraries. Each commit has a folder, and a record beside it says what the folder should contain.
//!
//! Cache cleaners delete files and leave folders, so an existing folder does not prove that the copy is complete.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::lock::is_commit;
use super::settings::Listed;
use super::source;
use crate::base::{Digest, Error, Result, User, files, stored, user};
use crate::repo::git::Git;
use crate::repo::{self, Project};

/// A library keeps its rules in these folders.
const RULE_FOLDERS: [&str; 2] = ["rules", "projects"];

/// A `Cache` holds all the copies of one library source.
pub struct Cache {
    folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Whole,
    /// Some of the copy's rule files are missing.
    Damaged,
    Absent,
}

/// A record says what a fetched copy should hold (format version 1). A copy that release 0.1 fetched has no record.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Record {
    /// This digest covers every file's name and bytes. Commands compare it to detect damage.
    content: Option<Digest>,
    /// The copy should have this many rule files. A hook only has time to count them.
    rule_files: usize,
    /// This maps each project to the time when it last put the copy in force. It is empty if the copy was fetched only
    /// for a comparison.
    pinned: BTreeMap<Digest, SystemTime>,
    /// This is Unix time in milliseconds.
    committed_at: Option<u64>,
}

impl stored::Stored for Record {
    const VERSION: u32 = 1;
}

impl Cache {
    pub fn of(entry: &Listed, user: &User) -> Result<Self> {
        Ok(Self { folder: user::needed(user.cache())?.join("libraries").join(Digest::of(&entry.unmasked).to_string()) })
    }

    pub fn copy(&self, commit: &str) -> PathBuf {
        self.folder.join(commit)
    }

    fn record_file(&self, commit: &str) -> PathBuf {
        self.folder.join(format!("{commit}.json"))
    }

    fn record(&self, commit: &str) -> Option<Record> {
        stored::load(&self.record_file(commit)).ok().filter(|record: &Record| record.content.is_some())
    }

    pub fn state(&self, commit: &str) -> State {
        let copy = self.copy(commit);
        let Some(record) = self.record(commit) else {
            return if files::below(&copy, 1).is_empty() { State::Absent } else { State::Whole };
        };
        match count_rule_files(&copy) {
            count if count >= record.rule_files && copy.is_dir() => State::Whole,
            0 => State::Absent,
            _ => State::Damaged,
        }
    }

    /// Returns the commit of the complete copy that this project last had in force. If there is none, it falls back to
    /// the copy that any project last had.
    pub fn last_in_force(&self, project: &Project) -> Option<String> {
        let digest = project.digest();
        let when = |commit: &str| match self.record(commit) {
            Some(record) => Some((record.pinned.get(&digest).copied(), *record.pinned.values().max()?)),
            None => Some((None, self.copy(commit).metadata().ok()?.modified().ok()?)),
        };
        let commits = files::entries(&self.folder).into_iter().map(|(name, _)| name).filter(|name| is_commit(name));
        let mut dated: Vec<_> = commits.filter_map(|commit| Some((when(&commit)?, commit))).collect();
        dated.sort_unstable();
        dated.into_iter().rev().map(|(_, commit)| commit).find(|commit| self.state(commit) == State::Whole)
    }

    pub fn committed_at(&self, commit: &str) -> Option<u64> {
        self.record(commit)?.committed_at
    }

    /// Returns when a commit was last fetched or put in force.
    pub fn fetched_at(&self, commit: &str) -> Option<SystemTime> {
        self.record(commit)?.pinned.into_values().max()
    }

    /// Notes that a project has put a copy in force.
    pub fn note_pinned(&self, commit: &str, project: &Project) -> Result<()> {
        let Some(mut record) = self.record(commit) else { return Ok(()) };
        record.pinned.insert(project.digest(), SystemTime::now());
        stored::save(&self.record_file(commit), &record)
    }

    /// Verifies the copy of one commit, and fetches it again if any file differs.
    pub fn repair(&self, entry: &Listed, commit: &str, root: &Path, user: &User) -> Result<()> {
        let recorded = self.record(commit).and_then(|record| record.content);
        if recorded.is_some() && recorded == content_of(&self.copy(commit)) {
            return Ok(());
        }
        match self.fetch(entry, Some(commit), root, user) {
            // A copy without a record is not known to be damaged, and the user may be offline.
            Err(_) if recorded.is_none() && self.state(commit) == State::Whole => Ok(()),
            fetched => fetched.map(drop),
        }
    }

    /// Fetches `commit`, or else the newest commit of the entry's ref, and returns the commit that was fetched.
    ///
    /// The copy is renamed into place, so a fetch that fails or is killed leaves no partial copy.
    pub fn fetch(&self, entry: &Listed, commit: Option<&str>, root: &Path, user: &User) -> Result<String> {
        let address = source::address(entry, root, user)?;
        let failed = |cause: std::io::Error| Error::io("write to the cache", &self.folder, &cause);
        files::create_private_folder(&self.folder).map_err(failed)?;
        let scratch = tempfile::Builder::new().prefix(".fetch-").tempdir_in(&self.folder).map_err(failed)?;
        let git = Git::isolated(scratch.path(), &source::SCHEMES);
        git.run(&["init", "--quiet", "--bare", "--template=", "."])?;
        let commit = download(&git, &address, commit, entry.git_ref.as_deref()).map_err(|error| {
            Error::new(format!("cannot fetch `{}`: {}", entry.source, error.message))
                .help("check the source, and that `git` can reach it; the last good copy stays in force")
        })?;
        let draft = scratch.path().join("tree");
        repo::write_commit(&git, &commit, &draft)?;

        let content = content_of(&draft);
        let old_record = self.record(&commit);
        let copy = self.copy(&commit);
        if old_record.as_ref().is_none_or(|record| record.content != content) {
            let mut pinned = old_record.map(|record| record.pinned).unwrap_or_default();
            // A copy without a record may still be the last one that some project had in force.
            if pinned.is_empty()
                && let Ok(made) = copy.metadata().and_then(|about| about.modified())
            {
                pinned.insert(Digest::of(""), made);
            }
            stored::save(
                &self.record_file(&commit),
                &Record {
                    content,
                    rule_files: count_rule_files(&draft),
                    pinned,
                    committed_at: git.committed_at(&commit)?,
                },
            )?;
        }
        if content_of(&copy) != content {
            // The damaged copy is deleted along with the scratch folder.
            let _ = fs::rename(&copy, scratch.path().join("damaged"));
            // The rename may fail because another command has just put the same copy there, which is fine.
            fs::rename(&draft, &copy)
                .or_else(|cause| if content_of(&copy) == content { Ok(()) } else { Err(failed(cause)) })?;
        }
        Ok(commit)
    }
}

pub(super) fn download(git: &Git<'_>, address: &str, commit: Option<&str>, git_ref: Option<&str>) -> Result<String> {
    let fetch = |options: &[&str], what: &str| {
        git.run(&[&["fetch", "--quiet", "--no-recurse-submodules"], options, &["--", address, what]].concat())
    };
    let wanted = commit.or(git_ref).unwrap_or("HEAD");
    // Some servers do not support fetching a commit by its hash, or shallow fetches.
    if fetch(&["--depth=1"], wanted).is_err() {
        fetch(&[], if commit.is_some() { "+refs/*:refs/all/*" } else { wanted })?;
    }
    git.commit(commit.unwrap_or("FETCH_HEAD"))
}

fn count_rule_files(copy: &Path) -> usize {
    let is_folder = |folder: &PathBuf| folder.symlink_metadata().is_ok_and(|about| about.is_dir());
    RULE_FOLDERS.iter().map(|name| copy.join(name)).filter(is_folder).map(|folder| count_files(&folder)).sum()
}

fn count_files(folder: &Path) -> usize {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .map(|entry| if entry.file_type().is_ok_and(|kind| kind.is_dir()) { count_files(&entry.path()) } else { 1 })
        .sum()
}

/// Returns a digest of every file's name and bytes, or `None` if the folder does not exist.
pub(super) fn content_of(copy: &Path) -> Option<Digest> {
    if !copy.is_dir() {
        return None;
    }
    let mut listing = String::new();
    for file in files::below(copy, usize::MAX) {
        let digest = match fs::read_link(&file) {
            Ok(target) => Digest::of(target.as_os_str().as_encoded_bytes()),
            Err(_) => Digest::of(files::read(&file, u64::MAX).unwrap_or_default()),
        };
        listing += &format!("{digest} {}\n", file.strip_prefix(copy).ok()?.display());
    }
    Some(Digest::of(listing))
}
