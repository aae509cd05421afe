//! Describes Copilot CLI's events, both in its own format and in its imitation of Claude Code's.

use serde_json::{Value, json};

use super::about::ABOUT;
use super::tools::TOOLS;
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Guest, Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::{logs, reply};

/// In Copilot CLI 1.0, a text of this size arrives whole.
const WIDE: Channel = Channel::new(Size::Utf16(400_000));
/// After a call, the combined output of all hooks is truncated to 10,240 characters.
const NARROW: Channel = Channel::new(Size::Utf16(10_000));

/// Matches MCP tools, which are named `SERVER-TOOL`, and the two tools that fetch the result of a background command.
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

/// Checks whether a payload is Copilot CLI's. All of its payloads have a timestamp, but Claude Code may add one some
/// day. So the payload must also lack what only Claude Code sends: its own transcript, its values of `source`, and its
/// key `file_path`.
fn recognises(payload: &Value) -> bool {
    let transcript = text_of(&payload["transcript_path"]);
    let is_claude_codes = (!transcript.is_empty() && !transcript.ends_with(LOG))
        || ["startup", "clear", "compact", "fork"].contains(&text_of(&payload["source"]))
        || (payload["tool_input"]["file_path"].is_string() && !text_of(&payload["tool_name"]).contains('-'));
    // Copilot CLI never spells the event's key this way, but other programs that run Claude Code's entries do.
    let is_a_strangers = payload.get("hookEventName").is_some();
    payload.get("timestamp").is_some() && !is_claude_codes && !is_a_strangers
}

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    let is_subagents_end = payload.name().eq_ignore_ascii_case("subagentStop");
    match &event.kind {
        // This also fires inside a subagent, where the reply is ignored. `subagentStop` follows.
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

/// Returns the payload's timestamp in milliseconds. The two payload formats write it differently. All entries of one
/// start share a timestamp, and so do all calls of one answer.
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

/// Splits a command's result into its output and the trailing status, such as
/// `<shellId: 1 completed with exit code 3>`.
fn output_and_status<'a>(payload: &Payload<'a>) -> (&'a str, &'a str) {
    let result = payload.json["toolResult"]["textResultForLlm"].as_str();
    let result = result.unwrap_or_else(|| text_of(&payload.json["tool_result"]["text_result_for_llm"]));
    result.trim_end().rsplit_once('<').unwrap_or((result, ""))
}

fn shell_in(status: &str) -> Option<String> {
    let (_, rest) = status.split_once("shellId: ")?;
    Some(rest.split([' ', '>', ',']).next()?.trim_end_matches('.').to_owned())
}

/// Formats a reply. A notice for the user is a separate JSON object, printed before the reply.
fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    // This is the only Claude Code event whose reply Copilot CLI reads in Claude Code's format.
    let object = if payload.name() == "PreToolUse" { reply::shaped(payload, reply) } else { reply::flat(reply) };
    let progress = notice.map(|notice| json!({ "type": "progress", "message": notice }).to_string());
    match (progress, reply::printed(&object)) {
        (Some(progress), Some(printed)) => Some(format!("{progress}\n{printed}")),
        (progress, printed) => progress.or(printed),
    }
}
