//! This module divides the budget among the pending rules, and adds an entry for each to the context.
//!
//! Always-on text has one budget for the whole context. Path rules get a new budget for each touch.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::borrow;
use super::pending::{Claim, Pending, Twins};
use crate::delivery::decider::Decider;
use crate::delivery::render;
use crate::delivery::state::entry::Entry;
use crate::delivery::state::rank::Rank;
use crate::delivery::state::record::Record;
use crate::rules::Key;

/// `coming` holds the entries that the host is about to add.
pub fn grant<'a>(decider: &mut Decider<'a>, claims: &[Claim<'a>], coming: &[Entry]) {
    let mut all_pending: Vec<Pending<'a>> = claims.iter().map(|claim| Pending::new(decider, claim)).collect();
    let context = decider.context();
    let mut twins = Twins::default();
    for entry in context.entries.values().chain(context.standing.values()).chain(coming) {
        twins.add(entry);
    }
    let is_review = !decider.inputs.in_view.is_empty();
    let budget = if is_review { usize::MAX } else { decider.inputs.home.stack.settings.budget };

    // Text already sent for lower ranks does not count, so a team's new rule still arrives in a full context.
    let spent = spent_by_rank(decider, &all_pending);
    let mut left = budget.saturating_sub(grant_forced(decider, &mut all_pending, true, &mut twins));
    for rank in Rank::ALL {
        left = left.saturating_sub(spent[rank as usize]);
        let equals = all_pending
            .extract_if(.., |pending| pending.candidate.is_always_on && pending.entry.rank == rank)
            .collect();
        share(decider, equals, &mut twins, &mut left, budget);
    }

    let mut left = budget.saturating_sub(grant_forced(decider, &mut all_pending, false, &mut twins));
    for rank in Rank::ALL {
        let equals = all_pending.extract_if(.., |pending| pending.entry.rank == rank).collect();
        share(decider, equals, &mut twins, &mut left, budget);
    }
}

/// Grants the forced rules in full, either the always-on ones or the others, and returns their size. The budget is a
/// setting of the user or the project, so it cannot cut them.
fn grant_forced<'a>(
    decider: &mut Decider<'a>,
    all_pending: &mut Vec<Pending<'a>>,
    always_on: bool,
    twins: &mut Twins,
) -> usize {
    let is_due =
        |pending: &mut Pending<'a>| pending.candidate.rule.is_forced() && pending.candidate.is_always_on == always_on;
    let mut left = usize::MAX;
    share(decider, all_pending.extract_if(.., is_due).collect(), twins, &mut left, usize::MAX);
    usize::MAX - left
}

/// Returns how much of the always-on budget each rank has used. An edit that removes paragraphs frees their share.
fn spent_by_rank(decider: &Decider<'_>, all_pending: &[Pending<'_>]) -> [usize; Rank::ALL.len()] {
    let entries = decider.context().entries.values().chain(all_pending.iter().map(|pending| &pending.entry));
    let newest: HashMap<&Key, &Entry> = entries.map(|entry| (&entry.key, entry)).collect();
    let mut spent = [0; Rank::ALL.len()];
    for entry in newest.values() {
        spent[entry.rank as usize] += entry.cost;
    }
    spent
}

/// Divides the remaining budget among rules of one rank. Short rules are sent whole before a long one is cut.
fn share<'a>(
    decider: &mut Decider<'a>,
    mut equals: Vec<Pending<'a>>,
    twins: &mut Twins,
    left: &mut usize,
    budget: usize,
) {
    if equals.first().is_some_and(|pending| pending.entry.rank == Rank::Borrowed) {
        equals = borrow::offer_what_is_over(decider, equals, twins);
    }
    // Ties in size are broken by the text, so that file names have no effect. Of two identical rules, the one that
    // takes precedence is sent.
    equals.sort_by_cached_key(|pending| (pending.size(twins), pending.entry.wording, Reverse(pending.candidate.order)));
    let mut notes = Vec::new();
    for pending in equals {
        let candidate = pending.candidate;
        let had_some = pending.is_known;
        let entry = pending.settle(twins, left, budget);
        let old = decider.context().entries.get(&entry.key);
        if old.is_some_and(|old| old.wording == entry.wording && old.over == entry.over) {
            // This touch has no more room for the rule than the last one had.
            continue;
        }
        if !entry.over.is_empty() {
            let is_partly_there = had_some || !entry.pending.is_empty();
            let note = if candidate.is_always_on { render::over_budget } else { render::over_one_touch };
            notes.push(note(candidate.rule, is_partly_there));
        }
        twins.add(&entry);
        decider.out.texts.push(candidate.rule.text.clone());
        decider.record(Record::Entered(entry));
    }
    decider.note_once(notes);
}
