//! What a context has of one rule. Part of the ledger's format.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::rank::Rank;
use crate::base::Digest;
use crate::delivery::moment::Moment;
use crate::repo::RepoPath;
use crate::rules::sections::Outline;
use crate::rules::{Key, Layer, Mode, Rule};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Host,
    Inforce,
    /// Typed into this very conversation.
    Person,
}

/// One rule in one context. Each block of its wording is there, owed or over the budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: Key,
    pub id: String,
    /// `None` for a file that the host loaded and that is no rule of ours. We only avoid repeating it.
    pub layer: Option<Layer>,
    pub wording: Digest,
    pub by: By,
    pub moment: Moment,
    /// The touch that brought it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// The rule file to read again, to see an edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "RepoPath::is_root")]
    pub folder: RepoPath,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub globs: Vec<String>,
    /// The sections that this entry brings. One that repeats another entry's is not listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Digest>,
    /// The blocks that have yet to be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "owed")]
    pub pending: Vec<usize>,
    /// The blocks that did not fit the budget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub over: Vec<usize>,
    /// What it takes of the always-on budget.
    #[serde(default)]
    pub cost: usize,
    /// Some of it went through the start channel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_start: bool,
    /// The host loaded only this much of the rule.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    /// The host has loaded a stale copy of it, or is about to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    /// A borrowed rule that the catalogue names in place of its text.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_offered: bool,
    #[serde(default, skip_serializing_if = "Rank::is_default")]
    pub rank: Rank,
    /// We sent it, and the host has yet to load its own copy, as it will on a read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_may_repeat: bool,
    /// It is in force for some commands, and not for paths.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_commands: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<OtherCheckout>,
}

/// The checkout that a rule belongs to, where that is not the session's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherCheckout {
    pub root: PathBuf,
    /// It is another repository, and no worktree of the session's.
    pub is_foreign: bool,
}

impl Entry {
    /// A rule that is all there, with its sections not yet listed.
    pub fn new(rule: &Rule, by: By, moment: Moment) -> Self {
        // The rule files of the root are read at every event anyway.
        let file = if rule.scope.folder.is_root() { None } else { rule.top().path.clone() };
        Self {
            key: rule.key(),
            id: rule.id.clone(),
            layer: Some(rule.origin.layer),
            wording: Digest::of(&rule.text),
            by,
            moment,
            path: None,
            file,
            folder: rule.scope.folder.clone(),
            globs: rule.scope.globs.iter().flatten().map(|glob| glob.written.clone()).collect(),
            sections: Vec::new(),
            pending: Vec::new(),
            over: Vec::new(),
            cost: 0,
            at_start: false,
            is_cut: false,
            is_copy: false,
            is_offered: false,
            rank: Rank::default(),
            host_may_repeat: false,
            is_for_commands: rule.mode == Mode::Command,
            checkout: None,
        }
    }

    pub fn state_of(&self, block: usize) -> BlockState {
        if self.pending.binary_search(&block).is_ok() {
            BlockState::Pending
        } else if self.over.binary_search(&block).is_ok() {
            BlockState::Over
        } else {
            BlockState::There
        }
    }

    pub fn has_scope_of(&self, rule: &Rule) -> bool {
        self.folder == rule.scope.folder
            && self.globs.iter().eq(rule.scope.globs.iter().flatten().map(|glob| &glob.written))
    }

    fn foreign_root(&self) -> Option<&Path> {
        self.checkout.as_ref().filter(|checkout| checkout.is_foreign).map(|checkout| checkout.root.as_path())
    }

    /// Whether this scope is the same as the other's, or wider.
    pub fn covers(&self, other: &Self) -> bool {
        if self.is_for_commands || self.foreign_root() != other.foreign_root() {
            return false;
        }
        if self.globs.is_empty() {
            return other.folder.is_in(&self.folder);
        }
        let is_superset = !other.globs.is_empty() && other.globs.iter().all(|glob| self.globs.contains(glob));
        let subtracts_more = self.globs.iter().any(|glob| glob.starts_with('!') && !other.globs.contains(glob));
        self.folder == other.folder && is_superset && !subtracts_more
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockState {
    There,
    Pending,
    Over,
}

pub fn sections_of(text: &str) -> Vec<Digest> {
    let outline = Outline::new(text);
    (0..outline.sections.len()).map(|section| outline.digest(section)).collect()
}
