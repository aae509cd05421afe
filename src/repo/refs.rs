//! This module reads a checkout's branches and its reflog, whether git keeps them in files or in a reftable.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use super::folders::GitFolders;
use super::id::{ObjectFormat, ObjectId};
use super::reftable::{self, LogEntry, Ref, Tables};
use crate::base::{files, stat};

/// Git also follows at most this many symbolic refs.
const MAX_HOPS: usize = 5;
const REFLOG: &str = "logs/HEAD";
const REMOTES: &str = "refs/remotes/";

pub struct Refs {
    git: GitFolders,
    storage: Storage,
}

enum Storage {
    /// Opening the store reads git's settings, which most hooks need not do.
    Files(OnceCell<Box<gix_ref::file::Store>>),
    Reftable {
        own: Tables,
        refs: BTreeMap<String, Ref>,
    },
}

impl Refs {
    pub fn open(git: &GitFolders) -> Self {
        let Some(own) = Tables::open(&git.own) else {
            return Self { git: git.clone(), storage: Storage::Files(OnceCell::new()) };
        };
        let mut refs = own.refs();
        if git.is_linked_worktree()
            && let Some(common) = Tables::open(&git.common)
        {
            refs.extend(common.refs().into_iter().filter(|(name, _)| is_shared(name)));
        }
        Self { git: git.clone(), storage: Storage::Reftable { own, refs } }
    }

    /// Returns the branch that is checked out, or `None` for a detached `HEAD`.
    pub fn branch(&self) -> Option<String> {
        let Storage::Reftable { refs, .. } = &self.storage else { return self.git.branch() };
        let reftable::Target::Ref(name) = &refs.get("HEAD")?.target else { return None };
        Some(name.strip_prefix("refs/heads/")?.to_owned())
    }

    /// Returns what a name such as `HEAD`, `main` or `origin/main` points to.
    pub fn resolve(&self, name: &str) -> Option<ObjectId> {
        let spellings = ["", "refs/", "refs/tags/", "refs/heads/", REMOTES].map(|prefix| format!("{prefix}{name}"));
        let mut target = spellings.iter().find_map(|full_name| self.target(full_name))?;
        for _ in 0..MAX_HOPS {
            match target {
                reftable::Target::Object(id) => return Some(id),
                reftable::Target::Ref(name) => target = self.target(&name)?,
            }
        }
        None
    }

    fn target(&self, full_name: &str) -> Option<reftable::Target> {
        match &self.storage {
            Storage::Reftable { refs, .. } => Some(refs.get(full_name)?.target.clone()),
            Storage::Files(store) => Some(target_of(self.files(store).try_find(full_name).ok()??.target)),
        }
    }

    /// Returns the commits that the remotes' branches were last seen at.
    pub fn remote_tips(&self) -> Vec<ObjectId> {
        self.tips(REMOTES)
    }

    pub fn branch_tips(&self) -> Vec<ObjectId> {
        self.tips("refs/heads/")
    }

    fn tips(&self, prefix: &str) -> Vec<ObjectId> {
        let mut targets = Vec::new();
        match &self.storage {
            Storage::Reftable { refs, .. } => {
                let named = refs.iter().filter(|(name, _)| name.starts_with(prefix));
                targets.extend(named.map(|(_, found)| found.target.clone()));
            }
            Storage::Files(store) => {
                if let Ok(all) = self.files(store).iter()
                    && let Ok(prefix) = prefix.try_into()
                    && let Ok(named) = all.prefixed(prefix)
                {
                    targets.extend(named.flatten().map(|found| target_of(found.target)));
                }
            }
        }
        let object = |target| if let reftable::Target::Object(id) = target { Some(id) } else { None };
        targets.into_iter().filter_map(object).collect()
    }

    fn files<'a>(&self, store: &'a OnceCell<Box<gix_ref::file::Store>>) -> &'a gix_ref::file::Store {
        store.get_or_init(|| {
            let GitFolders { own, common } = self.git.clone();
            let hash = ObjectFormat::of(Some(&self.git)).0;
            if self.git.is_linked_worktree() {
                Box::new(gix_ref::file::Store::for_linked_worktree(own, common, hash))
            } else {
                Box::new(gix_ref::file::Store::at(own, hash))
            }
        })
    }

    /// Returns a number that changes whenever git writes this ref, or `None` if there is no such ref.
    pub fn stamp(&self, full_name: &str) -> Option<u64> {
        if let Storage::Reftable { refs, .. } = &self.storage
            && let Some(found) = refs.get(full_name)
        {
            return Some(found.update);
        }
        // Git keeps `MERGE_HEAD` in a file beside a reftable, too.
        let folder = if is_shared(full_name) { &self.git.common } else { &self.git.own };
        stat::stamp_at(&folder.join(full_name))
    }

    /// Returns where the reflog of `HEAD` ends now. That is 0 if git keeps none.
    pub fn end_of_log(&self) -> u64 {
        match &self.storage {
            Storage::Reftable { own, .. } => own.last_update(),
            Storage::Files(_) => self.git.own.join(REFLOG).metadata().map_or(0, |about| about.len()),
        }
    }

    /// Returns the entries that the reflog of `HEAD` has gained since it ended at `end`, oldest first.
    pub fn log_after(&self, end: u64) -> Vec<LogEntry> {
        if let Storage::Reftable { own, .. } = &self.storage {
            return own.log_after("HEAD", end);
        }
        let read = |mut file: File| {
            let mut bytes = Vec::new();
            file.seek(SeekFrom::Start(end))?;
            file.take(files::MAX_FILE).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = files::unblocking().read(true).open(self.git.own.join(REFLOG)).and_then(read).unwrap_or_default();
        let entry = |line: gix_ref::file::log::LineRef<'_>| LogEntry {
            from: ObjectId(line.previous_oid()),
            to: ObjectId(line.new_oid()),
            message: line.message.to_string(),
        };
        gix_ref::file::log::iter::forward(&bytes).flatten().map(entry).collect()
    }
}

/// Returns whether all worktrees share this ref. Each has its own `HEAD` and the like.
fn is_shared(full_name: &str) -> bool {
    full_name.starts_with("refs/")
}

fn target_of(target: gix_ref::Target) -> reftable::Target {
    match target {
        gix_ref::Target::Object(id) => reftable::Target::Object(ObjectId(id)),
        gix_ref::Target::Symbolic(name) => reftable::Target::Ref(name.to_string()),
    }
}
