//! Describes Codex's events, and the channels that each one has.

use std::path::Path;

use serde_json::Value;

use super::tools::TOOLS;
use crate::delivery::{Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::{logs, reply};

/// Our entries lift the usual limit of 10,000 bytes. In Codex 0.177, 200,000 bytes then arrive whole.
const CONTEXT: Channel = Channel::new(Size::Bytes(200_000));
const DENIAL: Channel = Channel::new(Size::Bytes(60_000));
/// The limit cannot be lifted for a turn's end.
const GO_ON: Channel = Channel::new(Size::Bytes(10_000));

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start).says(CONTEXT).notifies(),
        Hook::new("SubagentStart", Meaning::SubagentStart).says(CONTEXT),
        Hook::new("UserPromptSubmit", Meaning::Prompt).says(CONTEXT).notifies(),
        Hook::new("PreToolUse", Meaning::Before).says(CONTEXT).denies(DENIAL).notifies(),
        Hook::new("PostToolUse", Meaning::After).says(CONTEXT).notifies(),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("Stop", Meaning::TurnEnd).denies(GO_ON).notifies(),
        Hook::new("SubagentStop", Meaning::TurnEnd).denies(GO_ON).notifies(),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    // The names of the agent tools start with their namespace, which differs between versions.
    let is_about_agents = payload.tool().ends_with("_agent") && !payload.tool().starts_with("mcp__");
    let log = payload.transcript();
    match &mut event.kind {
        EventKind::Prompt(_) => event.rewinds = log.and_then(|log| logs::count(log, r#""type":"thread_rolled_back""#)),
        EventKind::Before(call) if payload.tool().ends_with("spawn_agent") => {
            *call = Call::Spawn { inherits: payload.json["tool_input"]["fork_turns"] == "all" };
            event.deny = None;
        }
        EventKind::Before(call) | EventKind::After(call) if is_about_agents => *call = Call::Other,
        EventKind::After(Call::Shell { .. }) => {
            let output = text_of(&payload.json["tool_response"]).to_owned();
            event.outcome = Outcome { exit: exit_in_log(payload).unwrap_or_default(), output, ..Outcome::default() };
        }
        // Codex sends no event when any other tool fails, so this call succeeded.
        EventKind::After(_) => event.outcome.exit = Exit::Succeeded,
        _ => {}
    }
    if event.call().is_some() {
        event.answer = log.and_then(answer_in).unwrap_or(Answer::Unmarked);
    }
    Some(event)
}

/// Identifies the current answer from the session's log, because no event marks the end of an answer. The log gets a
/// token count once all calls of an answer are done, so the offset of the last count tells one answer from the next.
fn answer_in(log: &Path) -> Option<Answer> {
    let last = logs::last(log, r#""payload":{"type":"token_count""#)?;
    Some(Answer::Stamped(last.to_string()))
}

/// Reads a command's exit status from the log. The payload has none, but by now the log has an item with the status
/// under the call's id.
fn exit_in_log(payload: &Payload<'_>) -> Option<Exit> {
    let opening = format!(r#"{{"type":"CommandExecution","id":{}"#, payload.json["tool_use_id"]);
    let rest = logs::rest_of_line(payload.transcript()?, &opening)?;
    let item = serde_json::Deserializer::from_str(&rest).into_iter::<Value>().next()?.ok()?;
    Some(Exit::of_status(item["exit_code"].as_i64()?))
}

fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    let object = match reply {
        // A denial raises an exception in the model's program, which may swallow it. Added context arrives regardless.
        Reply::Deny { reason, rules } => reply::specific(payload, reply::permission("deny", reason, rules)),
        _ => reply::shaped(payload, reply),
    };
    reply::with_notice(object, "systemMessage", notice)
}
