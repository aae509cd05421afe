//! These tests turn each host's payloads into events, and replies into printed output. No host is needed.
//!
//! The payloads have the fields and texts that the pinned hosts send, and Cursor's those of its documentation.

#[path = "../support/mod.rs"]
mod support;

mod after;
mod cline;
mod corrections;
mod events;
mod opencode;
mod pi;
mod printing;
mod tools;
mod unknown;

use inforce::testing::base::User;
use inforce::testing::delivery::{Event, EventKind, Reply};
use inforce::testing::effects::Call;
use inforce::testing::hosts::protocol::Meaning;
use inforce::testing::hosts::setup::merged;
use inforce::testing::hosts::{self, Payload};
use serde_json::{Value, json};

/// Hands `use_it` a payload of these fields, in a session and a folder.
fn with_payload<T>(event: &str, fields: &Value, use_it: impl FnOnce(&Payload<'_>) -> T) -> T {
    let json = merged(json!({ "session_id": "one", "cwd": "/project" }), fields);
    use_it(&Payload { json: &json, hint: Some(event), user: &User::with(Default::default()) })
}

fn response(host: &str, event: &str, fields: Value) -> Option<Event> {
    with_payload(event, &fields, |payload| hosts::named(host).unwrap().event(payload))
}

#[track_caller]
fn event(host: &str, event: &str, fields: Value) -> Event {
    response(host, event, fields).unwrap_or_else(|| panic!("{host} ignores this {event}"))
}

fn printed(host: &str, event: &str, reply: &Reply, notice: Option<&str>) -> Option<String> {
    with_payload(event, &json!({}), |payload| hosts::named(host).unwrap().output(payload, reply, notice))
}

/// Returns a host's name for its first event with this meaning.
fn name_of(host: &str, meaning: Meaning) -> &'static str {
    hosts::named(host).unwrap().protocol.row(meaning).unwrap().name
}

#[track_caller]
fn call(host: &str, tool: &str, input: Value) -> Call {
    match event(host, name_of(host, Meaning::Before), json!({ "tool_name": tool, "tool_input": input })).kind {
        EventKind::Before(call) => call,
        other => panic!("{host} {tool}: {other:?}"),
    }
}

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
