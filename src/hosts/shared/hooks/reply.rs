//! Formats replies in Claude Code's JSON format, which several other hosts have adopted.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::delivery::Reply;

/// Formats a reply, with the notice for the user in `systemMessage`.
pub fn print(payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    with_notice(shaped(payload, reply), "systemMessage", notice)
}

pub fn shaped(payload: &Payload<'_>, reply: &Reply) -> Value {
    match reply {
        Reply::Silent => json!({}),
        Reply::GoOn(_) => flat(reply),
        _ => specific(payload, flat(reply)),
    }
}

/// Returns the members of a reply, without the `hookSpecificOutput` wrapper.
pub fn flat(reply: &Reply) -> Value {
    match reply {
        Reply::Silent => json!({}),
        Reply::Say(text) => json!({ "additionalContext": text }),
        Reply::Deny { reason, rules } => permission("deny", &Reply::joined(reason, rules), ""),
        Reply::Ask { reason, rules } => permission("ask", reason, rules),
        Reply::GoOn(reason) => json!({ "decision": "block", "reason": reason }),
    }
}

pub fn permission(decision: &str, reason: &str, context: &str) -> Value {
    let mut members = json!({ "permissionDecision": decision, "permissionDecisionReason": reason });
    if !context.is_empty() {
        members["additionalContext"] = context.into();
    }
    members
}

/// Wraps members in `hookSpecificOutput`, where a host looks for event-specific fields.
pub fn specific(payload: &Payload<'_>, mut members: Value) -> Value {
    members["hookEventName"] = payload.name().into();
    json!({ "hookSpecificOutput": members })
}

/// Serialises an object, with the notice for the user under `key`.
pub fn with_notice(mut object: Value, key: &str, notice: Option<&str>) -> Option<String> {
    if let Some(notice) = notice {
        object[key] = notice.into();
    }
    printed(&object)
}

/// Serialises an object. Returns `None` for an empty one, which is not printed.
pub fn printed(object: &Value) -> Option<String> {
    if *object == json!({}) { None } else { Some(object.to_string()) }
}
