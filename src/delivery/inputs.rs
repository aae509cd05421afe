//! This module collects everything that one decision depends on.

use std::collections::BTreeSet;

use super::host::capabilities::Capabilities;
use super::host::event::{Event, EventKind};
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
    /// This is the session's own checkout. Its stack includes the session layer.
    pub home: &'a Checkout<'a>,
    /// These are the other checkouts that the call touches, or whose rules are in the context.
    pub others: &'a [Checkout<'a>],
    pub event: &'a Event,
    pub findings: &'a [Finding<'a>],
    /// This is the session's state before the event.
    pub session: &'a Session,
    pub context_name: &'a str,
    /// This is the main agent's context. It is set when a subagent's context is opened.
    pub parent: Option<&'a Context>,
    pub given: Option<&'a Given>,
    /// These are the paths of a change under review. Their rules are sent from the start, with no budget.
    pub in_view: &'a [RepoPath],
    pub off: &'a BTreeSet<Switch>,
    /// Looks up a wording that the ledger names.
    pub wordings: &'a dyn Fn(Digest) -> Option<String>,
    /// This is false if the ledger cannot be written. A hold would then repeat for ever.
    pub remembers: bool,
}

impl<'a> Inputs<'a> {
    /// Returns all checkouts, starting with the session's own.
    pub fn checkouts(&self) -> impl Iterator<Item = &'a Checkout<'a>> + use<'a> {
        std::iter::once(self.home).chain(self.others)
    }

    pub fn is_on(&self, switch: Switch) -> bool {
        !self.off.contains(&switch) && !self.off.contains(&Switch::All)
    }

    /// Checks whether a part of inforce is on for one rule. No switch turns it off for a forced rule.
    pub fn is_on_for(&self, switch: Switch, rule: &Rule) -> bool {
        rule.is_forced() || self.is_on(switch)
    }

    pub fn is_on_for_some_rule(&self, switch: Switch) -> bool {
        self.is_on(switch) || self.checkouts().any(|checkout| checkout.stack.has_forced_rules())
    }

    pub fn is_subagent(&self) -> bool {
        self.context_name != MAIN
    }

    pub fn is_for_this_agent(&self, rule: &Rule) -> bool {
        rule.is_for_host(self.host) && rule.is_for_agent(self.is_subagent()) && self.is_on_for(Switch::All, rule)
    }

    /// Checks whether this agent may be sent a rule, or be told of it, without a touch.
    pub fn wants_at_start(&self, rule: &Rule) -> bool {
        // Without a ledger, the always-on rules would go with every tool call.
        let is_opening = matches!(
            self.event.kind,
            EventKind::Start(_) | EventKind::SubagentStart { .. } | EventKind::Request | EventKind::Prompt(_)
        );
        let switch = if self.is_subagent() { Switch::Subagent } else { Switch::Start };
        (self.remembers || is_opening) && self.is_on_for(switch, rule)
    }
}

/// A `Checkout` holds the rules of one checkout, and what the event does there.
pub struct Checkout<'a> {
    pub stack: &'a Stack,
    pub relation: Relation,
    pub touches: &'a [Touch],
    pub commands: &'a [Command],
}

/// This says how a checkout relates to the session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// The session works in this checkout.
    Home,
    /// The checkout is another worktree of the same repository.
    Worktree,
    /// The checkout belongs to another repository.
    Foreign,
}

impl<'a> Checkout<'a> {
    pub fn home(stack: &'a Stack, touches: &'a [Touch]) -> Self {
        Self { stack, relation: Relation::Home, touches, commands: &[] }
    }

    /// Returns `None` for the session's own checkout.
    pub fn as_other(&self) -> Option<OtherCheckout> {
        if self.relation == Relation::Home {
            return None;
        }
        Some(OtherCheckout { root: self.stack.project.root.clone(), is_foreign: self.relation == Relation::Foreign })
    }

    /// Returns a key for the rule that is unique across checkouts, since two checkouts may each have a rule with the
    /// same key.
    pub fn key_of(&self, rule: &Rule) -> Key {
        let key = rule.key();
        if self.relation == Relation::Home {
            return key;
        }
        let within = self.stack.project.root.join(key.within.unwrap_or_default());
        Key::new(&key.id, Some(&within.to_string_lossy()))
    }
}
