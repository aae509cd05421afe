//! This module lists the rules that this agent may be sent, from each checkout that it works in.

use std::collections::HashMap;
use std::path::Path;

use super::inputs::{Checkout, Inputs, Relation};
use super::switch::Switch;
use crate::checks::names_command;
use crate::effects::Touch;
use crate::rules::{Key, Mode, Rule};

pub struct Candidate<'a> {
    pub key: Key,
    pub rule: &'a Rule,
    pub checkout: &'a Checkout<'a>,
    /// This is the rule's position among the candidates. A later one takes precedence.
    pub order: usize,
    pub is_always_on: bool,
    /// The rule governs these touches of the event.
    pub touches: Vec<&'a Touch>,
    /// This many of `touches` are in the session's own checkout, where the host loads rules too.
    pub touches_at_home: usize,
    /// The call runs one of the rule's `commands`.
    pub governs_the_command: bool,
    /// A call that runs such a command can be held. With checks switched off, the rule arrives after the command.
    /// So does a staged rule, since a hold would stop the very command that it only warns of.
    holds_commands: bool,
}

impl<'a> Candidate<'a> {
    /// Returns all candidates in the order of their stacks, starting with the session's own checkout.
    pub fn all(inputs: &Inputs<'a>) -> Vec<Self> {
        let mut all: Vec<Self> = Self::of(inputs.home, inputs).collect();
        if !inputs.others.is_empty() {
            add_others(&mut all, inputs);
        }
        for (order, candidate) in all.iter_mut().enumerate() {
            candidate.order = order;
        }
        all
    }

    fn of(checkout: &'a Checkout<'a>, inputs: &Inputs<'a>) -> impl Iterator<Item = Self> {
        let is_delivered = |rule: &&Rule| rule.is_enforced() && !rule.text.is_empty() && inputs.is_for_this_agent(rule);
        checkout.stack.rules.iter().filter(is_delivered).map(move |rule| Self::new(rule, checkout, inputs))
    }

    fn new(rule: &'a Rule, checkout: &'a Checkout<'a>, inputs: &Inputs<'a>) -> Self {
        let is_home = checkout.relation == Relation::Home;
        let mut touches = Vec::new();
        let mut is_always_on = false;
        if rule.mode == Mode::Automatic {
            touches.extend(checkout.touches.iter().filter(|touch| rule.scope.governs(&touch.path, touch.is_folder)));
            let is_in_view = inputs.in_view.iter().any(|path| rule.scope.governs(path, false));
            is_always_on = is_home && (is_in_view || rule.scope.holds_from(&checkout.stack.project.start));
        }
        Self {
            key: checkout.key_of(rule),
            rule,
            checkout,
            order: 0,
            is_always_on,
            touches_at_home: if is_home { touches.len() } else { 0 },
            touches,
            governs_the_command: names_command(rule, checkout.commands, &checkout.stack.project.root),
            holds_commands: inputs.is_on_for(Switch::Checks, rule) && !rule.is_staged(),
        }
    }

    /// Checks whether the rule applies to its whole checkout, or to the whole folder that the session started in.
    pub fn holds_everywhere(&self) -> bool {
        self.rule.mode == Mode::Automatic && self.rule.scope.holds_from(&self.checkout.stack.project.start)
    }

    /// Checks whether the rule is staged, and applies to this call by its `commands` at most.
    pub fn is_only_a_staged_command(&self) -> bool {
        self.rule.is_staged() && !self.rule.commands.is_empty() && self.touches.is_empty() && !self.is_always_on
    }

    /// Checks whether the model has to know the rule before the call runs.
    pub fn comes_before_the_call(&self) -> bool {
        self.governs_the_command && self.holds_commands || self.touches.iter().any(|touch| touch.writes_new_text())
    }
}

/// Adds the rules of the other checkouts. A rule that is shared with the session's own checkout counts as one rule, and
/// arrives once.
fn add_others<'a>(all: &mut Vec<Candidate<'a>>, inputs: &Inputs<'a>) {
    let at_home = all.len();
    let by_key: HashMap<Key, usize> = all.iter().map(|candidate| candidate.key.clone()).zip(0..).collect();
    let by_file: HashMap<&Path, usize> =
        all.iter().map(|candidate| candidate.rule.origin.file.as_path()).zip(0..).collect();
    for checkout in inputs.others {
        for other in Candidate::of(checkout, inputs) {
            let same_file = by_file.get(other.rule.origin.file.as_path());
            let same_in_worktree = by_key.get(&other.rule.key()).filter(|at| {
                let rule = all[..at_home][**at].rule;
                checkout.relation == Relation::Worktree
                    && rule.text == other.rule.text
                    && rule.scope == other.rule.scope
            });
            match same_file.or(same_in_worktree) {
                Some(at) => {
                    all[*at].touches.extend(other.touches);
                    all[*at].governs_the_command |= other.governs_the_command;
                }
                None => all.push(other),
            }
        }
    }
}
