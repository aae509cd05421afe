//! Describes what Grok does with the entries and the replies that were meant for Claude Code.

use super::tools::{self, TOOLS};
use crate::delivery::{Channel, Event, EventKind, Exit, Outcome, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;

/// Grok 1.0 truncates added context, and the reason for continuing a turn, after this many characters.
const CONTEXT: Channel = Channel::new(Size::Utf16(10_000));
/// Grok 1.0 truncates a denial's reason after this many characters. That leaves no room for a rule next to a hold's own
/// message, so no call is held.
const DENIAL: Channel = Channel::new(Size::Utf16(256));

/// Grok drops a hook's text at a start or with a prompt. Text sent before a call arrives after that call's result.
///
/// A start has no row, because Grok does not wait for those entries, and a late one would make us forget what we have
/// sent.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("UserPromptSubmit", Meaning::Prompt),
        Hook::new("PreToolUse", Meaning::Before).says(CONTEXT).denies(DENIAL),
        Hook::new("PostToolUse", Meaning::After).says(CONTEXT),
        Hook::new("PostToolUseFailure", Meaning::Failure),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("Stop", Meaning::TurnEnd).denies(CONTEXT),
        Hook::new("SubagentStop", Meaning::TurnEnd).denies(CONTEXT),
    ],
    tools: TOOLS,
    complete,
    print: reply::print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    if let EventKind::Before(call) | EventKind::After(call) = &mut event.kind
        && let Some(read) = tools::call(payload.tool(), &payload.json["tool_input"])
    {
        *call = read;
    }
    match &event.kind {
        // Grok sends one more `Stop` as it exits, when no answer can follow.
        EventKind::TurnEnd if payload.text(&["reason"]).is_some_and(|reason| reason != "end_turn") => return None,
        EventKind::After(call) if event.outcome.exit != Exit::Failed => event.outcome = outcome(payload, call),
        _ => {}
    }
    Some(event)
}

fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    let Call::Shell { in_background, .. } = call else {
        return Outcome { exit: Exit::Succeeded, ..Outcome::default() };
    };
    let result = &payload.json["tool_response"];
    let exit = match result["exit_code"].as_i64() {
        _ if *in_background || payload.json["isBackgrounded"] == true => Exit::Running,
        Some(status) => Exit::of_status(status),
        None => Exit::Untold,
    };
    // The first line says `exit: 3`.
    let (_, output) = text_of(&result["output_for_prompt"]).split_once('\n').unwrap_or_default();
    Outcome { exit, output: output.to_owned(), ..Outcome::default() }
}
