//! This module works out which rules are pending. It takes the rules that apply, and subtracts what the host loads,
//! what the user withheld and what the context already has.
//!
//! It only records the pending text in the context. A channel sends it, now or at a later event.

mod borrow;
mod budget;
mod cut;
mod pending;
mod revise;

use std::borrow::Cow;

use self::pending::Claim;
use super::candidate::Candidate;
use super::decider::Decider;
use super::host::capabilities::OncePer;
use super::host::event::EventKind;
use super::moment::Moment;
use super::open::copies;
use super::state::entry::{By, Entry, sections_of};
use super::state::record::Record;
use super::state::session::{Fact, MAIN};
use super::state::typed;
use super::switch::Switch;
use super::{catalogue, send};
use crate::effects::{Tool, Touch};
use crate::rules::Layer;

/// The host will load this rule if the call runs.
pub struct HostLoad<'a> {
    candidate: &'a Candidate<'a>,
    touch: &'a Touch,
    /// This is the text of the rule itself, or of an exported copy.
    text: Cow<'a, str>,
    /// If the host loads the rule only once, the session remembers that under this name.
    spends: Option<String>,
}

/// Records the pending rules in the context, and returns what the host will load for this call.
pub fn record_pending_rules<'a>(decider: &mut Decider<'a>) -> Vec<HostLoad<'a>> {
    let inputs = decider.inputs;
    credit_the_person(decider);

    let mut claims = Vec::new();
    // Always-on text and edits wait for the request channel, where there is one.
    if !inputs.capabilities.has_request_channel || inputs.event.kind == EventKind::Request {
        let edited = revise::find_edits(decider);
        claims.extend(edited.into_iter().map(|candidate| Claim { candidate, touch: None }));
        claims.extend(always_on_claims(decider));
        catalogue::note_faults(decider);
    }

    let mut host_loads = Vec::new();
    for candidate in decider.candidates.iter().filter(|candidate| !candidate.is_always_on) {
        let touch = strongest_touch(decider, candidate);
        if touch.is_none() && !candidate.governs_the_command {
            continue;
        }
        let mut load = host_load(decider, candidate);
        if let Some(stale) = load.take_if(|load| load.text != candidate.rule.text) {
            // The current text is sent along with the stale copy, and says what no longer applies.
            if !decider.context().knows(&candidate.key) {
                let entry = decider.arrived(candidate, &stale.text, By::Host, Moment::Touch);
                decider.record(Record::Entered(Entry { is_copy: true, ..entry }));
                claims.push(Claim { candidate, touch });
                continue;
            }
        }
        if is_lacking(decider, candidate) && is_ours_to_send(decider, candidate, load.is_some()) {
            // The claim for a touch also covers an edit, so it replaces the edit's claim.
            if decider.context().knows(&candidate.key) {
                claims.retain(|claim| claim.candidate.key != candidate.key);
            }
            claims.push(Claim { candidate, touch });
        }
        host_loads.extend(load);
    }
    catalogue::note_nested(decider);

    claims.retain(|claim| !decider.is_withheld(claim.candidate.rule));
    if !claims.is_empty() {
        // What the host loads for a read arrives with our text. What it loads for a write comes too late.
        let in_time = host_loads.iter().filter(|load| !load.touch.writes);
        let coming: Vec<Entry> = in_time.map(|load| as_coming(decider, load.candidate)).collect();
        budget::grant(decider, &claims, &coming);
    }
    host_loads
}

fn as_coming(decider: &Decider<'_>, candidate: &Candidate<'_>) -> Entry {
    Entry { sections: sections_of(&candidate.rule.text), ..decider.entry(candidate, By::Host, Moment::Touch) }
}

/// Returns the touch that matters most for a rule. A write counts for more than a read.
fn strongest_touch<'a>(decider: &Decider<'a>, candidate: &Candidate<'a>) -> Option<&'a Touch> {
    // A formatter's call is not held. In a host where only a denial carries text, its rules would therefore hold the
    // next call, whatever that is.
    let skips_formatting = decider.inputs.capabilities.only_denial_speaks;
    let touches = candidate.touches.iter().copied().filter(|touch| !(touch.is_formatting && skips_formatting));
    touches.max_by_key(|touch| touch.writes_new_text())
}

/// Checks whether the context has no entry for a path rule, or one that did not fit the budget of an earlier touch.
fn is_lacking(decider: &Decider<'_>, candidate: &Candidate<'_>) -> bool {
    let context = decider.context();
    // The event after a call is the same touch as the one before it.
    let is_new_touch = !matches!(decider.inputs.event.kind, EventKind::After(_));
    match context.entries.get(&candidate.key) {
        Some(entry) => is_new_touch && !entry.over.is_empty(),
        None => !context.standing.contains_key(&candidate.key),
    }
}

fn always_on_claims<'a>(decider: &Decider<'a>) -> Vec<Claim<'a>> {
    let is_missing = |candidate: &&Candidate<'_>| candidate.is_always_on && !decider.context().knows(&candidate.key);
    let wanted = decider.candidates.iter().filter(|candidate| decider.inputs.wants_at_start(candidate.rule));
    wanted.filter(is_missing).map(|candidate| Claim { candidate, touch: None }).collect()
}

fn is_ours_to_send(decider: &Decider<'_>, candidate: &Candidate<'_>, host_loads_it: bool) -> bool {
    if candidate.comes_before_the_call() {
        // The host's copy comes after the write. Ours is sooner only if we may hold the call.
        return !host_loads_it || decider.inputs.is_on_for(Switch::Hold, candidate.rule);
    }
    !host_loads_it && decider.inputs.is_on_for(Switch::Touch, candidate.rule)
}

fn host_load<'a>(decider: &Decider<'a>, candidate: &'a Candidate<'a>) -> Option<HostLoad<'a>> {
    let inputs = decider.inputs;
    let key = &candidate.key;
    let may_repeat = decider.context().entries.get(key).is_some_and(|entry| entry.host_may_repeat);
    let spends = match inputs.capabilities.loads_on_touch {
        OncePer::Context if decider.context().knows(key) && !may_repeat => return None,
        OncePer::Context => None,
        OncePer::Agent => Some(format!("{} {key}", inputs.context_name)),
        OncePer::Session => Some(format!("{MAIN} {key}")),
    };
    if spends.as_ref().is_some_and(|name| inputs.session.spent.contains(name)) {
        return None;
    }
    let touches = &candidate.touches[..candidate.touches_at_home];
    let loaded_text = |touch: &Touch| {
        if inputs.native.on_touch(candidate.rule, touch) {
            return Some(Cow::from(&candidate.rule.text));
        }
        copies::on_touch(decider, candidate, touch).map(Cow::from)
    };
    let (touch, text) = touches.iter().find_map(|touch| Some((*touch, loaded_text(touch)?)))?;
    if decider.is_withheld(candidate.rule) {
        return None;
    }
    Some(HostLoad { candidate, touch, text, spends })
}

/// Records the rules typed in this prompt as present, because they are in the conversation already.
fn credit_the_person(decider: &mut Decider<'_>) {
    let EventKind::Prompt(prompt) = &decider.inputs.event.kind else { return };
    let typed = typed::rules_in(prompt);
    for candidate in decider.candidates {
        let rule = candidate.rule;
        if rule.origin.layer == Layer::Session && typed.contains(&rule.text) {
            let entry = decider.arrived(candidate, &rule.text, By::Person, Moment::Late);
            decider.record(Record::Entered(entry));
        }
    }
}

/// Records the rules that the host loads for a call that goes ahead. They are in the context once the call has run.
pub fn credit_the_host(decider: &mut Decider<'_>, loads: &[HostLoad<'_>]) {
    let has_run = matches!(decider.inputs.event.kind, EventKind::After(_));
    let mut keys = Vec::new();
    for load in loads {
        // Whether the host treats a command as a read depends on what the command prints.
        if load.touch.tool == Tool::ShellPrint && !has_run {
            continue;
        }
        decider.out.facts.extend(load.spends.clone().map(Fact::Spent));
        let candidate = load.candidate;
        let known = decider.context().entries.get(&candidate.key);
        if let Some(entry) = known
            && entry.pending.is_empty()
            && entry.over.is_empty()
        {
            if entry.by == By::Inforce {
                decider.record(Record::Repeated(candidate.key.clone()));
            }
            continue;
        }
        // The host loads the whole rule, so none of it is pending any more.
        let entry = decider.arrived(candidate, &candidate.rule.text, By::Host, Moment::Touch);
        decider.record(Record::Entered(Entry { path: Some(load.touch.path.clone()), ..entry }));
        keys.push(candidate.key.clone());
    }
    send::mark_unseen(decider, keys);
}
