//! The three steps of a hook call: observe, enforce, deliver.

use super::enforce::enforce;
use super::heard::Heard;
use super::home;
use super::memory::Memory;
use super::observe::{Observed, Observer};
use crate::delivery::{self, Checkout, Decision, Fact, Inputs, Kind, Reply, Session};
use crate::effects::Touch;
use crate::hosts::Place;

/// The files that tell one session from another in `receipts`.
const FIRST_FILES: usize = 5;

/// Returns the decision, and how many sessions the user keeps.
pub fn take(heard: &Heard<'_>, mut memory: Memory) -> (Decision, usize) {
    let heard = &*heard.in_the_light_of(&memory.session, &memory.context, memory.remembers());
    let event = &heard.event;
    let (project, arrival) = home::find(heard, &memory);
    let mut facts = memory.session.facts_of(event, &memory.name, memory.context.is_fresh);
    if let Some(arrival) = arrival {
        memory.session.apply(arrival.clone());
        facts.insert(0, arrival);
    }
    let mut later = memory.session.clone();
    facts.iter().for_each(|fact| later.apply(fact.clone()));
    let run = heard.run.filter(|run| run.root == project.root);
    let native = heard.host.native(Place { project: &project, user: heard.user, since: memory.session.started_at });

    // 1. Observe.
    let observer = Observer { heard, memory: &memory, home: &project, native: &*native, run, typed: &later.typed };
    let (observed, ran) = observer.observe();
    facts.extend(facts_for_receipts(&later, &observed[0]));

    // 2. Enforce.
    let ruling = enforce(&observer, &observed, ran);
    facts.extend(ruling.steps.into_iter().map(Fact::Progress));

    // 3. Deliver.
    let checkouts: Vec<Checkout<'_>> = observed.iter().map(Observed::checkout).collect();
    let inputs = Inputs {
        host: heard.host.name(),
        habits: heard.host.about.habits,
        native: &*native,
        home: &checkouts[0],
        others: &checkouts[1..],
        event,
        findings: &ruling.findings,
        session: &memory.session,
        context_name: &memory.name,
        parent: memory.parent.as_ref(),
        given: if memory.was_launched { run.and_then(|run| run.given.as_ref()) } else { None },
        in_view: run.map_or(&[], |run| &run.in_view),
        off: &observer.parts_off(&observed[0]),
        wordings: &|digest| memory.texts.as_ref()?.get(digest),
        remembers: memory.remembers(),
    };
    let mut decision = delivery::decide(inputs, memory.context.clone());
    decision.facts.splice(..0, facts);

    let goes_ahead = matches!(event.kind, Kind::Before(_)) && !matches!(decision.reply, Reply::Deny { .. });
    if goes_ahead {
        look_before(&observer, &observed);
    }
    let keep_sessions = observed[0].stack.settings.keep_sessions;
    // The process is about to end, so freeing each rule would be wasted time.
    std::mem::forget(observed);
    (decision, keep_sessions)
}

fn look_before(observer: &Observer<'_>, checkouts: &[Observed]) {
    for observed in checkouts {
        if let Some(lookout) = observer.lookout(&observed.stack.project, &observed.switches) {
            lookout.look_before(&observer.judge(observed), &observed.effects);
        }
    }
}

/// What helps a person to find this session later, and to see why a rule did not arrive.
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
