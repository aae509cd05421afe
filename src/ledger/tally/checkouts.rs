//! A session can get rules from other checkouts, and their keys contain that checkout's path. This module normalises
//! such keys.
//!
//! A worktree's rule is the project's own, so it gets its usual key back. Another repository's `AGENTS.md` must not be
//! mistaken for ours, so it gets a key that marks it as foreign and contains no path.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use super::timeline::{ELSEWHERE, Timeline, Unsent};
use crate::delivery::Entry;
use crate::repo::{Project, RepoPath};
use crate::rules::Key;

#[derive(Default)]
pub struct Checkouts {
    /// For each root, this says whether it belongs to another repository.
    is_foreign: BTreeMap<PathBuf, bool>,
}

impl Checkouts {
    pub fn learn_from(&mut self, entry: &Entry) {
        if let Some(checkout) = &entry.checkout {
            self.is_foreign.insert(checkout.root.clone(), checkout.is_foreign);
        }
    }

    pub fn rename_keys(mut self, timeline: &mut Timeline) {
        let home = Project { root: timeline.root.clone(), start: RepoPath::ROOT };
        for conversation in &mut timeline.contexts {
            for event in &mut conversation.events {
                for arrival in &mut event.rules {
                    arrival.key = self.plain_key(&arrival.key, &home);
                }
                if let Some(finding) = &mut event.finding {
                    finding.key = self.plain_key(&finding.key, &home);
                }
            }
            for unsent in mem::take(&mut conversation.unsent) {
                conversation.unsent.insert(Unsent { key: self.plain_key(&unsent.key, &home), ..unsent });
            }
        }
    }

    fn plain_key(&mut self, key: &Key, home: &Project) -> Key {
        let within = Path::new(key.within.as_deref().unwrap_or_default());
        if !within.is_absolute() {
            return key.clone();
        }
        if self.holder_of(within).is_none() {
            // The path is a rule file outside the project, such as the user's, that imports this rule.
            if within.is_file() {
                return key.clone();
            }
            // A refusal leaves no entry, so only the disk can tell.
            if let Some(other) = Project::containing(within) {
                self.is_foreign.insert(other.root.clone(), !other.is_same_repository(home));
            }
        }
        let Some((root, false)) = self.holder_of(within) else { return Key::new(&key.id, Some(ELSEWHERE)) };
        let rest = RepoPath::within(root, within).unwrap_or_default();
        Key::new(&key.id, if rest.is_root() { None } else { Some(rest.as_str()) })
    }

    /// Returns the nearest known checkout at or above a path, and whether it is another repository.
    fn holder_of<'a>(&self, path: &'a Path) -> Option<(&'a Path, bool)> {
        path.ancestors().find_map(|root| Some((root, *self.is_foreign.get(root)?)))
    }
}
