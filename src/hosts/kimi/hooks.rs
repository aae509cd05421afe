//! Kimi Code's events, and the channel that each one has.

use crate::delivery::{Agent, Cause, Channel, Event, Kind, Reply, Size};
use crate::hosts::Payload;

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
            Some(payload.event(Kind::Prompt(prompt))?.saying(PROMPT))
        }
        "PreToolUse" => Some(untold(Kind::Before(payload.call()))?.denying(DENIAL)),
        "PreCompact" => untold(Kind::Compacting),
        "SubagentStart" => untold(Kind::SubagentStart { inherits: false }),
        "SubagentStop" => untold(Kind::SubagentStop),
        _ => None,
    }
}

/// At a prompt, any JSON but `message` would be pasted in as it is.
pub fn reply(payload: &Payload<'_>, reply: &Reply) -> String {
    match reply {
        Reply::Say(text) => text.clone(),
        _ => payload.specific_reply(reply),
    }
}
