//! This module finds the commit at which the checked-out work left the remote's default branch.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;

use gix_index::hash::oid;
use gix_object::{Data, Find};

use super::config;
use super::folders::GitFolders;
use super::history::Selection;
use super::id::ObjectId;
use super::objects::Objects;
use super::path::RepoPath;
use super::refs::Refs;
use crate::base::files;

/// A search for a merge base reads at most this many commits. Unrelated histories would be read to their roots.
const MAX_COMMITS: usize = 50_000;
/// In a clone of a fork, work may start from either of these remotes.
const USUAL_REMOTES: [&str; 2] = ["origin", "upstream"];
/// A remote's default branch is the first of these that the clone has.
const DEFAULT_BRANCHES: [&str; 3] = ["HEAD", "main", "master"];
/// Git keeps the state of a rebase in one of these folders.
const REBASE_FOLDERS: [&str; 2] = ["rebase-merge", "rebase-apply"];

/// A fork point is the merge base with the remote's default branch, or the checked-out commit if there is none.
pub struct ForkPoint {
    objects: Objects,
    pub commit: ObjectId,
    /// If this is false, the fork point moves with every commit.
    pub is_on_a_remote: bool,
}

impl ForkPoint {
    /// `head` stands in for `HEAD`, if it is given. Returns `None` without git, and before the first commit.
    pub fn find(root: &Path, head: Option<ObjectId>) -> Option<Self> {
        let git = GitFolders::of(root)?;
        let refs = Refs::open(&git);
        let objects = Objects::open(&git)?;
        let head = head.or_else(|| refs.resolve("HEAD")).filter(|head| objects.has(&head.to_string()))?;
        // A merge in progress counts as made, so that what it brings from the default branch is not the work's own.
        let mut heads = vec![head];
        heads.extend(merge_head(&git));
        let bases = default_tips(&git, &refs).into_iter().filter_map(|tip| merge_base(&objects, tip, &heads));
        let later = |a: ObjectId, b: ObjectId| if merge_base(&objects, a, &[b]) == Some(a) { b } else { a };
        let base = bases.reduce(later);
        Some(Self { commit: base.unwrap_or(head), is_on_a_remote: base.is_some(), objects })
    }

    /// Returns a fork point that was found earlier.
    pub fn at(root: &Path, commit: ObjectId) -> Option<Self> {
        Some(Self { objects: Objects::open(&GitFolders::of(root)?)?, commit, is_on_a_remote: false })
    }

    /// During a rebase, returns the selected files that the branch had added or changed before the rebase began.
    pub fn files_being_rebased(root: &Path, selection: &dyn Selection) -> Option<Vec<RepoPath>> {
        let git = GitFolders::of(root)?;
        let read = |folder: &&str| files::read_text(&git.own.join(folder).join("orig-head")).ok()?;
        let tip = ObjectId::parse(REBASE_FOLDERS.iter().find_map(read)?.trim())?;
        let fork = Self::find(root, Some(tip))?;
        let old = fork.files(selection)?;
        let mut files = fork.objects.files_in(tip, selection)?;
        files.retain(|path, id| old.get(path) != Some(id));
        Some(files.into_keys().collect())
    }

    /// Returns the id of the file or folder that the commit holds at a path.
    pub fn id_of(&self, path: &RepoPath) -> Option<ObjectId> {
        self.id_in(self.commit, path)
    }

    /// Works like `id_of`, for another commit of the same repository.
    pub fn id_in(&self, commit: ObjectId, path: &RepoPath) -> Option<ObjectId> {
        ObjectId::parse(&self.objects.in_commit(&commit.to_string(), path)?)
    }

    /// Returns `None` if the blob is larger than `limit`, or is missing, as it may be in a partial clone.
    pub fn read(&self, blob: ObjectId, limit: u64) -> Option<Vec<u8>> {
        let blob = blob.to_string();
        if self.objects.size_of(&blob)? > limit { None } else { self.objects.read(&blob) }
    }

    /// Returns the selected files of the commit, or `None` if one of its trees is missing.
    pub fn files(&self, selection: &dyn Selection) -> Option<BTreeMap<RepoPath, ObjectId>> {
        self.objects.files_in(self.commit, selection)
    }
}

/// Git keeps `MERGE_HEAD` in a file, even beside a reftable.
fn merge_head(git: &GitFolders) -> Option<ObjectId> {
    ObjectId::parse(files::read_text(&git.own.join("MERGE_HEAD")).ok()??.lines().next()?)
}

/// Returns the tips of the default branches of the usual remotes, or else those of all the others.
fn default_tips(git: &GitFolders, refs: &Refs) -> Vec<ObjectId> {
    let tip_of = |remote: &str| {
        DEFAULT_BRANCHES.iter().find_map(|branch| refs.resolve(&format!("refs/remotes/{remote}/{branch}")))
    };
    let mut tips: Vec<ObjectId> = USUAL_REMOTES.into_iter().filter_map(tip_of).collect();
    if tips.is_empty() {
        tips.extend(config::remote_aliases(git).iter().filter_map(|remote| tip_of(remote)));
    }
    tips.dedup();
    tips
}

/// Returns the newest commit that is an ancestor of `one` and of any of `others`.
fn merge_base(objects: &Objects, one: ObjectId, others: &[ObjectId]) -> Option<ObjectId> {
    let commits = Limited { objects, left: Cell::new(MAX_COMMITS) };
    let others: Vec<_> = others.iter().map(|other| other.0).collect();
    let bases = gix_revision::merge_base(one.0, &others, &mut gix_revision::Graph::new(commits, None)).ok()??;
    Some(ObjectId(*bases.first()))
}

/// Once its reads are used up, this store finds nothing more. The history then ends, as a shallow clone's does.
struct Limited<'a> {
    objects: &'a Objects,
    left: Cell<usize>,
}

impl Find for Limited<'_> {
    fn try_find<'a>(&self, id: &oid, buffer: &'a mut Vec<u8>) -> gix_error::Result<Option<Data<'a>>> {
        let Some(left) = self.left.get().checked_sub(1) else { return Ok(None) };
        self.left.set(left);
        self.objects.store.try_find(id, buffer)
    }
}
