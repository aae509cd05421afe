//! This module lists the current files under a rule's paths, and works out how they differ from what git has.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::Digest;
use crate::base::stat::Stat;
use crate::checks::state::State;
use crate::checks::violation::Violation;
use crate::repo::{Entry, GitFolders, Index, ObjectId, Objects, Refs, RepoPath, Selection};
use crate::rules::Scope;

pub struct Files<'a> {
    pub root: &'a Path,
    pub scope: &'a Scope,
    pub ids: BTreeMap<RepoPath, ObjectId>,
    uncommitted: OnceCell<Option<Uncommitted>>,
}

/// These files under the rule's paths differ from `HEAD`.
#[derive(Debug, Clone, Default)]
pub struct Uncommitted {
    /// These differ in the index.
    pub staged: BTreeSet<RepoPath>,
    /// These differ on the disk.
    pub changed: BTreeSet<RepoPath>,
    /// These are the ones among `changed` that the index does not know.
    pub untracked: BTreeSet<RepoPath>,
}

/// This says why the files could not be listed.
pub enum Unknown {
    /// No state can be stored, which the user is told once.
    NoState,
    NoSnapshot(String),
}

impl Unknown {
    pub fn violation(self, id: &str) -> Option<Violation> {
        let Self::NoSnapshot(reason) = self else { return None };
        Some(Violation::unchecked(&format!("what the rule {id} needs, because {reason}")))
    }
}

impl<'a> Files<'a> {
    pub fn now<'s: 'a>(scope: &'a Scope, state: &State<'s>) -> Result<Self, Unknown> {
        let take = state.files.ok_or(Unknown::NoState)?;
        let snapshot = take().map_err(|failure| Unknown::NoSnapshot(failure.to_string()))?;
        let ids = snapshot.files().filter(|(path, _)| scope.wants(path)).collect();
        Ok(Self { root: state.root, scope, ids, uncommitted: OnceCell::new() })
    }

    pub fn fingerprint(&self) -> Digest {
        fingerprint_of(&self.ids)
    }

    /// Returns the files under the rule's paths that change if a command writes this file or folder.
    pub fn at(&self, path: &RepoPath) -> Vec<RepoPath> {
        let mut inside: Vec<RepoPath> = self.ids.keys().filter(|file| file.is_in(path)).cloned().collect();
        if inside.is_empty() && !path.is_root() && self.scope.wants(path) && !path.under(self.root).is_dir() {
            inside.push(path.clone());
        }
        inside
    }

    /// Returns `None` if there is no git, or an object of `HEAD` is missing.
    pub fn uncommitted(&self) -> Option<&Uncommitted> {
        self.uncommitted.get_or_init(|| self.compare_with_head()).as_ref()
    }

    fn compare_with_head(&self) -> Option<Uncommitted> {
        let git = GitFolders::of(self.root)?;
        let committed = match Refs::open(&git).resolve("HEAD") {
            Some(head) => Objects::open(&git)?.files_in(head, self.scope)?,
            None => BTreeMap::new(),
        };
        let index = Index::open(&git);
        let entry_of = |path: &RepoPath| index.as_ref()?.entry(path);
        // A sparse index has one entry for a whole folder that is left out.
        let is_left_out = |path: &RepoPath| {
            path.parent().chain().any(|folder| entry_of(&folder.join("")).is_some_and(|entry| entry.is_folder()))
        };

        let mut uncommitted = Uncommitted::default();
        for entry in index.iter().flat_map(Index::entries).filter(|it| !it.is_folder() && !it.is_only_announced()) {
            let Some(path) = entry.path().map(|path| RepoPath::ROOT.join(path)) else { continue };
            if committed.get(&path) != Some(&entry.blob_id()) && self.is_listed(&path) {
                uncommitted.staged.insert(path);
            }
        }
        for path in committed.keys() {
            let entry = entry_of(path);
            if entry.is_none() && is_left_out(path) {
                continue;
            }
            if entry.is_none() {
                uncommitted.staged.insert(path.clone());
            }
            let is_gone = || !entry.is_some_and(|it| it.is_skipped()) && Stat::at(&path.under(self.root)).is_none();
            if !self.ids.contains_key(path) && is_gone() {
                uncommitted.changed.insert(path.clone());
            }
        }
        for (path, id) in &self.ids {
            let in_head = committed.get(path).copied();
            if in_head == Some(*id) || (in_head.is_some() && in_head == self.id_by_index(path, entry_of(path))) {
                continue;
            }
            // Git never stages a file that is marked with `--skip-worktree`.
            if entry_of(path).is_some_and(|entry| entry.is_skipped()) {
                continue;
            }
            uncommitted.changed.insert(path.clone());
            if entry_of(path).is_none() {
                uncommitted.untracked.insert(path.clone());
            }
        }
        Some(uncommitted)
    }

    /// Returns whether a walk through a commit would come to this file.
    fn is_listed(&self, path: &RepoPath) -> bool {
        self.scope.wants(path) && path.parent().chain().all(|folder| self.scope.enters(&folder))
    }

    /// Where a filter changes a file on its way into git, only the index knows the file's id there.
    fn id_by_index(&self, path: &RepoPath, entry: Option<Entry<'_>>) -> Option<ObjectId> {
        let on_disk = Stat::at(&path.under(self.root))?;
        Some(entry.filter(|entry| entry.is_unchanged(&on_disk))?.blob_id())
    }
}

/// Returns one digest of the files' paths and contents.
pub fn fingerprint_of(ids: &BTreeMap<RepoPath, ObjectId>) -> Digest {
    let mut bytes = Vec::new();
    for (path, id) in ids {
        bytes.extend(path.as_str().as_bytes());
        bytes.push(0);
        bytes.extend(id.as_bytes());
    }
    Digest::of(bytes)
}
