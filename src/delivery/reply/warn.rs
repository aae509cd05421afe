//! This module records the findings of staged rules. Each becomes a receipt, and a warning that waits for the next
//! channel after its call.

use super::findings;
use crate::checks::{Finding, Moment, Response};
use crate::delivery::decider::Decider;
use crate::delivery::render::warnings::{self, Occasion};
use crate::delivery::state::record::{Held, Record, Warning};

/// Records what the snapshot after a call has shown, and what is still open at the end of a turn.
pub fn record_observed(decider: &mut Decider<'_>) {
    let all = decider.inputs.findings;
    let changed = findings::with_response(all, Response::Warn { found_at: Moment::AfterCall });
    record(decider, &changed, Occasion::Change, None);

    // A turn may try to end several times, and a commit in it may have had the same warning.
    let open = findings::with_response(all, Response::Warn { found_at: Moment::TurnEnd });
    let open = findings::first_in_turn(decider, &open);
    record(decider, &open, Occasion::Turn, None);
}

/// Records what was predicted for a call that goes ahead.
pub fn record_predicted(decider: &mut Decider<'_>) {
    let is_predicted =
        |finding: &&Finding<'_>| matches!(finding.response, Response::Warn { found_at: Moment::BeforeCall { .. } });
    let predicted: Vec<&Finding<'_>> = decider.inputs.findings.iter().filter(is_predicted).collect();
    if predicted.is_empty() {
        return;
    }
    // If the hook is registered twice, the second entry sees the same call.
    let call = Some(Held::of(decider.inputs.event));
    if decider.context().warnings.iter().any(|warning| warning.call == call) {
        return;
    }
    findings::first_in_turn(decider, &predicted);
    record(decider, &predicted, Occasion::Call, call);
}

fn record<'a>(decider: &mut Decider<'a>, found: &[&Finding<'a>], occasion: Occasion, call: Option<Held>) {
    if found.is_empty() {
        return;
    }
    findings::record(decider, found);
    let mut to_quote = found.to_vec();
    to_quote.retain(|finding| !is_on_its_way(decider, finding));
    let (quotes, _) = findings::quote(decider, &to_quote);
    decider.record(Record::Warned(Warning { text: warnings::warning(found, occasion) + &quotes, call }));
}

/// Checks whether the model gets the rule's text together with the warning anyway.
fn is_on_its_way<'a>(decider: &Decider<'a>, finding: &Finding<'a>) -> bool {
    let context = decider.context();
    findings::note(decider, finding)
        .is_some_and(|note| context.has_pending(&note.key) || context.unseen.contains(&note.key))
}
