//! Describes Gemini CLI's events. All text for the model goes through BeforeModel.
//!
//! The other channels escape `<` and `>`, are dropped with old tool results, or can lose the user's prompt. A rewritten
//! request has none of these problems. It also reaches subagents and a compacted or rewound conversation, for which
//! there are no events.

use serde_json::{Value, json};

use super::paths;
use super::tools::{COMPLETION, DELEGATION, TOOLS};
use crate::base::Digest;
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size, render};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;

const REQUEST: Channel = Channel::new(Size::Utf16(1_000_000));
/// A hold carries only its reason, and the next request carries the rules.
const DENIAL: Channel = Channel::new(Size::Utf16(0));
const GO_ON: Channel = Channel::new(Size::Utf16(100_000));

/// No hook asks for approval. With `-p`, an `ask` ends the run and tells the model nothing, and a hook cannot tell
/// which mode it is in.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("BeforeAgent", Meaning::Prompt).notifies(),
        Hook::new("BeforeModel", Meaning::Request).says(REQUEST).notifies(),
        Hook::new("BeforeTool", Meaning::Before).denies(DENIAL).notifies(),
        Hook::new("AfterTool", Meaning::After).notifies().only_writers_and("invoke_agent|mcp_|discovered_tool_"),
        Hook::new("AfterAgent", Meaning::TurnEnd).denies(GO_ON).notifies(),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    // The events before and after a prompt belong to the main agent. No other event says which agent it belongs to.
    if !matches!(event.kind, EventKind::Prompt(_) | EventKind::TurnEnd) {
        event.agent = Agent::Untold;
        event.answer = Answer::Signalled;
    }
    match &mut event.kind {
        EventKind::Prompt(prompt) => {
            if let Some((_, typed)) = prompt.rsplit_once("</hook_context>") {
                *prompt = typed.to_owned();
            }
        }
        EventKind::Request => read_first_message(first_message(payload)?, &mut event),
        EventKind::Before(_) if payload.tool() == DELEGATION => {
            event.kind = EventKind::SubagentStart { inherits: false };
            event.deny = None;
        }
        EventKind::Before(_) if payload.tool() == COMPLETION => {
            event.kind = EventKind::TurnEnd;
            event.deny = Some(GO_ON);
            event.id = payload.text(&["timestamp"]).map(str::to_owned);
        }
        EventKind::After(_) if payload.tool() == DELEGATION => event.kind = EventKind::SubagentStop,
        EventKind::Before(call) => paths::correct(call, &event.cwd),
        EventKind::After(call) => {
            paths::correct(call, &event.cwd);
            event.outcome = outcome(&payload.json["tool_response"], call);
        }
        _ => {}
    }
    Some(event)
}

fn first_message<'a>(payload: &Payload<'a>) -> Option<&'a str> {
    payload.json["llm_request"]["messages"][0]["content"].as_str()
}

/// Reads a request's first message. It shows which agent sent the request, the start files that the host has read, and
/// a compaction's summary.
fn read_first_message(first: &str, event: &mut Event) {
    if first.starts_with("<session_context>") {
        event.agent = Agent::Main;
    }
    // A second registration may have added our text already.
    event.opening = first.split(render::MARK).next().map(str::to_owned);
    if let Some((_, rest)) = first.split_once("<state_snapshot>")
        && let Some((summary, _)) = rest.split_once("</state_snapshot>")
    {
        event.summary = Some(Digest::of(summary));
    }
}

fn outcome(response: &Value, call: &Call) -> Outcome {
    let mut outcome = Outcome { exit: Exit::Succeeded, ..Outcome::default() };
    if matches!(call, Call::Shell { .. }) {
        outcome.exit = exit_of_command(text_of(&response["llmContent"]));
        text_of(&response["returnDisplay"]).clone_into(&mut outcome.output);
    }
    if !response["error"].is_null() && outcome.exit != Exit::Interrupted {
        outcome.exit = Exit::Failed;
    } else if let Some(written) = response["returnDisplay"]["filePath"].as_str() {
        outcome.changed.push(written.to_owned());
    }
    outcome
}

/// Reads a command's exit status from the lines that the host appends to the output. Only a failed command has a status
/// line.
fn exit_of_command(result: &str) -> Exit {
    let result = result.trim_start_matches("<untrusted_context>").trim_end_matches("</untrusted_context>").trim();
    if result.starts_with("Command moved to background") || result.starts_with("Command is running in background") {
        return Exit::Running;
    }
    // The user cancelled the command, or it timed out.
    if result.starts_with("Command was") {
        return Exit::Interrupted;
    }
    let is_about_processes =
        |line: &&str| line.starts_with("Process Group PGID:") || line.starts_with("Background PIDs:");
    match result.lines().rfind(|line| !is_about_processes(line)) {
        Some(last) if last.starts_with("Exit Code: ") => exit_after(last, "Exit Code: ").unwrap_or(Exit::Failed),
        Some(last) if last.starts_with("Signal: ") => Exit::Interrupted,
        Some(_) => Exit::Succeeded,
        None => Exit::Untold,
    }
}

fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    let deny = |reason: &str| json!({ "decision": "deny", "reason": reason });
    let object = match reply {
        Reply::Silent => json!({}),
        Reply::Say(text) => rewritten_request(payload, text),
        Reply::Deny { reason, .. } if reason == render::HOLD => {
            deny(&format!("{reason} They are now in the first message of this conversation."))
        }
        Reply::Deny { reason, .. } | Reply::Ask { reason, .. } | Reply::GoOn(reason) => deny(reason),
    };
    // The host shows the user our notice in place of the reason for continuing, so the notice has to include both.
    let notice = match (notice, reply) {
        (Some(notice), Reply::GoOn(reason)) => Some(format!("{notice}\n{reason}")),
        _ => notice.map(str::to_owned),
    };
    reply::with_notice(object, "systemMessage", notice.as_deref())
}

fn rewritten_request(payload: &Payload<'_>, text: &str) -> Value {
    let mut messages = payload.json["llm_request"]["messages"].clone();
    // A second registration may have run before this one.
    if let Some(first) = first_message(payload)
        && !first.contains(text)
    {
        messages[0]["content"] = format!("{first}\n\n{text}").into();
    }
    reply::specific(payload, json!({ "llm_request": { "messages": messages } }))
}
