//! This module reads from git's objects which files a commit holds and which it changed.

use std::collections::{BTreeMap, BTreeSet};

use gix_object::FindExt;
use gix_traverse::commit::Simple;

use super::id::ObjectId;
use super::objects::Objects;
use super::path::RepoPath;

/// We give up on a walk through more commits than this.
const MAX_COMMITS: usize = 1000;

/// Says which paths matter, so that the other trees need not be read.
pub trait Selection {
    /// Returns false if no file below this folder can be wanted.
    fn enters(&self, folder: &RepoPath) -> bool;

    fn wants(&self, file: &RepoPath) -> bool;
}

/// This maps each name in a tree to its id, and to whether it is a tree itself.
type Entries = BTreeMap<String, (ObjectId, bool)>;

/// Each of these returns `None` if an object is missing, as one may be in a partial clone.
impl Objects {
    /// Returns the selected files of a commit, each with the id of its content.
    pub fn files_in(&self, commit: ObjectId, selection: &dyn Selection) -> Option<BTreeMap<RepoPath, ObjectId>> {
        let files = self.differences(None, Some(self.tree_of(commit)?), selection)?;
        Some(files.into_iter().filter_map(|(path, id)| Some((path, id?))).collect())
    }

    /// Returns the selected files that were changed by commits reachable from `tips` but not from `known`. It also
    /// returns `None` if there are too many such commits.
    pub fn changed_beyond(
        &self,
        tips: &[ObjectId],
        known: &[ObjectId],
        selection: &dyn Selection,
    ) -> Option<BTreeSet<RepoPath>> {
        let walk = Simple::new(tips.iter().map(|id| id.0), &self.store).hide(known.iter().map(|id| id.0)).ok()?;
        let mut changed = BTreeSet::new();
        for (count, commit) in walk.enumerate() {
            if count == MAX_COMMITS {
                return None;
            }
            let commit = commit.ok()?;
            let parents: Vec<ObjectId> = commit.parent_ids.iter().copied().map(ObjectId).collect();
            changed.extend(self.changed_by(ObjectId(commit.id), &parents, selection)?);
        }
        Some(changed)
    }

    /// Returns a commit's message and the number of its parents.
    pub fn message_of(&self, commit: ObjectId) -> Option<(String, usize)> {
        let mut buffer = Vec::new();
        let commit = self.store.find_commit(&commit.0, &mut buffer).ok()?;
        Some((commit.message.to_string(), commit.parents.len()))
    }

    /// A merge has changed only the files that differ from all of its parents.
    fn changed_by(&self, commit: ObjectId, parents: &[ObjectId], selection: &dyn Selection) -> Option<Vec<RepoPath>> {
        let tree = Some(self.tree_of(commit)?);
        let Some((first, others)) = parents.split_first() else {
            return Some(self.differences(None, tree, selection)?.into_keys().collect());
        };
        let mut changed = self.differences(Some(self.tree_of(*first)?), tree, selection)?;
        for parent in others {
            let from_this_parent = self.differences(Some(self.tree_of(*parent)?), tree, selection)?;
            changed.retain(|path, _| from_this_parent.contains_key(path));
        }
        Some(changed.into_keys().collect())
    }

    /// Returns the files in which two trees differ, each with its id in the new one.
    fn differences(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
        selection: &dyn Selection,
    ) -> Option<BTreeMap<RepoPath, Option<ObjectId>>> {
        let mut differences = BTreeMap::new();
        let mut waiting = vec![(RepoPath::ROOT, old, new)];
        while let Some((folder, old, new)) = waiting.pop() {
            let old = self.entries(old)?;
            let new = self.entries(new)?;
            let removed = old.keys().filter(|name| !new.contains_key(*name));
            for name in new.keys().chain(removed).filter(|name| old.get(*name) != new.get(*name)) {
                let path = folder.join(name);
                let id_in = |entries: &Entries, as_tree: bool| match entries.get(name) {
                    Some((id, is_tree)) if *is_tree == as_tree => Some(*id),
                    _ => None,
                };
                if id_in(&old, false) != id_in(&new, false) && selection.wants(&path) {
                    differences.insert(path.clone(), id_in(&new, false));
                }
                if id_in(&old, true) != id_in(&new, true) && selection.enters(&path) {
                    waiting.push((path, id_in(&old, true), id_in(&new, true)));
                }
            }
        }
        Some(differences)
    }

    fn entries(&self, tree: Option<ObjectId>) -> Option<Entries> {
        let Some(tree) = tree else { return Some(Entries::new()) };
        let mut buffer = Vec::new();
        let entries = self.store.find_tree_iter(&tree.0, &mut buffer).ok()?.map_while(Result::ok);
        let named =
            entries.map(|entry| (entry.filename.to_string(), (ObjectId(entry.oid.into()), entry.mode.is_tree())));
        Some(named.collect())
    }

    fn tree_of(&self, commit: ObjectId) -> Option<ObjectId> {
        self.store.find_commit_iter(&commit.0, &mut Vec::new()).ok()?.tree_id().ok().map(ObjectId)
    }
}
