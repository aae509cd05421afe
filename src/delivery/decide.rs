//! This module decides how to reply to one event.

use super::candidate::Candidate;
use super::decider::{Decider, Decision};
use super::host::event::{EventKind, Reply};
use super::inputs::Inputs;
use super::reply::stop::{self, Verdict};
use super::reply::{findings, hold, repeat, standing, turn_end, warn};
use super::state::context::Context;
use super::state::record::Record;
use super::switch::Switch;
use super::{open, select, send};
use crate::checks::Response;

pub fn decide(inputs: Inputs<'_>, context: Context) -> Decision {
    let event = inputs.event;
    if event.kind == EventKind::SubagentStop {
        return Decision { context, ..Decision::default() };
    }
    let candidates = Candidate::all(&inputs);
    let mut decider = Decider::new(inputs, &candidates, context);

    open::open_if_due(&mut decider);
    if event.rewinds.is_some()
        && let Some(prompt) = &event.prompt_id
    {
        decider.record(Record::Checked(prompt.clone()));
    }
    hold::notice_answer(&mut decider);
    if inputs.is_on_for_some_rule(Switch::All) {
        decider.out.reply = reply(&mut decider);
    }
    if !decider.out.records.is_empty()
        && let Some(size) = event.log_size
    {
        decider.record(Record::Logged(size));
    }
    decider.out
}

fn reply(decider: &mut Decider<'_>) -> Reply {
    let event = decider.inputs.event;
    findings::record_alerts(decider);
    warn::record_observed(decider);
    stop::record_approval(decider);
    match event.kind {
        EventKind::Request => return standing::reply(decider),
        EventKind::TurnEnd => return turn_end::reply(decider),
        _ => {}
    }

    if repeat::was_stopped_by_another_entry(decider) {
        return Reply::Silent;
    }
    let verdict = Verdict::of(decider.inputs.findings);
    if let Some(verdict) = &verdict
        && verdict.response == Response::Refuse
    {
        return Reply::Deny { reason: stop::refuse(decider, verdict), rules: String::new() };
    }
    // If the hook is registered twice, the second entry sees the call that the first has held. Hosts show only one
    // denial, and that must be the one with the rules.
    if hold::was_just_held(decider) {
        return Reply::Silent;
    }

    let host_loads = select::record_pending_rules(decider);
    if let Some(channel) = event.deny
        && hold::is_needed(decider, channel, verdict.as_ref())
    {
        return hold::hold(decider, channel);
    }
    select::credit_the_host(decider, &host_loads);
    warn::record_predicted(decider);

    let rules = match event.say {
        Some(channel) => send::deliver(decider, channel),
        None => String::new(),
    };
    match verdict {
        Some(verdict) => Reply::Ask { reason: stop::ask(decider, &verdict), rules },
        None if rules.is_empty() => Reply::Silent,
        None => Reply::Say(rules),
    }
}
