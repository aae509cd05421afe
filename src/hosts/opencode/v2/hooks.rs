//! Describes the events that `v2.js` forwards, and the channels that each one has.

use super::instructions;
use super::tools::TOOLS;
use crate::base::{Digest, parse};
use crate::delivery::{Answer, Event, EventKind, Exit};
use crate::hosts::opencode::hooks::{CHANNEL, attached, outcome, unquoted};
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::plugin;

/// No hook shows a notice, because a server plugin cannot display anything to the user.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("request", Meaning::Request).says(CHANNEL),
        Hook::new("prompt", Meaning::Prompt),
        Hook::new("before", Meaning::Before).denies(CHANNEL),
        Hook::new("after", Meaning::After).says(CHANNEL),
        Hook::new("failed", Meaning::Failure).says(CHANNEL),
        Hook::new("rewound", Meaning::Rewound),
        Hook::new("end", Meaning::TurnEnd).denies(CHANNEL),
    ],
    tools: TOOLS,
    complete,
    print: plugin::print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    match &mut event.kind {
        EventKind::Request => {
            let updates = parse::strings(&payload.json["updates"]);
            event.opening = Some(instructions::current(text_of(&payload.json["instructions"]), &updates));
            event.summary = payload.text(&["summary"]).map(Digest::of);
        }
        EventKind::Prompt(prompt) => {
            *prompt = typed(text_of(&payload.json["parts"][0]["text"]));
            event.attached = attached(payload);
        }
        EventKind::After(_) if payload.json["status"] == "running" => event.outcome.exit = Exit::Running,
        EventKind::After(call) if event.outcome.exit != Exit::Failed => event.outcome = outcome(payload, call),
        _ => {}
    }
    // All calls made from inside one program share that program's call id.
    if payload.json["is_inner"] == true {
        let call = format!("{} {}", payload.tool(), payload.json["tool_input"]);
        event.id = event.id.map(|id| format!("{id}-{}", Digest::of(call.as_str())));
    }
    event.answer = Answer::Signalled;
    Some(event)
}

/// Extracts what the user typed. `opencode run --file` appends the file to the prompt, so that part is dropped.
fn typed(prompt: &str) -> String {
    unquoted(prompt.split("\n\n<file name=").next().unwrap_or(prompt))
}
