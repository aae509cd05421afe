//! These tests cover Cursor, using payloads of the documented shape. Nothing here was measured in Cursor itself.

use serde_json::{Value, json};

use crate::session::{ALWAYS, DB};
use crate::support::Scratch;

fn send(scratch: &Scratch, entry: &str, event: &str, fields: Value) -> Value {
    let base = json!({ "hook_event_name": event, "conversation_id": "c1", "cursor_version": "3.20.17", "workspace_roots": [scratch.root], "cwd": "" });
    let ran =
        scratch.feed(&["hook", entry], inforce::testing::hosts::setup::merged(base, &fields).to_string()).exits(0);
    if ran.out.is_empty() { Value::Null } else { ran.json() }
}

fn tool(scratch: &Scratch, name: &str, path: &str) -> Value {
    json!({ "tool_name": name, "tool_input": { "file_path": scratch.path(path) } })
}

fn context(reply: &Value) -> &str {
    reply["additional_context"].as_str().unwrap_or_default()
}

#[test]
fn it_gets_what_it_does_not_load_in_its_own_reply_shape() {
    let own = [
        ("AGENTS.md", "AGENTSWORD\n\n@more.md\n"),
        ("more.md", "IMPORTWORD\n"),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nMDCWORD\n"),
    ];
    let scratch = Scratch::with(
        &[&own[..], &[ALWAYS, DB, (".claude/rules/api.md", "---\npaths: api/**\n---\nAPIWORD\n")]].concat(),
    );
    let start = send(&scratch, "cursor", "sessionStart", json!({}));
    assert_eq!(
        ["ALWAYSWORD", "IMPORTWORD", "AGENTSWORD", "MDCWORD"].map(|word| context(&start).contains(word)),
        [true, true, false, false]
    );
    assert_eq!(send(&scratch, "cursor", "preToolUse", tool(&scratch, "Read", "api/a.ts")), Value::Null);
    assert!(context(&send(&scratch, "cursor", "postToolUse", tool(&scratch, "Read", "api/a.ts"))).contains("APIWORD"));

    let held = send(&scratch, "cursor", "preToolUse", tool(&scratch, "Write", "db/a.sql"));
    assert!(
        held["permission"] == "deny"
            && held["user_message"] == held["agent_message"]
            && held["agent_message"].as_str().unwrap().contains("DBWORD")
    );
    assert_eq!(send(&scratch, "cursor", "preToolUse", tool(&scratch, "Write", "db/a.sql")), Value::Null);

    send(&scratch, "cursor", "preCompact", json!({}));
    let prompt = send(&scratch, "cursor", "beforeSubmitPrompt", json!({ "prompt": "Go on." }));
    assert!(prompt["continue"] == true && context(&prompt).contains("ALWAYSWORD"));
}

#[test]
fn through_claude_codes_entry_it_is_still_cursor_and_gets_one_delivery() {
    let scratch = Scratch::with(&[(".claude/rules/a.md", "CLAUDERULEWORD\n")]);
    assert!(context(&send(&scratch, "claude", "sessionStart", json!({}))).contains("CLAUDERULEWORD"));
    assert_eq!(send(&scratch, "cursor", "sessionStart", json!({})), Value::Null);
}

#[test]
fn a_call_that_may_be_a_subagents_gets_the_rules_again() {
    let scratch = Scratch::with(&[ALWAYS]);
    send(&scratch, "cursor", "sessionStart", json!({}));
    send(&scratch, "cursor", "subagentStart", json!({ "subagent_id": "s1", "parent_conversation_id": "c1" }));
    assert!(context(&send(&scratch, "cursor", "postToolUse", tool(&scratch, "Read", "a"))).contains("ALWAYSWORD"));
    send(&scratch, "cursor", "subagentStop", json!({}));
    assert_eq!(send(&scratch, "cursor", "postToolUse", tool(&scratch, "Read", "a")), Value::Null);
}
