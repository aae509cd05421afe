//! Describes VS Code's events. It uses Claude Code's names for them, whichever host's entry it runs.

use serde_json::json;

use super::tools::{self, TOOLS};
use crate::delivery::{Agent, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;

/// No limit is documented. Copilot's entries have only one start hook, which has to carry the whole start text.
const START: Channel = Channel::new(Size::Utf16(80_000));
/// VS Code moves a part of a tool's result to a file if it exceeds 8,192 units, including the tag around our text.
const RESULT: Channel = Channel::new(Size::Utf16(8_000));

/// The documentation does not say that a prompt's hook can add context. The aliases are the names on our command line
/// in Copilot's entries, which we need for a version that sends no `hook_event_name`.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start).says(START).notifies(),
        Hook::new("SubagentStart", Meaning::SubagentStart).says(START),
        Hook::new("UserPromptSubmit", Meaning::Prompt).alias("userPromptSubmitted").notifies(),
        Hook::new("PreToolUse", Meaning::Before).says(RESULT).denies(RESULT).asks().notifies(),
        Hook::new("PostToolUse", Meaning::After).says(RESULT).notifies(),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("SubagentStop", Meaning::SubagentStop),
        Hook::new("Stop", Meaning::TurnEnd).alias("agentStop").denies(RESULT).notifies(),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    if let EventKind::Before(call) | EventKind::After(call) = &mut event.kind
        && let Some(patch) = tools::as_patch(payload.tool(), &payload.json["tool_input"])
    {
        *call = Call::Patch(patch);
    }
    match &event.kind {
        // All the entries of one event get the same timestamp.
        EventKind::Start(_) | EventKind::TurnEnd => event.id = payload.text(&["timestamp"]).map(str::to_owned),
        // This hook runs only after a successful call, but a command with a non-zero status counts as one.
        EventKind::After(Call::Shell { .. }) => event.outcome = outcome(text_of(&payload.json["tool_response"])),
        EventKind::After(_) => event.outcome.exit = Exit::Succeeded,
        _ => {}
    }
    // Only a subagent's start and stop events say which agent they belong to.
    if event.agent == Agent::Main
        && matches!(event.kind, EventKind::Before(_) | EventKind::After(_) | EventKind::Compacting)
    {
        event.agent = Agent::Untold;
    }
    Some(event)
}

/// Reads a command's outcome from its output. The host appends a line if the command failed, and a note if it took too
/// long.
fn outcome(result: &str) -> Outcome {
    let last_line = result.trim_end().lines().last().unwrap_or_default();
    let exit = if result.contains("was moved to background terminal") {
        Exit::Running
    } else {
        exit_after(last_line, "Command exited with code ").unwrap_or(Exit::Untold)
    };
    Outcome { exit, output: result.to_owned(), ..Outcome::default() }
}

/// Formats a reply. VS Code reads only `hookSpecificOutput`, even at a turn's end, and drops a reply that spells the
/// event's name differently.
fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    let mut object = json!({});
    if *reply != Reply::Silent {
        object["hookSpecificOutput"] = reply::flat(reply);
        object["hookSpecificOutput"]["hookEventName"] = PROTOCOL.hook(payload)?.name.into();
    }
    reply::with_notice(object, "systemMessage", notice)
}
