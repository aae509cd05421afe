//! This module tells main rules from borrowed ones, and sets the order in which rules get the budget.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::delivery::host::native::Native;
use crate::rules::sections::Outline;
use crate::rules::{Layer, Origin, Rule, Status};
use crate::stack::Stack;

/// If the main files have less always-on text than this, we assume that the repository keeps its rules in the borrowed
/// files.
const MIN_MAIN_CHARS: usize = 1000;

/// The ranks are listed highest first. They are part of the ledger's format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rank {
    Final,
    /// The rule comes from a library, the user or `.inforce/`.
    Recorded,
    /// Any other main rule has this rank.
    #[default]
    Main,
    Borrowed,
}

impl Rank {
    pub const ALL: [Self; 4] = [Self::Final, Self::Recorded, Self::Main, Self::Borrowed];

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A `Ranking` ranks the rules of one stack. It looks up the host's start files only once.
pub struct Ranking<'a> {
    stack: &'a Stack,
    /// These are the name and the model of the current host.
    host: Option<(&'a str, &'a dyn Native)>,
    start_files: OnceCell<HashSet<PathBuf>>,
}

impl<'a> Ranking<'a> {
    pub fn new(stack: &'a Stack, host: Option<(&'a str, &'a dyn Native)>) -> Self {
        Self { stack, host, start_files: OnceCell::new() }
    }

    pub fn of(&self, rule: &Rule) -> Rank {
        let top = rule.top();
        if rule.is_final {
            Rank::Final
        } else if top.format.has_ids || !is_in_repository(top) {
            Rank::Recorded
        } else if rule.is_for_every_agent() || self.is_the_hosts(rule) {
            Rank::Main
        } else {
            Rank::Borrowed
        }
    }

    fn is_the_hosts(&self, rule: &Rule) -> bool {
        let Some((name, native)) = self.host else { return false };
        let top = rule.top();
        if top.format.owner == Some(name) {
            return true;
        }
        if !rule.scope.holds_from(&self.stack.project.start) {
            return native.loads_on_read(rule);
        }
        let start_files =
            self.start_files.get_or_init(|| native.at_start().into_iter().map(|loaded| loaded.file).collect());
        start_files.contains(&rule.origin.file) || start_files.contains(&top.file)
    }
}

fn is_in_repository(origin: &Origin) -> bool {
    matches!(origin.layer, Layer::Repository | Layer::Nested)
}

/// Checks whether a rule comes from `AGENTS.md`, `CLAUDE.md` or a file in `.claude/`.
fn is_main_file(origin: &Origin) -> bool {
    is_in_repository(origin) && origin.format.is_main
}

/// Checks whether the main files have enough text for other tools' files to count as a mere addition.
pub fn has_main_rules(stack: &Stack) -> bool {
    let mut counted = HashSet::new();
    let mut chars = 0;
    for rule in stack.rules.iter().filter(|rule| is_main_file(rule.top())) {
        let is_in_force = matches!(rule.status, Status::Active | Status::Duplicate(_));
        let is_always_on = rule.scope.holds_from(&stack.project.start);
        if is_in_force && is_always_on && counted.insert(Digest::of_words(&rule.text)) {
            let blocks = Outline::new(&rule.text).blocks;
            chars += blocks
                .iter()
                .filter(|block| !block.is_comment())
                .map(|block| block.text.chars().count())
                .sum::<usize>();
        }
        if chars >= MIN_MAIN_CHARS {
            return true;
        }
    }
    false
}
