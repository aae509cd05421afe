//! Describes the events that `v1.js` forwards, and the channels that each one has.

use serde_json::Value;

use super::tools::TOOLS;
use crate::delivery::{Answer, Channel, Event, EventKind, Exit, Outcome, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::plugin;

/// A text of this size arrives whole through every channel of OpenCode 1.19.
pub(super) const CHANNEL: Channel = Channel::new(Size::Utf16(1_000_000));

/// This event means that the model has finished a text, and we do not know yet whether a tool call will follow.
const ENDING: &str = "ending";

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("request", Meaning::Request).says(CHANNEL).notifies(),
        Hook::new("prompt", Meaning::Prompt).notifies(),
        Hook::new("before", Meaning::Before).denies(CHANNEL).notifies(),
        Hook::new("after", Meaning::After).says(CHANNEL).notifies(),
        Hook::new("failed", Meaning::Failure).notifies(),
        Hook::new("compacting", Meaning::Compacting),
        Hook::new("rewound", Meaning::Rewound),
        Hook::new(ENDING, Meaning::TurnEnd).denies(CHANNEL),
        // The text was the last one, and the plugin has kept the turn open.
        Hook::new("end", Meaning::TurnEnd).denies(CHANNEL).notifies(),
        // The turn is over.
        Hook::new("idle", Meaning::TurnEnd).notifies(),
    ],
    tools: TOOLS,
    complete,
    print: plugin::print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    match &mut event.kind {
        EventKind::Request if is_side_request(payload.text(&["opening"]).unwrap_or_default()) => return None,
        EventKind::Prompt(prompt) => {
            *prompt = typed(payload);
            event.attached = attached(payload);
        }
        EventKind::After(call) if event.outcome.exit != Exit::Failed => event.outcome = outcome(payload, call),
        EventKind::TurnEnd => {
            event.id = payload.text(&["message_id"]).map(str::to_owned);
            event.is_tentative = payload.name() == ENDING;
        }
        _ => {}
    }
    event.answer = Answer::Signalled;
    Some(event)
}

/// Checks whether a request is for a title or a summary. Those use the session's id, but need no rules.
fn is_side_request(system_prompt: &str) -> bool {
    let openings = ["You are a title generator", "You are a context summarization agent"];
    let first = system_prompt.split(['.', '\n']).next().unwrap_or_default();
    first.contains("summarization") || system_prompt.lines().any(|line| openings.iter().any(|it| line.starts_with(it)))
}

/// Returns the parts of a prompt that came from the user.
fn parts<'a>(payload: &Payload<'a>) -> impl Iterator<Item = &'a Value> {
    payload.json["parts"].as_array().into_iter().flatten().filter(|part| part["synthetic"] != true)
}

pub(super) fn attached(payload: &Payload<'_>) -> Vec<String> {
    parts(payload).filter_map(|part| part["file"].as_str()).map(str::to_owned).collect()
}

fn typed(payload: &Payload<'_>) -> String {
    parts(payload).filter_map(|part| part["text"].as_str()).map(unquoted).collect::<Vec<_>>().join("\n")
}

/// Removes the quotes that `opencode run` puts around a prompt that contains a space.
pub(super) fn unquoted(text: &str) -> String {
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(inside) => inside.replace("\\\"", "\""),
        None => text.to_owned(),
    }
}

pub(super) fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    if !matches!(call, Call::Shell { .. }) {
        return Outcome { exit: Exit::Succeeded, ..Outcome::default() };
    }
    // A command that the host killed has the status `null`.
    let exit = match payload.json.get("exit") {
        Some(status) => status.as_i64().map_or(Exit::Interrupted, Exit::of_status),
        None => Exit::Untold,
    };
    Outcome { exit, output: text_of(&payload.json["output"]).to_owned(), ..Outcome::default() }
}
