//! This module gives a check its state: what it can read and store, besides the activity that it evaluates.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::baseline::Baseline;
use super::memory::{Memo, Memory, MemoryUpdate};
use crate::base::text;
use crate::effects::snapshot::{Failure, Snapshot};
use crate::repo::RepoPath;
use crate::rules::Rule;

/// Takes a snapshot of the files as they are now, the first time that it is called.
pub type Files<'a> = &'a dyn Fn() -> Result<&'a Snapshot, &'a Failure>;

pub struct State<'a> {
    /// The checkout being checked has this root.
    pub root: &'a Path,
    /// The session's own checkout has this root. A path in any other checkout is shown in full.
    pub home: &'a Path,
    /// This names the context being checked.
    pub context: &'a str,
    pub is_subagent: bool,
    pub memory: &'a mut Memory,
    pub baseline: Baseline<'a>,
    /// A check may keep data that outlives a session in this folder. Each checkout has its own.
    pub folder: Option<PathBuf>,
    /// This is `None` where no snapshot can be stored.
    pub files: Option<Files<'a>>,
}

/// This is a memo whose details have been parsed into the check's own type.
pub struct Recalled<T> {
    pub details: T,
    pub path: RepoPath,
    /// The current turn caused it.
    pub is_from_this_turn: bool,
    /// The current agent is responsible for it. The main agent is also responsible for its subagents.
    pub is_this_agents: bool,
    memo: Memo,
}

impl<'a> State<'a> {
    /// Makes the state of a command such as `verify`, which has no session.
    pub fn without_session(root: &'a Path, memory: &'a mut Memory) -> Self {
        let baseline = Baseline::of_checkout(root);
        Self { root, home: root, context: "", is_subagent: false, memory, baseline, folder: None, files: None }
    }

    /// Returns a path as a message shows it.
    pub fn show(&self, path: &RepoPath) -> String {
        let name = if self.root == self.home { path.to_string() } else { path.under(self.root).display().to_string() };
        text::shorten(&name, 150)
    }

    /// Returns the number of the current turn.
    pub fn turn(&self) -> u32 {
        self.memory.turn
    }

    /// Stores a memo. `check` is the key of the kind of check. If `is_caused` is false, no turn is responsible for the
    /// memo.
    pub fn remember(&mut self, rule: &Rule, check: &str, path: &RepoPath, details: &impl Serialize, is_caused: bool) {
        self.memory.record(MemoryUpdate::Remembered(Memo {
            root: self.root.to_owned(),
            context: self.context.to_owned(),
            rule: rule.key(),
            check: check.to_owned(),
            path: path.clone(),
            details: serde_json::json!(details),
            turn: if is_caused { Some(self.memory.turn) } else { None },
        }));
    }

    pub fn recall<T: DeserializeOwned>(&self, rule: &Rule, check: &str) -> Vec<Recalled<T>> {
        let key = rule.key();
        let is_its = |memo: &&Memo| memo.root == self.root && memo.rule == key && memo.check == check;
        let recall = |memo: &Memo| {
            Some(Recalled {
                details: T::deserialize(&memo.details).ok()?,
                path: memo.path.clone(),
                is_from_this_turn: memo.turn == Some(self.memory.turn),
                is_this_agents: !self.is_subagent || memo.context == self.context,
                memo: memo.clone(),
            })
        };
        self.memory.memos.iter().filter(is_its).filter_map(recall).collect()
    }

    pub fn forget<T>(&mut self, recalled: &Recalled<T>) {
        self.memory.record(MemoryUpdate::Forgot(recalled.memo.clone()));
    }

    /// Moves a memo to another file. The same turn and agent stay responsible for it.
    pub fn move_memo<T: Serialize>(&mut self, recalled: &Recalled<T>, path: &RepoPath, details: &T) {
        self.forget(recalled);
        let moved = Memo { path: path.clone(), details: serde_json::json!(details), ..recalled.memo.clone() };
        self.memory.record(MemoryUpdate::Remembered(moved));
    }
}
