//! Claude Code's events, and the channel that each one has.

use crate::base::parse;
use crate::delivery::{Answer, Call, Cause, Channel, Event, Kind, Size};
use crate::hosts::Payload;

/// Past this, Claude Code 2.1 keeps 2,000 units and spills the rest to a file.
const CONTEXT: Channel = Channel::new(Size::Utf16(10_000));
/// A reason of 50,000 arrives whole in 2.1, and one of 60,000 is cut.
const DENIAL: Channel = Channel::new(Size::Utf16(48_000));

pub fn event(payload: &Payload<'_>) -> Option<Event> {
    let kind = match payload.name() {
        "SessionStart" => Kind::Start(Cause::of_source(payload.text(&["source"]))),
        "SubagentStart" => Kind::SubagentStart { inherits: payload.text(&["agent_type"]) == Some("fork") },
        "UserPromptSubmit" => Kind::Prompt(typed(payload.text(&["prompt"]).unwrap_or_default()).to_owned()),
        "PreToolUse" => Kind::Before(payload.call()),
        // In auto mode the host lists what a command changed, whatever the program was.
        "PostToolUse" => {
            let paths = parse::strings(&payload.json["tool_response"]["bashEditDiff"]["changedFiles"]);
            Kind::After(Call::Search(paths))
        }
        "PostToolBatch" => Kind::Answered,
        "PreCompact" => return payload.event(Kind::Compacting),
        _ => return None,
    };
    let deny = matches!(kind, Kind::Before(_)).then_some(DENIAL);
    Some(Event { deny, can_ask: true, answer: Answer::Signalled, ..payload.event(kind)?.saying(CONTEXT) })
}

/// A background agent's report, and a message from another agent, come as a prompt inside a tag.
fn typed(prompt: &str) -> &str {
    let tag = prompt.trim_start().strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    if tag.is_some_and(|tag| tag.ends_with("notification") || tag.ends_with("message") || tag == "channel") {
        ""
    } else {
        prompt
    }
}
