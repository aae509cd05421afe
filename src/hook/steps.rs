//! This module runs the three steps of a hook call: observe, enforce and deliver.

use super::enforce::Enforcer;
use super::memory::Memory;
use super::observe::{Observed, Observer};
use super::request::HookRequest;
use super::{home, library_use};
use crate::checks::protection::KeptRule;
use crate::checks::{Approval, Engine, Finding, Response, producers};
use crate::delivery::{self, Checkout, Decision, EventKind, Fact, Inputs, Reply, Session, Switch};
use crate::effects::{Call, Touch};
use crate::hosts::Place;
use crate::ledger::calls::{Before, CallNote, Calls};
use crate::rules::Rule;

/// We record this many of a session's first files, which help to tell sessions apart in `receipts`.
const FIRST_FILES: usize = 5;

pub struct Taken {
    pub decision: Decision,
    /// This is how many sessions the user keeps.
    pub keep_sessions: usize,
    /// These notes say that a person was asked about the call. They are to be saved once the host has our question.
    pub asked: Vec<(Calls, CallNote)>,
}

pub fn take(request: &HookRequest<'_>, mut memory: Memory) -> Taken {
    let request = &*request.in_the_light_of(&memory.session, &memory.context, memory.remembers());
    let event = &request.event;
    let (project, arrival) = home::find(request, &memory);
    let mut facts = memory.session.facts_of(event, &memory.name, memory.context.is_fresh);
    if let Some(arrival) = arrival {
        memory.session.apply(arrival.clone());
        facts.insert(0, arrival);
    }
    let mut later = memory.session.clone();
    facts.iter().for_each(|fact| later.apply(fact.clone()));
    let run = request.run.filter(|run| run.root == project.root);
    let native = request.host.native(Place { since: memory.session.started_at, ..Place::new(&project, request.user) });

    // 1. Observe.
    let observer = Observer { request, memory: &memory, home: &project, native: &*native, run, typed: &later.typed };
    let observed = observer.observe();
    facts.extend(facts_for_receipts(&later, &observed[0]));

    // 2. Enforce.
    let engines: Vec<Engine<'_>> = observed.iter().map(|observed| observer.engine(observed)).collect();
    let enforcers: Vec<Enforcer<'_, '_>> = observed
        .iter()
        .zip(&engines)
        .map(|(observed, engine)| Enforcer { observer: &observer, observed, engine })
        .collect();
    let mut remembered = later.checks.clone();
    let findings: Vec<Finding<'_>> = enforcers.iter().flat_map(|enforcer| enforcer.findings(&mut remembered)).collect();
    facts.extend(remembered.into_new_steps().into_iter().map(Fact::Progress));

    // 3. Deliver.
    let checkouts: Vec<Checkout<'_>> = observed.iter().map(Observed::checkout).collect();
    let inputs = Inputs {
        host: request.host.name(),
        capabilities: request.host.about.capabilities,
        native: &*native,
        home: &checkouts[0],
        others: &checkouts[1..],
        event,
        findings: &findings,
        session: &memory.session,
        context_name: &memory.name,
        parent: memory.parent.as_ref(),
        given: if memory.was_launched { run.and_then(|run| run.given.as_ref()) } else { None },
        in_view: run.map_or(&[], |run| &run.in_view),
        off: &observed[0].switches.parts(),
        wordings: &|digest| memory.texts.as_ref()?.get(digest),
        remembers: memory.remembers(),
    };
    let mut decision = delivery::decide(inputs, memory.context.clone());
    facts.extend(library_use::facts(request, &memory.session, &observed, &decision.records));
    decision.facts.splice(..0, facts);

    let mut asked = Vec::new();
    if let EventKind::Before(call) = &event.kind {
        asked.extend(enforcers.iter().filter_map(|enforcer| track(call, &decision.reply, &findings, enforcer)));
    }
    let keep_sessions = observed[0].stack.settings.keep_sessions;
    drop(engines);
    // The process is about to end, so freeing each rule would be wasted time.
    std::mem::forget(observed);
    Taken { decision, keep_sessions, asked }
}

/// Starts tracking a call that goes ahead. If the user is asked about the call, returns its note with the approvals.
fn track(
    call: &Call,
    reply: &Reply,
    findings: &[Finding<'_>],
    enforcer: &Enforcer<'_, '_>,
) -> Option<(Calls, CallNote)> {
    let Enforcer { observer, observed, engine } = *enforcer;
    let tracker = observer.tracker(&observed.stack.project, &observed.switches)?;
    if matches!(reply, Reply::Deny { .. }) {
        tracker.note_a_refusal(&observed.running);
        return None;
    }
    // A subagent's calls are tracked one by one.
    let may_write = observed.effects.may_write && !matches!(call, Call::Spawn { .. });
    if !may_write || engine.is_empty() || !observed.is_on_for_some_rule(Switch::Checks) {
        return None;
    }
    let keep = if observed.is_on(Switch::Checks) { KeptRule::all_of } else { KeptRule::forced_of };
    let before = Before { rules: keep(&observed.stack), obstacles: enforcer.obstacles(), ..Before::default() };
    let mut note = tracker.begin(engine, &producers::call_of(call, &observed.effects), before, &observed.files_now);
    let asked = findings.iter().filter(|finding| finding.response == Response::Ask && finding.root == engine.root);
    note.call.approvals = asked.map(|finding| Approval::of(finding.rule.map(Rule::key), &finding.violation)).collect();
    if note.call.approvals.is_empty() { None } else { Some((Calls::new(&tracker.folder), note)) }
}

/// Returns the facts that help the user to find this session later, and to see why a rule did not arrive.
fn facts_for_receipts(session: &Session, home: &Observed) -> Vec<Fact> {
    let mut facts = Vec::new();
    let off = home.switches.names();
    if off != session.switched_off {
        facts.push(Fact::SwitchedOff(off));
    }
    let mut files = session.first_files.clone();
    // A wildcard can stand in for the files of a folder.
    let is_file = |touch: &&Touch| !touch.is_folder && touch.path.name() != "*";
    for touch in home.effects.touches.iter().filter(is_file) {
        if files.len() < FIRST_FILES && !files.contains(&touch.path) {
            files.push(touch.path.clone());
            facts.push(Fact::Touched(touch.path.clone()));
        }
    }
    facts
}
