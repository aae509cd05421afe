//! This module opens or reopens a context, and records what it contains at that point.

pub mod copies;
pub mod reset;
pub mod start_files;

use std::collections::HashMap;

use self::reset::{Survivors, cause_to_open};
use super::catalogue;
use super::decider::Decider;
use super::host::event::{Agent, EventKind};
use super::moment::{Cause, Moment};
use super::state::context::Context;
use super::state::entry::Entry;
use super::state::given::Reach;
use super::state::record::Record;
use crate::rules::Key;

pub fn open_if_due(decider: &mut Decider<'_>) {
    let event = decider.inputs.event;
    if let Some(cause) = cause_to_open(decider.context(), event) {
        open(decider, cause);
    } else if decider.context().is_fresh && !matches!(event.kind, EventKind::Start(_)) {
        decider.record(Record::Worked);
    }
}

fn open(decider: &mut Decider<'_>, cause: Cause) {
    let inputs = decider.inputs;
    let event = inputs.event;
    let agent = match &event.agent {
        Agent::Sub { kind: Some(kind), .. } => Some(kind.clone()),
        _ => decider.context().agent.clone(),
    };
    let inherits = match event.kind {
        EventKind::SubagentStart { inherits } => inherits || inputs.session.next_inherits(),
        _ => false,
    };
    let moment = match cause {
        Cause::Compaction => Moment::Compaction,
        _ if inputs.is_subagent() => Moment::Subagent,
        _ => Moment::Start,
    };
    let before = match inputs.parent {
        Some(parent) if inherits && parent.is_open => parent.clone(),
        _ => decider.context().clone(),
    };

    let mut start_files =
        if inherits { before.start_files.clone() } else { start_files::after(decider, cause, agent.as_deref()) };
    for entry in &mut start_files {
        entry.moment = moment;
    }

    let survivors = Survivors::of(cause, inherits, inputs.capabilities);
    let mut kept = surviving(&before, survivors, &start_files);
    let mut notes = if survivors == Survivors::All { before.notes[..before.told].to_vec() } else { Vec::new() };
    if let Some(given) = inputs.given
        && is_reached(decider, given.reach, cause, agent.as_deref())
    {
        notes.extend_from_slice(&given.notes);
        // With `Reach::StartFiles`, the given entries are already among the start files.
        if given.reach != Reach::StartFiles {
            kept = [given.entries.clone(), kept].concat();
        }
    }

    decider.record(Record::Opened {
        cause,
        moment,
        agent,
        start_files,
        kept,
        notes,
        summary: event.summary.or(before.summary),
        rewinds: event.rewinds.unwrap_or(before.rewinds),
        is_fresh: matches!(event.kind, EventKind::Start(_)),
    });
    catalogue::note_at_start(decider);
}

fn surviving(before: &Context, survivors: Survivors, start_files: &[Entry]) -> Vec<Entry> {
    fn by_key(files: &[Entry]) -> HashMap<&Key, &Entry> {
        files.iter().map(|file| (&file.key, file)).collect()
    }
    let then = by_key(&before.start_files);
    let now = by_key(start_files);
    let survives =
        |entry: &&Entry| survivors.include(entry, then.get(&entry.key).copied(), now.get(&entry.key).copied());
    before.entries.values().filter(survives).cloned().collect()
}

/// Checks whether the text that was passed at launch is in this context.
fn is_reached(decider: &Decider<'_>, reach: Reach, cause: Cause, agent: Option<&str>) -> bool {
    let is_main = !decider.inputs.is_subagent();
    match reach {
        Reach::StartFiles => start_files::reach(decider, agent),
        Reach::MainAgent => is_main,
        Reach::FirstPrompt => is_main && cause != Cause::Compaction,
    }
}
