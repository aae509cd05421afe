//! Replies as JSON, in the shape of Claude Code that several hosts have taken over.

use serde_json::{Value, json};

use super::payload::Payload;
use crate::delivery::Reply;

/// A reply, with the line for the person in `systemMessage`.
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

/// The members of a reply, without an object round them.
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

/// Puts members where a host looks for those of one event.
pub fn specific(payload: &Payload<'_>, mut members: Value) -> Value {
    members["hookEventName"] = payload.name().into();
    json!({ "hookSpecificOutput": members })
}

/// An object as text, with the line for the person under `key`.
pub fn with_notice(mut object: Value, key: &str, notice: Option<&str>) -> Option<String> {
    if let Some(notice) = notice {
        object[key] = notice.into();
    }
    printed(&object)
}

/// An object as text. An empty one is not printed.
pub fn printed(object: &Value) -> Option<String> {
    if *object == json!({}) { None } else { Some(object.to_string()) }
}
