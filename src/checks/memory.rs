//! This module holds what the checks remember of a session, such as the forbidden lines that are still to be fixed.
//!
//! [`Step`] is part of the ledger's format. It stores only the number and hashes of a source line, never its text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::repo::RepoPath;
use crate::rules::Key;

/// A memo notes something that one check has to look at again when the turn ends.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memo {
    pub root: PathBuf,
    /// The memo came from a call in this context.
    pub context: String,
    pub rule: Key,
    /// This key names the kind of check, such as `forbid`.
    pub check: String,
    pub path: RepoPath,
    /// Each kind of check has its own type for this.
    pub details: serde_json::Value,
    /// This turn is responsible for the memo. It is `None` if the agent may not have caused it.
    pub turn: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryUpdate {
    Remembered(Memo),
    Forgot(Memo),
    /// The finding with this digest has been reported, and is not reported again.
    Told(Digest),
}

#[derive(Debug, Clone, Default)]
pub struct Memory {
    pub(super) memos: Vec<Memo>,
    told: BTreeSet<Digest>,
    /// This counts the turns that left something to remember.
    pub(super) turn: u32,
    has_steps_in_this_turn: bool,
    /// These steps are not in the ledger yet.
    new_steps: Vec<MemoryUpdate>,
}

impl Memory {
    /// Applies a step that was read from the ledger.
    pub fn apply(&mut self, step: MemoryUpdate) {
        self.has_steps_in_this_turn = true;
        match step {
            MemoryUpdate::Remembered(memo) => self.memos.push(memo),
            MemoryUpdate::Forgot(memo) => self.memos.retain(|kept| *kept != memo),
            MemoryUpdate::Told(name) => drop(self.told.insert(name)),
        }
    }

    pub(super) fn record(&mut self, step: MemoryUpdate) {
        self.apply(step.clone());
        self.new_steps.push(step);
    }

    /// Returns true the first time that it is given a name in a session.
    pub fn is_news(&mut self, name: &str) -> bool {
        let name = Digest::of(name);
        let is_news = !self.told.contains(&name);
        if is_news {
            self.record(MemoryUpdate::Told(name));
        }
        is_news
    }

    pub fn into_new_steps(self) -> Vec<MemoryUpdate> {
        self.new_steps
    }

    /// Returns whether the ledger has to say where the next turn begins.
    pub fn has_steps_in_this_turn(&self) -> bool {
        self.has_steps_in_this_turn
    }

    /// Returns the number of the current turn.
    pub fn turn(&self) -> u32 {
        self.turn
    }

    pub fn begin_turn(&mut self) {
        self.turn += 1;
        self.has_steps_in_this_turn = false;
    }

    /// Returns the files about which something is remembered, each with its checkout.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, &RepoPath)> {
        self.memos.iter().map(|memo| (memo.root.as_path(), &memo.path))
    }
}
