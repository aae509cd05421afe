//! A commit takes its files from the index, and a push from a branch. Those may not be the files on the disk.
//!
//! Staging part of one's work, or pushing beside unfinished work, is honest, so a pass on the disk's files is usually
//! enough. This module finds the two cases in which it is not.

use super::files::{Files, fingerprint_of};
use super::staging;
use super::status::Status;
use crate::base::Digest;
use crate::effects::commands::{Program, Push, Source};
use crate::effects::{Command, Reach};
use crate::repo::{GitFolders, Index, Objects, Refs};

/// These are the files that a gate would commit or push.
pub struct Shipped {
    pub fingerprint: Digest,
    origin: Origin,
}

enum Origin {
    Index,
    Head,
    OtherBranch(String),
}

impl Shipped {
    /// Returns `None` if the gate takes its files straight from the disk, or if an earlier command makes it hard to tell.
    pub fn by((gate, program): (&Command, &Program), earlier: &[&Command], files: &Files<'_>) -> Option<Self> {
        let may_change_git = |command: &&Command| command.git().is_some() && command.reach != Reach::Reads;
        if earlier.iter().any(may_change_git) {
            return None;
        }
        let git = GitFolders::of(files.root)?;
        match program.git()? {
            ("commit", words) if staging::commits_the_index(words) => Self::staged(&git, files),
            ("push", words) => Self::pushed(&Push::of(gate, words), &git, files),
            _ => None,
        }
    }

    fn staged(git: &GitFolders, files: &Files<'_>) -> Option<Self> {
        let index = Index::open(git)?;
        let mut ids = files.ids.clone();
        for path in &files.uncommitted()?.staged {
            if let Some(entry) = index.entry(path) {
                ids.insert(path.clone(), entry.blob_id());
            }
        }
        Some(Self { fingerprint: fingerprint_of(&ids), origin: Origin::Index })
    }

    fn pushed(push: &Push, git: &GitFolders, files: &Files<'_>) -> Option<Self> {
        let [Source::Revision(name)] = push.sources().collect::<Vec<_>>()[..] else { return None };
        let (refs, objects) = (Refs::open(git), Objects::open(git)?);
        let fingerprint_at = |commit| Some(fingerprint_of(&objects.files_in(commit, files.scope)?));
        let (tip, head) = (refs.resolve(name)?, refs.resolve("HEAD"));
        let fingerprint = fingerprint_at(tip)?;
        let is_like_head = head == Some(tip) || head.and_then(fingerprint_at) == Some(fingerprint);
        Some(Self { fingerprint, origin: if is_like_head { Origin::Head } else { Origin::OtherBranch(name.clone()) } })
    }

    /// Combines a need's status on the disk's files with its status on the shipped ones.
    pub fn status(&self, on_disk: Status, on_these: Status) -> Status {
        match (&self.origin, on_these) {
            (Origin::OtherBranch(_), Status::Met) => Status::Met,
            (Origin::OtherBranch(name), _) => Status::OtherBranch(name.clone()),
            (Origin::Index, Status::Failed) if on_disk == Status::Met => Status::FixLeftOut("staged"),
            (Origin::Head, Status::Failed) if on_disk == Status::Met => Status::FixLeftOut("committed"),
            _ => on_disk,
        }
    }
}
