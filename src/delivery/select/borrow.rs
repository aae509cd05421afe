//! This module limits the always-on text that is borrowed from other tools. A file that is not sent is offered in the
//! catalogue.
//!
//! One tool's files are sent whole or not at all, because half of a rule set can say the opposite of the whole set.

use std::collections::{BTreeMap, HashSet};

use super::pending::{Pending, Twins};
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::inputs::Checkout;
use crate::delivery::state::entry::Entry;
use crate::delivery::state::rank::{Rank, has_main_rules};
use crate::delivery::state::record::Record;
use crate::delivery::{catalogue, render};
use crate::rules::Rule;

/// Offers the pending borrowed rules that exceed the limit, and returns the others. Each checkout has its own limit.
pub fn offer_what_is_over<'a>(
    decider: &mut Decider<'a>,
    mut all_pending: Vec<Pending<'a>>,
    twins: &Twins,
) -> Vec<Pending<'a>> {
    for checkout in decider.inputs.checkouts() {
        // The limit applies neither to path rules nor to edits of text that was already sent.
        let is_limited = |pending: &mut Pending<'a>| {
            !pending.is_known
                && pending.candidate.holds_everywhere()
                && std::ptr::eq(pending.candidate.checkout, checkout)
        };
        let limited: Vec<Pending<'a>> = all_pending.extract_if(.., is_limited).collect();
        if !limited.is_empty() {
            all_pending.extend(in_checkout(decider, checkout, limited, twins));
        }
    }
    all_pending
}

fn in_checkout<'a>(
    decider: &mut Decider<'a>,
    checkout: &Checkout<'_>,
    all_pending: Vec<Pending<'a>>,
    twins: &Twins,
) -> Vec<Pending<'a>> {
    let stack = checkout.stack;
    if !has_main_rules(stack) {
        return all_pending;
    }
    let mut by_tool: BTreeMap<&str, Vec<Pending<'a>>> = BTreeMap::new();
    for pending in all_pending {
        by_tool.entry(tool_of(pending.candidate)).or_default().push(pending);
    }

    let mut to_send = Vec::new();
    let (spent, offered_tools) = so_far(decider, checkout);
    let mut left = stack.settings.borrow.saturating_sub(spent);
    let mut twins = twins.clone();
    let (mut sets, mut over): (Vec<_>, Vec<_>) =
        by_tool.into_values().partition(|set| !offered_tools.contains(tool_of(set[0].candidate)));
    // Sending one set turns some of the other sets' text into duplicates, so the sizes are recomputed each time.
    while let Some((at, size)) = smallest(&sets, &twins)
        && size <= left
    {
        left -= size;
        let set = sets.swap_remove(at);
        set.iter().for_each(|pending| twins.add(&pending.as_sent()));
        to_send.extend(set);
    }
    over.append(&mut sets);

    // A file that only repeats what the context already has needs no line in the catalogue.
    let (repeats, offers): (Vec<_>, Vec<_>) = over.into_iter().flatten().partition(|pending| pending.size(&twins) == 0);
    offer(decider, checkout, offers);
    to_send.extend(repeats);
    to_send
}

fn tool_of<'a>(candidate: &Candidate<'a>) -> &'a str {
    candidate.rule.top().format.owner.unwrap_or_default()
}

/// Returns how many borrowed characters the context has been sent, and the tools whose files it was offered.
fn so_far<'a>(decider: &Decider<'a>, checkout: &Checkout<'_>) -> (usize, HashSet<&'a str>) {
    let mut spent = 0;
    let mut offered_tools = HashSet::new();
    for candidate in decider.candidates.iter().filter(|candidate| std::ptr::eq(candidate.checkout, checkout)) {
        let Some(entry) = decider.context().entries.get(&candidate.key) else { continue };
        if entry.rank == Rank::Borrowed {
            spent += entry.cost;
        }
        if entry.is_offered {
            offered_tools.insert(tool_of(candidate));
        }
    }
    (spent, offered_tools)
}

/// Returns the index and size of the smallest set. Ties are broken by the text, so that file names have no effect.
fn smallest(sets: &[Vec<Pending<'_>>], twins: &Twins) -> Option<(usize, usize)> {
    let sizes = sets.iter().map(|set| size_of(set, twins)).enumerate();
    sizes.min_by_key(|(at, size)| (*size, sets[*at].iter().map(|pending| pending.entry.wording).min()))
}

/// Returns the size of a set, without the sections that the context already has or that its own files repeat.
fn size_of(set: &[Pending<'_>], twins: &Twins) -> usize {
    let mut twins = twins.clone();
    let mut size = 0;
    for pending in set {
        size += pending.size(&twins);
        twins.add(&pending.as_sent());
    }
    size
}

fn offer(decider: &mut Decider<'_>, checkout: &Checkout<'_>, all_pending: Vec<Pending<'_>>) {
    if all_pending.is_empty() {
        return;
    }
    let rules: Vec<&Rule> = all_pending.iter().map(|pending| pending.candidate.rule).collect();
    let mut lines = vec![render::OFFERS.to_owned()];
    let other = checkout.as_other();
    lines.extend(catalogue::fit(&rules, |rule, in_full| render::offer(rule, other.as_ref(), in_full)));
    decider.note_once(lines);
    for pending in all_pending {
        decider.record(Record::Entered(Entry { is_offered: true, ..pending.entry }));
    }
}
