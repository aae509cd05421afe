//! All that one decision rests on.

use std::collections::BTreeSet;

use super::host::capabilities::Capabilities;
use super::host::event::Event;
use super::host::native::Native;
use super::state::context::Context;
use super::state::entry::OtherCheckout;
use super::state::given::Given;
use super::state::session::{MAIN, Session};
use super::switch::Switch;
use crate::base::Digest;
use crate::checks::Finding;
use crate::effects::{Command, Touch};
use crate::repo::RepoPath;
use crate::rules::{Key, Rule};
use crate::stack::Stack;

#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub host: &'a str,
    pub capabilities: Capabilities,
    pub native: &'a dyn Native,
    /// Its stack has the session layer.
    pub home: &'a Checkout<'a>,
    /// The other checkouts that the call touches, or of which the context holds rules.
    pub others: &'a [Checkout<'a>],
    pub event: &'a Event,
    pub findings: &'a [Finding<'a>],
    /// As it was before this event.
    pub session: &'a Session,
    pub context_name: &'a str,
    /// The main agent's context, when a subagent's is opened.
    pub parent: Option<&'a Context>,
    pub given: Option<&'a Given>,
    /// Paths whose rules are owed from the start, with no budget: those of a change under review.
    pub in_view: &'a [RepoPath],
    pub off: &'a BTreeSet<Switch>,
    /// Looks up a wording that the ledger names.
    pub wordings: &'a dyn Fn(Digest) -> Option<String>,
    /// False if the ledger cannot be written. A hold would then repeat for ever.
    pub remembers: bool,
}

impl<'a> Inputs<'a> {
    /// The session's own first.
    pub fn checkouts(&self) -> impl Iterator<Item = &'a Checkout<'a>> + use<'a> {
        std::iter::once(self.home).chain(self.others)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        !self.off.contains(&switch)
    }

    pub fn is_subagent(&self) -> bool {
        self.context_name != MAIN
    }

    pub fn is_for_this_agent(&self, rule: &Rule) -> bool {
        rule.is_for_host(self.host) && rule.is_for_agent(self.is_subagent())
    }

    /// Whether always-on rules are switched on for this agent.
    pub fn wants_always_on(&self) -> bool {
        self.is_on(if self.is_subagent() { Switch::Subagent } else { Switch::Start })
    }
}

/// The rules of one checkout, and what the event does there.
pub struct Checkout<'a> {
    pub stack: &'a Stack,
    pub relation: Relation,
    pub touches: &'a [Touch],
    pub commands: &'a [Command],
}

/// What a checkout is to the session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// The one that it works in.
    Home,
    /// Another checkout of the same repository.
    Worktree,
    /// Another repository.
    Foreign,
}

impl<'a> Checkout<'a> {
    pub fn home(stack: &'a Stack, touches: &'a [Touch]) -> Self {
        Self { stack, relation: Relation::Home, touches, commands: &[] }
    }

    /// `None` for the session's own.
    pub fn as_other(&self) -> Option<OtherCheckout> {
        if self.relation == Relation::Home {
            return None;
        }
        Some(OtherCheckout { root: self.stack.project.root.clone(), is_foreign: self.relation == Relation::Foreign })
    }

    /// Two checkouts may each have a rule of one key.
    pub fn key_of(&self, rule: &Rule) -> Key {
        let key = rule.key();
        if self.relation == Relation::Home {
            return key;
        }
        let within = self.stack.project.root.join(key.within.unwrap_or_default());
        Key::new(&key.id, Some(&within.to_string_lossy()))
    }
}
