//! Detects changes that are made through a shell that the host keeps open between calls.
//!
//! Codex lets the model type into such a shell, and fires no hook for that. So while one may be open, we also compare
//! the files between one call's end and the next one's start. The user may edit files in that time too, so what we find
//! is reported but does not prolong the turn.

use super::tracker::{EndedCall, FilesNow, Tracker};
use crate::checks::producers::{self, Observed};
use crate::checks::{Call, Ended, Engine};
use crate::delivery::EventKind;
use crate::effects::snapshot::GitState;
use crate::ledger::calls::CallNote;

/// Returns the changes made since the last call ended. `running` lists the session's calls that have not ended.
pub fn changes_between_calls(
    tracker: &Tracker<'_>,
    running: &mut [CallNote],
    engine: &Engine<'_>,
    now: &FilesNow,
) -> Option<EndedCall> {
    let name = tracker.call_name();
    let mut shells: Vec<&mut CallNote> =
        running.iter_mut().filter(|note| note.name != name && tracker.may_be_an_open_shell(note)).collect();
    let commands = shells.iter().flat_map(|note| note.call.commands.clone()).collect();
    let oldest = shells.first_mut()?;
    let between = format!("{} between calls", oldest.name);

    let mut diff = None;
    if matches!(tracker.request.event.kind, EventKind::Before(_) | EventKind::TurnEnd) {
        if oldest.git_after_last_call.is_none() {
            tracker.snapshots.copy(&oldest.name, &between);
        }
        let git = oldest.git_after_last_call.as_ref().unwrap_or(&oldest.before.git);
        diff = tracker.diff_since(&between, git, engine, now).ok();
    }
    tracker.snapshots.keep(&between, tracker.files(engine, now).ok()?).ok()?;
    oldest.git_after_last_call = Some(GitState::read(tracker.root));
    tracker.calls.save(oldest).ok()?;

    let diff = diff.filter(|diff| !diff.changes.is_empty())?;
    // Only the generators among the shells' commands matter here. No command has finished, so none may count as a
    // completed run.
    let mut call = Call { commands, ..Call::default() };
    call.commands.retain(|command| engine.checks().any(|(_, check)| check.is_generator(command)));
    let observed =
        Observed { call, ended: Ended::default(), diff: Some(diff), others: Vec::new(), may_be_a_persons: true };
    Some(EndedCall { activity: producers::observed(engine, observed), before: None, unchecked: None })
}
