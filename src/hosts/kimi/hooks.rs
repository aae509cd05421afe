//! Kimi Code's events, and the channel that each one has.

use std::path::PathBuf;

use super::Kimi;
use crate::base::files;
use crate::delivery::{Agent, Answer, Cause, Channel, Event, Kind, Reply, Size};
use crate::hosts::payload::{count_in_log, last_in_log};
use crate::hosts::{Host, Payload};

/// In 2.1 more than this can overfill the window, and then none of it arrives.
const PROMPT: Channel = Channel::new(Size::Utf16(100_000));
const DENIAL: Channel = Channel::new(Size::Utf16(49_000));

pub fn event(payload: &Payload<'_>) -> Option<Event> {
    let untold = |kind| Some(Event { agent: Agent::Untold, ..payload.event(kind)? });
    match payload.name() {
        "SessionStart" => payload.event(Kind::Start(Cause::of_source(payload.text(&["source"])))),
        "UserPromptSubmit" => {
            let parts =
                payload.json["prompt"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
            let prompt = parts.chain(payload.text(&["prompt"])).collect::<Vec<_>>().join("\n");
            let rewinds = agents(payload)
                .and_then(|agents| count_in_log(&agents.join("main/wire.jsonl"), r#""type":"context.undo""#));
            Some(Event { rewinds, ..payload.event(Kind::Prompt(prompt))?.saying(PROMPT) })
        }
        "PreToolUse" => Some(Event {
            answer: answer(payload).unwrap_or(Answer::Unmarked),
            ..untold(Kind::Before(payload.call()))?.denying(DENIAL)
        }),
        "PreCompact" => untold(Kind::Compacting),
        "SubagentStart" => untold(Kind::SubagentStart { inherits: false }),
        "SubagentStop" => untold(Kind::SubagentStop),
        _ => None,
    }
}

/// The folder with a log for each of the session's agents. Its layout is Kimi Code 2.1's own affair.
fn agents(payload: &Payload<'_>) -> Option<PathBuf> {
    let (sessions, id) = (Kimi.home(payload.user)?.join("sessions"), payload.text(&["session_id"])?);
    files::entries(&sessions)
        .into_iter()
        .map(|(workspace, _)| sessions.join(workspace).join(id).join("agents"))
        .find(|agents| agents.is_dir())
}

/// No event ends an answer, but a line in the log does. It is written a moment late, so this is best effort.
fn answer(payload: &Payload<'_>) -> Option<Answer> {
    let agents = agents(payload)?;
    let ends = files::entries(&agents)
        .into_iter()
        .filter_map(|(agent, _)| last_in_log(&agents.join(agent).join("wire.jsonl"), r#""type":"step.end""#));
    ends.reduce(|sum, end| sum + end).map(|sum| Answer::Stamped(sum.to_string()))
}

/// At a prompt, any JSON but `message` would be pasted in as it is.
pub fn reply(payload: &Payload<'_>, reply: &Reply) -> String {
    match reply {
        Reply::Say(text) => text.clone(),
        _ => payload.specific_reply(reply),
    }
}
