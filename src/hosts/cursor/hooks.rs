//! Describes Cursor's events, as documented. It sends the same payloads to hooks that were written for Claude Code.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::tools::TOOLS;
use crate::base::parse;
use crate::delivery::{Agent, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, text_of};
use crate::hosts::shared::hooks::protocol::{Guest, Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;

/// This limit is reported for a prompt's context. We assume it for the other channels.
const CHANNEL: Channel = Channel::new(Size::Utf16(10_000));

/// No hook shows a notice, because `user_message` is reported to reach the model. No hook asks for approval, because
/// Cursor accepts an `ask` but does not enforce it.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("sessionStart", Meaning::Start).says(CHANNEL),
        Hook::new("beforeSubmitPrompt", Meaning::Prompt).says(CHANNEL),
        Hook::new("preToolUse", Meaning::Before).denies(CHANNEL),
        Hook::new("postToolUse", Meaning::After).says(CHANNEL),
        Hook::new("postToolUseFailure", Meaning::Failure),
        Hook::new("preCompact", Meaning::Compacting),
        Hook::new("subagentStart", Meaning::SubagentStart),
        Hook::new("subagentStop", Meaning::SubagentStop),
        Hook::new("stop", Meaning::TurnEnd).denies(CHANNEL),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: Some(Guest { of: "claude", recognises: |payload| payload.get("cursor_version").is_some() }),
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    payload.text(&["parent_conversation_id", "conversation_id", "session_id"])?.clone_into(&mut event.session);
    event.roots = parse::strings(&payload.json["workspace_roots"]).iter().map(|root| native_path(root)).collect();
    event.cwd = native_path(text_of(&payload.json["cwd"]));
    // A user's hook runs in `~/.cursor`, and `cwd` may be empty.
    if event.cwd.as_os_str().is_empty() {
        event.cwd = event.roots.first().cloned().unwrap_or_default();
    }
    event.agent = match event.kind {
        EventKind::Start(_) | EventKind::Prompt(_) | EventKind::TurnEnd => Agent::Main,
        _ => Agent::Untold,
    };
    match &event.kind {
        EventKind::Start(_) => event.id = Some(event.session.clone()),
        EventKind::Prompt(_) => event.attached = attached_files(payload),
        // A call that was denied has not run.
        EventKind::After(_) if payload.json["failure_type"] == "permission_denied" => return None,
        EventKind::After(call) if event.outcome.exit != Exit::Failed => event.outcome = outcome(payload, call),
        // The user has stopped the turn, or it has failed.
        EventKind::TurnEnd if payload.text(&["status"]).is_some_and(|status| status != "completed") => {
            event.deny = None
        }
        _ => {}
    }
    Some(event)
}

/// Converts one of Cursor's paths into a native one. On Windows it puts a slash before the drive, as in a URI:
/// `/c:/work`.
fn native_path(written: &str) -> PathBuf {
    match written.as_bytes() {
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => PathBuf::from(&written[1..]),
        _ => PathBuf::from(written),
    }
}

fn attached_files(payload: &Payload<'_>) -> Vec<String> {
    let attachments = payload.json["attachments"].as_array().into_iter().flatten();
    let files = attachments.filter(|attachment| attachment["type"] == "file");
    files.filter_map(|file| file["file_path"].as_str()).map(str::to_owned).collect()
}

/// Reads the outcome of a call. `tool_output` is JSON inside a string.
fn outcome(payload: &Payload<'_>, call: &Call) -> Outcome {
    let Call::Shell { in_background, .. } = call else {
        return Outcome { exit: Exit::Succeeded, ..Outcome::default() };
    };
    let result: Value = serde_json::from_str(text_of(&payload.json["tool_output"])).unwrap_or_default();
    let exit = match result["exitCode"].as_i64() {
        _ if *in_background => Exit::Running,
        Some(status) => Exit::of_status(status),
        None => Exit::Untold,
    };
    let output = ["output", "stdout", "stderr"].map(|key| text_of(&result[key])).concat();
    Outcome { exit, output, ..Outcome::default() }
}

fn print(payload: &Payload<'_>, reply: &Reply, _notice: Option<&str>) -> Option<String> {
    reply::printed(&match reply {
        // Printing nothing lets the call proceed. `{}` may count as a malformed reply, which blocks the call, and
        // `"permission": "allow"` may skip the user's approval.
        Reply::Silent => json!({}),
        Reply::Say(text) if payload.name() == "beforeSubmitPrompt" => {
            json!({ "continue": true, "additional_context": text })
        }
        Reply::Say(text) => json!({ "additional_context": text }),
        // Reports differ on which of the two messages reaches the model.
        Reply::Deny { reason, rules } | Reply::Ask { reason, rules } => {
            let text = Reply::joined(reason, rules);
            json!({ "permission": "deny", "user_message": text, "agent_message": text })
        }
        Reply::GoOn(reason) => json!({ "followup_message": reason }),
    })
}
