//! An entry records what a context has of one rule. These types are part of the ledger's format.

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
    /// The user typed the rule into this conversation.
    Person,
}

/// An `Entry` tracks one rule in one context. Each block of its wording is present, pending or over the budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub key: Key,
    pub id: String,
    /// This is `None` for a file that the host loaded and that is not one of our rules. We only avoid repeating such a
    /// file.
    pub layer: Option<Layer>,
    pub wording: Digest,
    pub by: By,
    pub moment: Moment,
    /// A touch of this path triggered the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// This rule file has to be read again to detect an edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "RepoPath::is_root")]
    pub folder: RepoPath,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub globs: Vec<String>,
    /// The entry delivers these sections. A section that repeats one of another entry is not listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<Digest>,
    /// These blocks have yet to be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(rename = "owed")]
    pub pending: Vec<usize>,
    /// These blocks did not fit the budget.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub over: Vec<usize>,
    /// The rule uses this much of the always-on budget.
    #[serde(default)]
    pub cost: usize,
    /// Some of the rule was sent through the start channel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_start: bool,
    /// The host loaded only part of the rule, and `wording` names that part.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cut: bool,
    /// The host has loaded a stale copy of the rule, or is about to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
    /// The rule is borrowed, and the catalogue names it instead of its text being sent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_offered: bool,
    #[serde(default, skip_serializing_if = "Rank::is_default")]
    pub rank: Rank,
    /// We sent the rule, and the host will still load its own copy on a read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_may_repeat: bool,
    /// The rule applies to some commands, and not to paths.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_commands: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkout: Option<OtherCheckout>,
}

/// This names the checkout that a rule belongs to, if that is not the session's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OtherCheckout {
    pub root: PathBuf,
    /// The checkout is another repository, and not a worktree of the session's repository.
    pub is_foreign: bool,
}

impl Entry {
    /// Creates the entry for a rule that is fully present, with its sections not yet listed.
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

    /// Checks whether this entry's scope is the same as the other's, or wider.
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
