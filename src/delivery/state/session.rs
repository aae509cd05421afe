//! This module tracks the state that all contexts of a session share. It is part of the ledger's format.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::library_use::{LibraryUse, SharedRule, Sharing};
use super::typed;
use crate::base::Digest;
use crate::checks::{Memory, MemoryUpdate};
use crate::delivery::host::event::{Agent, Event, EventKind};
use crate::delivery::moment::Cause;
use crate::effects::Call;
use crate::repo::RepoPath;

/// The main agent's context has this name.
pub const MAIN: &str = "main";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    /// The host's process started, at `at` milliseconds of Unix time.
    Started {
        host: String,
        session: String,
        folder: PathBuf,
        root: PathBuf,
        at: u64,
        #[serde(default)]
        has_git: bool,
        /// This digest is the same for all worktrees of one repository.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        repository: Option<Digest>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        branch: Option<String>,
    },
    /// The checkout was removed or renamed, and the session goes on in this one.
    Moved {
        folder: PathBuf,
        root: PathBuf,
    },
    /// This is one of the first files that the session touched.
    Touched(RepoPath),
    /// These switches are off from here on. They are listed by the names that a user types.
    SwitchedOff(Vec<String>),
    /// A repository uses these libraries from here on. `elsewhere` is its root, unless it is the session's own.
    Uses {
        elsewhere: Option<PathBuf>,
        library_use: LibraryUse,
    },
    /// A rule of such a repository has applied, and may be named outside this machine.
    Shared {
        elsewhere: Option<PathBuf>,
        id: String,
        rule: SharedRule,
    },
    Progress(MemoryUpdate),
    /// A context's turn was prolonged. `end` is the host's id for the attempt to end it.
    WentOn {
        context: String,
        end: Option<String>,
    },
    /// The user has begun a new turn, after one that was prolonged or in which a check recorded something.
    Prompted,
    /// The host gave its start this name.
    Named(String),
    Typed(String),
    /// The conversation was cleared for good, together with its typed rules.
    Cleared,
    /// The host has loaded this rule on a touch, and will not again.
    Spent(String),
    Spawning {
        inherits: bool,
    },
    SubagentStarted(String),
    SubagentStopped,
    /// The main agent is working again, so all subagents count as stopped, even those that have not reported their end.
    SubagentsStopped,
}

#[derive(Debug, Clone, Default)]
pub struct Session {
    pub folder: Option<PathBuf>,
    pub root: PathBuf,
    pub has_git: bool,
    /// The checks keep their state here.
    pub checks: Memory,
    /// For each context, this lists the attempts to end the turn that were rejected since the user's last prompt.
    pub went_on: BTreeMap<String, Vec<Option<String>>>,
    pub first_files: Vec<RepoPath>,
    pub switched_off: Vec<String>,
    /// The session's own repository has the key `None`, and any other its root.
    pub sharing: BTreeMap<Option<PathBuf>, Sharing>,
    pub started_at: u64,
    start: Option<String>,
    pub typed: Vec<String>,
    pub spent: BTreeSet<String>,
    /// For each subagent that was requested and has not started yet, this says whether it inherits its parent's
    /// conversation.
    pub spawning: Vec<bool>,
    pub subagents: Vec<String>,
    pub running: usize,
}

impl Session {
    pub fn apply(&mut self, fact: Fact) {
        match fact {
            Fact::Started { folder, root, at, has_git, .. } => {
                self.root = root;
                self.has_git = has_git;
                self.folder = Some(folder);
                self.started_at = at;
                self.running = 0;
                self.spent.clear();
            }
            Fact::Moved { folder, root } => {
                self.folder = Some(folder);
                self.root = root;
            }
            Fact::Touched(path) => self.first_files.push(path),
            Fact::SwitchedOff(names) => self.switched_off = names,
            Fact::Uses { elsewhere, library_use } => {
                self.sharing.entry(elsewhere).or_default().library_use = library_use
            }
            Fact::Shared { elsewhere, id, rule } => {
                drop(self.sharing.entry(elsewhere).or_default().rules.insert(id, rule))
            }
            Fact::Progress(step) => self.checks.apply(step),
            Fact::WentOn { context, end } => self.went_on.entry(context).or_default().push(end),
            Fact::Prompted => {
                self.went_on.clear();
                self.checks.begin_turn();
            }
            Fact::Named(start) => self.start = Some(start),
            Fact::Typed(text) => self.typed.push(text),
            Fact::Cleared => self.typed.clear(),
            Fact::Spent(key) => drop(self.spent.insert(key)),
            Fact::Spawning { inherits } => self.spawning.push(inherits),
            Fact::SubagentStarted(context) => {
                // If only some of the waiting subagents inherit, we cannot tell which one this is, so none counts as
                // inheriting.
                let all_inherit = self.next_inherits();
                self.spawning.pop();
                self.spawning.fill(all_inherit);
                self.subagents.push(context);
                self.running += 1;
            }
            Fact::SubagentStopped => self.running = self.running.saturating_sub(1),
            Fact::SubagentsStopped => self.running = 0,
        }
    }

    pub fn next_inherits(&self) -> bool {
        !self.spawning.is_empty() && self.spawning.iter().all(|inherits| *inherits)
    }

    /// Returns the name of the context that an event belongs to.
    pub fn context_of(&self, event: &Event) -> String {
        match (&event.agent, &event.kind) {
            (Agent::Sub { id, .. }, _) if id != MAIN => id.clone(),
            (Agent::Untold, EventKind::SubagentStart { .. }) => format!("subagent-{}", self.subagents.len() + 1),
            // With several subagents at work, nothing says whose write this is.
            // So it gets a context of its own, and is held once with all of its rules.
            (Agent::Untold, EventKind::Before(Call::Write { paths, .. }))
                if self.running > 1 && event.deny.is_some_and(|channel| channel.room() > 0) =>
            {
                format!("subagent-{}-writing-{}", self.subagents.len(), paths.join(","))
            }
            (Agent::Untold, _) if self.running > 0 => self.subagents.last().map_or(MAIN, String::as_str).to_owned(),
            _ => MAIN.to_owned(),
        }
    }

    /// Checks whether a start was already answered. Returns `None` unless the host gives its starts an id. Such a host
    /// does not wait for the start hooks, so a prompt can come between two hook entries, or before the first.
    pub fn is_same_start(&self, event: &Event) -> Option<bool> {
        let (EventKind::Start(cause), Some(id)) = (&event.kind, &event.id) else { return None };
        Some(self.start.as_ref().map_or(*cause == Cause::New, |known| known == id))
    }

    /// Returns the facts that an event adds. `is_fresh` says that its context has only just started.
    pub fn facts_of(&self, event: &Event, context: &str, is_fresh: bool) -> Vec<Fact> {
        let mut facts = Vec::new();
        match &event.kind {
            EventKind::Start(cause) => {
                if event.id != self.start {
                    facts.extend(event.id.clone().map(Fact::Named));
                }
                let starts_over = *cause == Cause::New && context == MAIN && !is_fresh;
                if starts_over && !self.typed.is_empty() {
                    facts.push(Fact::Cleared);
                }
            }
            EventKind::SubagentStart { .. } if !self.subagents.iter().any(|known| known == context) => {
                facts.push(Fact::SubagentStarted(context.to_owned()));
            }
            EventKind::SubagentStop if self.running > 0 => facts.push(Fact::SubagentStopped),
            EventKind::Before(Call::Spawn { inherits }) => facts.push(Fact::Spawning { inherits: *inherits }),
            EventKind::Prompt(prompt) if event.agent == Agent::Main => {
                let new = typed::rules_in(prompt).into_iter().filter(|text| !self.typed.contains(text));
                facts.extend(new.map(Fact::Typed));
                let has_left_something = !self.went_on.is_empty() || self.checks.has_steps_in_this_turn();
                if !prompt.is_empty() && has_left_something {
                    facts.push(Fact::Prompted);
                }
            }
            _ => {}
        }
        let main_agent_works =
            event.agent == Agent::Main && matches!(event.kind, EventKind::Prompt(_) | EventKind::Request);
        if main_agent_works && self.running > 0 {
            facts.push(Fact::SubagentsStopped);
        }
        facts
    }
}
