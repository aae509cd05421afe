//! This module makes a turn go on while findings are unresolved, a few times at most. After that, it tells the user.

use super::findings;
use crate::checks::{Finding, Response};
use crate::delivery::decider::Decider;
use crate::delivery::host::event::Reply;
use crate::delivery::render::{notices, stops};
use crate::delivery::send;
use crate::delivery::state::record::{Act, Receipt, Record};
use crate::delivery::state::session::Fact;

/// A turn is prolonged at most this many times for each prompt. We count for ourselves, because some hosts set no
/// limit.
const MAX_TIMES: usize = 2;

pub fn reply(decider: &mut Decider<'_>) -> Reply {
    let inputs = decider.inputs;
    let event = inputs.event;
    let unfixed = findings::with_response(inputs.findings, Response::Prolong);
    let ends = inputs.session.went_on.get(inputs.context_name).map_or(&[][..], Vec::as_slice);
    // If the hook is registered twice, the second entry receives the same end of the turn.
    let is_answered = event.id.is_some() && ends.last() == Some(&event.id);
    if unfixed.is_empty() || is_answered {
        return Reply::Silent;
    }
    // Without a ledger, we could not count how often the turn was prolonged.
    if event.deny.is_none() || !inputs.remembers || ends.len() >= MAX_TIMES {
        decider.out.notice = Some(notices::left_open(&unfixed));
        record_left_open(decider, &unfixed);
        return Reply::Silent;
    }

    let (quotes, sent) = findings::quote(decider, &unfixed);
    let mut reason = stops::go_on(&unfixed) + &quotes;
    let mut alerts = 0;
    if let Some(alert) = decider.context().alerts.first() {
        reason = Reply::joined(&reason, alert);
        alerts = 1;
    }
    let receipt = send::receipt(decider, Act::GoOn, &reason);
    decider.record(Record::Replied(Receipt { rules: sent, alerts, ..receipt }));
    if ends.is_empty() {
        // A finding about a line was already recorded when the line was first seen.
        let others = unfixed.into_iter().filter(|finding| finding.violation.line.is_none());
        findings::record(decider, &others.collect::<Vec<_>>());
    }
    decider.out.facts.push(Fact::WentOn { context: inputs.context_name.to_owned(), end: event.id.clone() });
    Reply::GoOn(reason)
}

/// Records each rule that the turn has not kept, however many findings it has.
fn record_left_open<'a>(decider: &mut Decider<'a>, unfixed: &[&'a Finding<'a>]) {
    for finding in unfixed {
        let is_first = !findings::first_in_turn(decider, &[finding]).is_empty();
        if is_first && let Some(note) = findings::note(decider, finding) {
            decider.record(Record::LeftOpen(note));
        }
    }
}
