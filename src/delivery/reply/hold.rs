//! This module holds calls. A hold denies a call once, so that the model sees the rules for it before it runs.

use super::stop::Verdict;
use crate::delivery::candidate::Candidate;
use crate::delivery::decider::Decider;
use crate::delivery::host::capabilities::Capabilities;
use crate::delivery::host::event::{Answer, Channel, Reply};
use crate::delivery::state::record::{Act, Held, Receipt, Record};
use crate::delivery::switch::Switch;
use crate::delivery::{catalogue, render, send};
use crate::effects::Touch;

/// After this many holds of one call, or of calls in all, we stop waiting for a sign that the model
/// has answered. A host that never gives one must not be blocked for ever.
const MAX_HOLDS_OF_ONE: usize = 3;
const MAX_HOLDS: usize = 30;

/// Records that the model has answered since we last sent or held something, if it has.
pub fn notice_answer(decider: &mut Decider<'_>) {
    let context = decider.context();
    let is_waiting = !context.unseen.is_empty() || !context.held.is_empty();
    if is_waiting && has_answered(decider) {
        decider.record(Record::Answered);
    }
}

fn has_answered(decider: &Decider<'_>) -> bool {
    let event = decider.inputs.event;
    let context = decider.context();
    if event.call().is_none() {
        return true;
    }
    match &event.answer {
        Answer::Unmarked => true,
        Answer::Signalled => false,
        Answer::Stamped(stamp) if context.stamp.as_ref() != Some(stamp) => true,
        // A stamp that is read from a log can lag. If a held call is made again, it is a retry, whatever the stamp
        // says.
        Answer::Stamped(_) => {
            let this = Held::of(event);
            context.held.iter().any(|held| held.content == this.content && held.id != this.id)
        }
    }
}

/// Checks whether another hook entry has already held this same call.
pub fn was_just_held(decider: &Decider<'_>) -> bool {
    let event = decider.inputs.event;
    let held = &decider.context().held;
    event.deny.is_some() && event.id.is_some() && !held.is_empty() && held.contains(&Held::of(event))
}

/// Checks whether the call has to be held. `question` is what the user will be asked about this call.
pub fn is_needed(decider: &mut Decider<'_>, channel: Channel, question: Option<&Verdict<'_>>) -> bool {
    let inputs = decider.inputs;
    if !inputs.remembers || !inputs.is_on_for_some_rule(Switch::Hold) {
        return false;
    }
    if only_formats(decider) {
        return false;
    }
    // A guard that asks shows its own text, so it is no reason for a hold.
    let is_asked_about = |candidate: &Candidate<'_>| question.is_some_and(|verdict| verdict.quotes(candidate.rule));
    let context = decider.context();
    let mut has_unsent = false;
    let mut has_unseen = false;
    for candidate in decider.candidates.iter().filter(|candidate| !is_asked_about(candidate)) {
        if candidate.is_only_a_staged_command() || !inputs.is_on_for(Switch::Hold, candidate.rule) {
            continue;
        }
        let is_pending = context.has_pending(&candidate.key);
        let is_unseen = context.unseen.contains(&candidate.key) && context.entries.contains_key(&candidate.key);
        if (is_pending || is_unseen) && catalogue::has_been_read(decider, candidate) {
            continue;
        }
        if is_pending {
            has_unsent |= candidate.comes_before_the_call() || only_a_denial_carries(candidate, inputs.capabilities);
        }
        if is_unseen {
            has_unseen |= candidate.comes_before_the_call();
        }
    }
    if inputs.capabilities.only_denial_speaks {
        has_unsent |= context.untold_notes().iter().any(|note| render::is_withdrawal(note));
        has_unsent |= !context.alerts.is_empty();
    }

    if has_unsent {
        // A denial with no room for text is followed by a request, which carries the text.
        if channel.room() == 0 {
            return is_patient(decider);
        }
        // A hold has to send some of the pending text. That way holds come to an end, whatever the ledger says.
        if !send::draft(decider, channel, render::HOLD).text.is_empty() {
            return true;
        }
    }
    if has_unseen && !is_patient(decider) {
        decider.record(Record::Answered);
        return false;
    }
    has_unseen
}

/// Checks whether the call only runs a formatter, which writes nothing that the model could adjust.
fn only_formats(decider: &Decider<'_>) -> bool {
    let touches = || decider.inputs.checkouts().flat_map(|checkout| checkout.touches);
    let runs_a_rules_command = decider.candidates.iter().any(|candidate| candidate.governs_the_command);
    touches().any(|touch| touch.is_formatting) && !touches().any(Touch::writes_new_text) && !runs_a_rules_command
}

/// Checks whether only a denial would deliver a rule in time and unescaped.
fn only_a_denial_carries(candidate: &Candidate<'_>, capabilities: Capabilities) -> bool {
    let would_be_escaped = capabilities.escapes_results && candidate.rule.text.contains('<');
    capabilities.only_denial_speaks || would_be_escaped
}

fn is_patient(decider: &Decider<'_>) -> bool {
    let held = &decider.context().held;
    let this = Held::of(decider.inputs.event);
    let holds_of_this = held.iter().filter(|held| held.content == this.content).count();
    held.len() < MAX_HOLDS && holds_of_this < MAX_HOLDS_OF_ONE
}

pub fn hold(decider: &mut Decider<'_>, channel: Channel) -> Reply {
    // A call with an id is recognised by its receipt.
    if decider.inputs.event.id.is_none() {
        super::repeat::record_stop(decider);
    }
    let draft = send::draft(decider, channel, render::HOLD);
    decider.out.notice = Some(notice(decider));
    let receipt = send::receipt(decider, Act::Hold, &Reply::joined(render::HOLD, &draft.text));
    let call = Some(Held::of(decider.inputs.event));
    send::record_sent(decider, &draft, Receipt { call, ..receipt });
    Reply::Deny { reason: render::HOLD.to_owned(), rules: draft.text }
}

/// Returns the notice for a hold. Hosts show a hold as an error, so the notice tells the user that nothing is wrong.
fn notice(decider: &Decider<'_>) -> String {
    let context = decider.context();
    let is_cause = |candidate: &&Candidate<'_>| {
        context.has_pending(&candidate.key)
            || context.unseen.contains(&candidate.key) && candidate.comes_before_the_call()
    };
    let causes: Vec<&Candidate<'_>> = decider.candidates.iter().filter(is_cause).collect();
    let ids: Vec<&str> = causes.iter().map(|candidate| candidate.rule.id.as_str()).collect();
    let touches = causes.iter().flat_map(|candidate| &candidate.touches);
    let path = touches.rev().max_by_key(|touch| touch.writes).map(|touch| &touch.path);
    render::notices::hold(&ids, path)
}
