//! This module records the findings of staged rules. Each becomes a receipt, and a warning that waits for the next
//! channel after its call.

use super::findings;
use crate::checks::{Finding, Moment, Response, ViolationKind};
use crate::delivery::decider::Decider;
use crate::delivery::render::warnings::{self, Occasion};
use crate::delivery::state::record::{FindingNote, Held, Record, Warning};
use crate::delivery::switch::Switch;

/// Records what the snapshot after a call has shown, and what is still open at the end of a turn.
pub fn record_observed(decider: &mut Decider<'_>) {
    let all = decider.inputs.findings;
    let mut changed = findings::with_response(all, Response::Warn { found_at: Moment::AfterCall });
    changed.retain(|finding| !was_predicted(decider, finding));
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
    let predicted = if call.is_some() { found } else { &[] };
    let names = predicted.iter().map(|finding| findings::name_in_turn(decider, finding)).collect();
    decider.record(Record::Warned(Warning { text: warnings::warning(found, occasion) + &quotes, call, names }));
}

/// Checks whether the call that has just run already has a warning of this rule and kind. A commit's message, for one,
/// may be judged both before and after its call.
fn was_predicted(decider: &Decider<'_>, finding: &Finding<'_>) -> bool {
    if finding.violation.kind.is_some_and(ViolationKind::shows_in_files) {
        return false;
    }
    let ran = Held::of(decider.inputs.event);
    let name = findings::name_in_turn(decider, finding);
    let mut waiting = decider.context().warnings.iter();
    waiting.any(|warning| warning.call.as_ref().is_some_and(|call| call.is(&ran)) && warning.names.contains(&name))
}

/// Checks whether the model gets the rule's text together with the warning anyway.
fn is_on_its_way<'a>(decider: &Decider<'a>, finding: &Finding<'a>) -> bool {
    let Some(FindingNote { key, .. }) = findings::note(decider, finding) else { return false };
    let context = decider.context();
    let mut touched =
        decider.candidates.iter().filter(|candidate| candidate.key == key && !candidate.touches.is_empty());
    let comes_with_this_touch =
        !context.knows(&key) && touched.any(|candidate| decider.inputs.is_on_for(Switch::Touch, candidate.rule));
    comes_with_this_touch || context.has_pending(&key) || context.unseen.contains(&key)
}
