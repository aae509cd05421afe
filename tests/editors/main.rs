//! These tests cover editors and Windows, using payloads of the documented shape. Nothing here was measured in an
//! editor.

#[path = "../support/mod.rs"]
mod support;

mod cursor;
mod powershell;
mod roots;
mod strangers;
mod versions;
mod vscode;

use inforce::testing::hosts::setup::merged;
use serde_json::Value;
use support::Scratch;

const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [src/gen/**]\nwrite: deny\n---\nGUARDWORD\n");
const CLIENT: (&str, &str) = ("src/gen/client.ts", "old\n");
const ALWAYS: (&str, &str) = (".inforce/rules/always.md", "ALWAYSWORD\n");

/// Runs the entry that has these words after `hook`, and returns its reply or null.
fn send(scratch: &Scratch, entry: &[&str], base: Value, fields: &Value) -> Value {
    let ran = scratch.feed(&[&["hook"], entry].concat(), merged(base, fields).to_string()).exits(0);
    if ran.out.is_empty() { Value::Null } else { ran.json() }
}

fn specific<'a>(reply: &'a Value, key: &str) -> &'a str {
    reply["hookSpecificOutput"][key].as_str().unwrap_or_default()
}

fn is_refused(reply: &Value) -> bool {
    specific(reply, "permissionDecision") == "deny" && specific(reply, "permissionDecisionReason").contains("GUARDWORD")
}
