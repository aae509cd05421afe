//! Describes the events that `plugin.js` forwards, and the channels that each one has.

use serde_json::{Value, json};

use super::tools::{self, TOOLS};
use crate::base::Digest;
use crate::delivery::{Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;
use crate::hosts::shared::plugin;

/// In Cline CLI 3.0, a text of this size arrives whole, both in a request and next to a tool's result.
const CHANNEL: Channel = Channel::new(Size::Utf16(1_000_000));

/// No event can show the user a notice. A turn can be prolonged only if it ends with a tool call.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("prompt", Meaning::Prompt),
        Hook::new("request", Meaning::Request).says(CHANNEL),
        Hook::new("before", Meaning::Before).denies(CHANNEL),
        Hook::new("after", Meaning::After).says(CHANNEL),
        Hook::new("submit", Meaning::TurnEnd).denies(CHANNEL),
        Hook::new("end", Meaning::TurnEnd),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    if let EventKind::Before(call) | EventKind::After(call) = &mut event.kind
        && let Some(read) = tools::call(payload.tool(), &payload.json["tool_input"])
    {
        *call = read;
    }
    match &mut event.kind {
        EventKind::Prompt(prompt) => *prompt = typed(prompt).to_owned(),
        EventKind::Request => {
            event.opening = payload.text(&["opening"]).map(|opening| opening.replace("\r\n", "\n"));
            event.summary = payload.text(&["summary"]).map(Digest::of);
        }
        EventKind::After(call) => event.outcome = outcome(payload, call),
        _ => {}
    }
    event.answer = Answer::Signalled;
    Some(event)
}

/// Extracts what the user typed, which the host wraps in `<user_input mode="...">`.
fn typed(message: &str) -> &str {
    let inside = || {
        let (_, rest) = message.split_once("<user_input")?.1.split_once('>')?;
        Some(rest.rsplit_once("</user_input>")?.0)
    };
    inside().unwrap_or_default()
}

/// Reads the outcome of a call, which has one result for each of its commands or files. The call has succeeded if they
/// all have.
fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    let results = payload.json["results"].as_array().map_or(&[][..], Vec::as_slice);
    let exit = if payload.json["is_error"] == true || results.iter().any(|result| result["success"] == false) {
        Exit::Failed
    } else if results.is_empty() {
        Exit::Untold
    } else {
        Exit::Succeeded
    };
    let output = if matches!(call, Call::Shell { .. }) { printed(results) } else { String::new() };
    Outcome { exit, output, ..Outcome::default() }
}

fn printed(results: &[Value]) -> String {
    results.iter().map(|result| text_of(&result["result"])).collect::<Vec<_>>().join("\n")
}

/// Formats a reply. The host escapes a denial and truncates it to 8,000 characters, so everything after its first
/// paragraph is sent as separate text.
fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    let denial = match reply {
        Reply::Deny { reason, rules } => Reply::joined(reason, rules),
        Reply::GoOn(reason) => reason.clone(),
        _ => return plugin::print(payload, reply, notice),
    };
    reply::printed(&match denial.split_once("\n\n") {
        Some((first, rest)) => json!({ "deny": first, "text": rest }),
        None => json!({ "deny": denial }),
    })
}
