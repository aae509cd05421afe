//! Qwen Code's events, and the channel that each one has.

use std::path::Path;

use crate::delivery::{Agent, Answer, Cause, Channel, Event, Kind, Reply, Size};
use crate::hosts::Payload;
use crate::hosts::payload::count_in_log;

/// In 0.24 every context channel escapes `<` and `>`. A denial does not.
const PROMPT: Channel = Channel::escaping(Size::Utf16(300_000));
/// Shared with the tool's own result, of which the smallest cap is about 50,500.
const RESULT: Channel = Channel::escaping(Size::Utf16(45_000));
const DENIAL: Channel = Channel::new(Size::Utf16(200_000));

pub fn event(payload: &Payload<'_>) -> Option<Event> {
    let is_subagent = payload.text(&["agent_id"]).is_some();
    let event = match payload.name() {
        // Its text has one slot, which each reply replaces. So the context opens here, and not at PreCompact.
        "SessionStart" => {
            let source = payload.text(&["source"]);
            Event {
                follows_last: source == Some("clear"),
                ..payload.event(Kind::Start(Cause::of_source(source)))?.saying(PROMPT)
            }
        }
        "PreCompact" if is_subagent => payload.event(Kind::Compacting)?,
        "PreCompact" => payload.event(Kind::Answered)?,
        // The built-in agents drop whatever this event says.
        "SubagentStart" => payload.event(Kind::SubagentStart { inherits: false })?,
        // It also fires after each round of tool results, which marks the end of an answer.
        "UserPromptSubmit" => match payload.text(&["submitted_prompt"]) {
            Some(prompt) => {
                let rewinds = payload
                    .text(&["transcript_path"])
                    .and_then(|log| count_in_log(Path::new(log), r#""subtype":"rewind""#));
                Event { rewinds, ..payload.event(Kind::Prompt(prompt.to_owned()))?.saying(PROMPT) }
            }
            None => payload.event(Kind::Answered)?.saying(PROMPT),
        },
        "PreToolUse" => Event { can_ask: true, ..payload.event(Kind::Before(payload.call()))?.denying(DENIAL) },
        "PostToolUse" | "PostToolUseFailure" => payload.event(Kind::After(payload.call()))?.saying(RESULT),
        _ => return None,
    };
    Some(Event { answer: if event.agent == Agent::Main { Answer::Signalled } else { Answer::Unmarked }, ..event })
}

pub fn reply(payload: &Payload<'_>, reply: &Reply) -> String {
    payload.specific_reply(reply)
}
