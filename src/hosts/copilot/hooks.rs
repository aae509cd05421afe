//! Copilot CLI's events, in its own shape and in its imitation of Claude Code's.

use serde_json::{Value, json};

use super::about::ABOUT;
use super::tools::TOOLS;
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Guest, Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::{logs, reply};

/// This much arrives whole in 1.0.
const WIDE: Channel = Channel::new(Size::Utf16(400_000));
/// After a call, all hooks together are cut at 10,240 characters.
const NARROW: Channel = Channel::new(Size::Utf16(10_000));

/// An MCP tool is named `SERVER-TOOL`. The others bring the result of a command that went to the background.
const OTHER_TOOLS: &str = "read_bash|read_powershell|.*-.*";
const LOG: &str = "events.jsonl";

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("sessionStart", Meaning::Start).says(WIDE).notifies(),
        Hook::new("subagentStart", Meaning::SubagentStart).says(WIDE),
        Hook::new("userPromptSubmitted", Meaning::Prompt).alias("UserPromptSubmit").says(WIDE).notifies(),
        Hook::new("preToolUse", Meaning::Before).says(WIDE).denies(WIDE).asks().notifies(),
        Hook::new("postToolUse", Meaning::After).says(NARROW).notifies().only_writers_and(OTHER_TOOLS),
        Hook::new("postToolUseFailure", Meaning::Failure).says(NARROW).notifies().only_writers_and(OTHER_TOOLS),
        Hook::new("preCompact", Meaning::Compacting),
        Hook::new("agentStop", Meaning::TurnEnd).alias("Stop").denies(NARROW).notifies(),
        Hook::new("subagentStop", Meaning::TurnEnd).denies(NARROW).notifies(),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: Some(Guest { of: "claude", recognises }),
};

/// Every payload of Copilot CLI's has a time. Claude Code may come to send one too, so a payload
/// must also lack what only that host has: its own transcript, its names for a start, its key for a path.
fn recognises(payload: &Value) -> bool {
    let transcript = text_of(&payload["transcript_path"]);
    let is_claude_codes = (!transcript.is_empty() && !transcript.ends_with(LOG))
        || ["startup", "clear", "compact", "fork"].contains(&text_of(&payload["source"]))
        || (payload["tool_input"]["file_path"].is_string() && !text_of(&payload["tool_name"]).contains('-'));
    // It never spells the event's key this way, as other programs that borrow the entries do.
    let is_a_strangers = payload.get("hookEventName").is_some();
    payload.get("timestamp").is_some() && !is_claude_codes && !is_a_strangers
}

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    let is_subagents_end = payload.name().eq_ignore_ascii_case("subagentStop");
    match &event.kind {
        // This also fires inside a subagent, where nothing heeds it. `subagentStop` follows.
        EventKind::TurnEnd if event.agent != Agent::Main && !is_subagents_end => return None,
        EventKind::Start(_) | EventKind::TurnEnd => event.id = millis(payload),
        EventKind::Before(_) => event.answer = millis(payload).map_or(Answer::Unmarked, Answer::Stamped),
        EventKind::After(_) if matches!(payload.tool(), "read_bash" | "read_powershell") => {
            let (_, status) = output_and_status(payload);
            event.finished_tasks.extend(shell_in(status).zip(exit_after(status, "exit code ")));
        }
        EventKind::After(call) if event.outcome.exit != Exit::Failed => event.outcome = outcome(payload, call),
        _ => {}
    }
    // Inside a subagent, the session's id is the subagent's own.
    if let Some(parent) = payload.text(&["parentAgentId", "parent_agent_id"]) {
        parent.clone_into(&mut event.session);
    }
    if event.agent == Agent::Main
        && let Some(home) = (ABOUT.home)(payload.user)
    {
        event.log_size = logs::size(&home.join("session-state").join(&event.session).join(LOG));
    }
    Some(event)
}

/// The entries of one start share their timestamp, and so do the calls of one answer. The two
/// shapes write it differently.
fn millis(payload: &Payload<'_>) -> Option<String> {
    let written = || Some(payload.text(&["timestamp"])?.parse::<jiff::Timestamp>().ok()?.as_millisecond());
    payload.json["timestamp"].as_i64().or_else(written).map(|millis| millis.to_string())
}

fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    if !matches!(call, Call::Shell { .. }) {
        return Outcome { exit: Exit::Succeeded, ..Outcome::default() };
    }
    let (output, status) = output_and_status(payload);
    let mut outcome = Outcome { output: output.to_owned(), ..Outcome::default() };
    if let Some(exit) = exit_after(status, "exit code ") {
        outcome.exit = exit;
    } else if status.contains("background") || status.contains("still running") {
        outcome.exit = Exit::Running;
        outcome.task = shell_in(status);
    }
    outcome
}

/// A command's result ends in a status such as `<shellId: 1 completed with exit code 3>`.
fn output_and_status<'a>(payload: &Payload<'a>) -> (&'a str, &'a str) {
    let result = payload.json["toolResult"]["textResultForLlm"].as_str();
    let result = result.unwrap_or_else(|| text_of(&payload.json["tool_result"]["text_result_for_llm"]));
    result.trim_end().rsplit_once('<').unwrap_or((result, ""))
}

fn shell_in(status: &str) -> Option<String> {
    let (_, rest) = status.split_once("shellId: ")?;
    Some(rest.split([' ', '>', ',']).next()?.trim_end_matches('.').to_owned())
}

/// A line for the person is an object of its own, before the reply.
fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    // Of Claude Code's events, this one alone is read in that host's shape.
    let object = if payload.name() == "PreToolUse" { reply::shaped(payload, reply) } else { reply::flat(reply) };
    let progress = notice.map(|notice| json!({ "type": "progress", "message": notice }).to_string());
    match (progress, reply::printed(&object)) {
        (Some(progress), Some(printed)) => Some(format!("{progress}\n{printed}")),
        (progress, printed) => progress.or(printed),
    }
}
