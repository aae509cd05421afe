//! Describes Qwen Code's events, and the channels that each one has.

use super::tools::TOOLS;
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::{logs, reply};

/// In 0.24 every context channel escapes `<` and `>`. A denial does not.
const PROMPT: Channel = Channel::escaping(Size::Utf16(300_000));
/// This channel shares its limit with the tool's own result. The smallest such limit is about 50,500.
const RESULT: Channel = Channel::escaping(Size::Utf16(45_000));
const DENIAL: Channel = Channel::new(Size::Utf16(200_000));

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start).says(PROMPT),
        // The built-in agents drop any text that this event adds.
        Hook::new("SubagentStart", Meaning::SubagentStart),
        Hook::new("UserPromptSubmit", Meaning::Prompt).says(PROMPT),
        Hook::new("PreToolUse", Meaning::Before).denies(DENIAL).asks(),
        // A read's rules come with its result, so these two hooks run for every tool.
        Hook::new("PostToolUse", Meaning::After).says(RESULT),
        Hook::new("PostToolUseFailure", Meaning::Failure).says(RESULT),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("Stop", Meaning::TurnEnd).denies(DENIAL).notifies(),
        Hook::new("SubagentStop", Meaning::TurnEnd).denies(DENIAL),
    ],
    tools: TOOLS,
    complete,
    print: reply::print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    let is_main = event.agent == Agent::Main;
    match &event.kind {
        EventKind::Start(_) => event.follows_last = payload.text(&["source"]) == Some("clear"),
        // The host has one slot for the start text, and each reply replaces it. So we reset the main agent's context at
        // the SessionStart that follows, and not here.
        EventKind::Compacting if is_main => event.kind = EventKind::Answered,
        EventKind::Prompt(_) => match payload.text(&["submitted_prompt"]) {
            Some(typed) => {
                event.kind = EventKind::Prompt(typed.to_owned());
                event.rewinds = payload.transcript().and_then(|log| logs::count(log, r#""subtype":"rewind""#));
            }
            // This event also fires after each round of tool results, and when we prolong a turn. Both mark the end of
            // an answer.
            None => event.kind = EventKind::Answered,
        },
        EventKind::After(call) => event.outcome = outcome(payload, call, event.outcome.exit),
        _ => {}
    }
    if is_main {
        event.answer = Answer::Signalled;
    }
    Some(event)
}

/// Reads the outcome of a call. `exit` is the status that the event's name implies, but the host counts some non-zero
/// statuses as a success, such as `grep`'s 1.
fn outcome(payload: &Payload<'_>, call: &Call, exit: Exit) -> Outcome {
    let mut outcome = Outcome { exit: if exit == Exit::Failed { exit } else { Exit::Succeeded }, ..Outcome::default() };
    let Call::Shell { in_background, .. } = call else { return outcome };
    let report = payload.text(&["error"]).unwrap_or_else(|| text_of(&payload.json["tool_response"]["llmContent"]));
    if let Some((_, rest)) = report.split_once("\nOutput: ")
        && let Some((output, _)) = rest.rsplit_once("\nError: ")
    {
        output.clone_into(&mut outcome.output);
    }
    let status = report.lines().rfind(|line| line.starts_with("Exit Code: "));
    outcome.exit = match status.and_then(|line| exit_after(line, "Exit Code: ")) {
        _ if *in_background && exit != Exit::Failed => Exit::Running,
        Some(Exit::Succeeded) if exit == Exit::Failed => Exit::Failed,
        Some(exit) => exit,
        // A command that timed out or was cancelled has no status.
        None if report.starts_with("Command timed out") || report.starts_with("Command was") => Exit::Interrupted,
        None if status.is_some() || exit == Exit::Failed => Exit::Failed,
        None if report.to_lowercase().contains("background") => Exit::Running,
        None => Exit::Untold,
    };
    outcome
}
