//! This module reads git's object store without running git. Ids are in hex, as the index and git's own output give
//! them.

use std::fs::{self, Metadata};
use std::path::PathBuf;
use std::time::SystemTime;

use gix_index::hash::{Kind, ObjectId};
use gix_object::{Exists, Find, FindExt, FindHeader};

use super::config;
use super::folders::GitFolders;
use super::path::RepoPath;

pub struct Objects {
    folder: PathBuf,
    pub(super) store: gix_odb::Handle,
}

impl Objects {
    pub fn open(git: &GitFolders) -> Option<Self> {
        let folder = git.common.join("objects");
        let hash = if config::uses_sha256(git) { Kind::Sha256 } else { Kind::Sha1 };
        Some(Self { store: gix_odb::at(&folder, hash).ok()?, folder })
    }

    pub fn has(&self, id: &str) -> bool {
        parse(id).is_some_and(|id| self.store.exists(&id))
    }

    /// Returns the object's size in bytes, or `None` if it is missing, as it may be in a partial clone.
    pub fn size_of(&self, id: &str) -> Option<u64> {
        Some(self.store.try_header(&parse(id)?).ok()??.size)
    }

    pub fn read(&self, id: &str) -> Option<Vec<u8>> {
        let mut buffer = Vec::new();
        Some(self.store.try_find(&parse(id)?, &mut buffer).ok()??.data.to_vec())
    }

    /// Returns the id of the object that a commit holds at a path.
    pub fn in_commit(&self, commit: &str, path: &RepoPath) -> Option<String> {
        let mut buffer = Vec::new();
        let mut found = self.store.find_commit(&parse(commit)?, &mut buffer).ok()?.tree();
        for name in path.as_str().split('/') {
            let mut entries = self.store.find_tree_iter(&found, &mut buffer).ok()?.map_while(Result::ok);
            found = entries.find(|entry| entry.filename == name)?.oid.to_owned();
        }
        Some(found.to_string())
    }

    /// Returns the metadata of the object's own file, or `None` if the object is missing or only in a pack.
    pub fn loose_file(&self, id: &str) -> Option<Metadata> {
        let (folder, name) = id.split_at_checked(2)?;
        self.folder.join(folder).join(name).metadata().ok()
    }

    /// Returns when a pack was last written or touched.
    pub fn newest_pack(&self) -> Option<SystemTime> {
        let entries = fs::read_dir(self.folder.join("pack")).ok()?;
        entries.flatten().filter_map(|entry| entry.metadata().ok()?.modified().ok()).max()
    }
}

fn parse(hex: &str) -> Option<ObjectId> {
    ObjectId::from_hex(hex.as_bytes()).ok()
}
