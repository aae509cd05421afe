//! These tests cover unknown programs that run Claude Code's hook entries.

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};
use crate::{ALWAYS, CLIENT, GUARD, is_refused, specific};

fn send(scratch: &Scratch, sign: &Value, event: &str, mut fields: Value) -> Value {
    fields["session_id"] = "s1".into();
    fields["cwd"] = json!(scratch.root);
    crate::send(scratch, &["claude", event], sign.clone(), &fields)
}

#[test]
fn a_stranger_is_credited_with_nothing_and_gets_the_rules_by_a_hold() {
    for sign in [
        json!({ "transcript_path": null }),
        json!({ "transcript_path": "/data/sessions/s1.json" }),
        json!({ "hookEventName": "any", "timestamp": "2026-02-09T10:30:00Z" }),
    ] {
        let scratch = Scratch::with(&[ALWAYS, GUARD, CLIENT, ("CLAUDE.md", "CLAUDEWORD\n")]);
        assert_eq!(send(&scratch, &sign, "SessionStart", json!({ "source": "startup" })), Value::Null);

        let call = |tool: &str| json!({ "tool_name": tool, "tool_input": { "file_path": scratch.path(CLIENT.0) } });
        let held = send(&scratch, &sign, "PreToolUse", call("Read"));
        let reason = specific(&held, "permissionDecisionReason");
        assert!(reason.contains("ALWAYSWORD") && reason.contains("CLAUDEWORD"), "{sign}: {held}");
        assert_eq!(send(&scratch, &sign, "PreToolUse", call("Read")), Value::Null);
        assert!(is_refused(&send(&scratch, &sign, "PreToolUse", call("Write"))));
    }
}

#[test]
fn claude_code_stays_itself_if_it_comes_to_send_more_fields() {
    let scratch = Scratch::with(&[ALWAYS, ("CLAUDE.md", "CLAUDEWORD\n")]);
    let sign = json!({ "transcript_path": "/home/.claude/projects/p/s1.jsonl", "timestamp": "2026-02-09T10:30:00Z" });
    let reply = send(&scratch, &sign, "SessionStart", json!({ "source": "startup" }));
    let text = specific(&reply, "additionalContext");
    assert!(text.contains("ALWAYSWORD") && !text.contains("CLAUDEWORD"), "{reply}");
}

/// Returns what the start hook says to a caller that sets these variables and sends an ordinary payload.
fn start_with(variables: &[(&str, &str)]) -> String {
    let scratch = Scratch::with(&[ALWAYS]);
    let mut hook = scratch.command(BINARY);
    hook.args(["hook", "claude", "SessionStart"]).envs(variables.iter().copied());
    let payload = json!({ "session_id": "s1", "cwd": scratch.root, "source": "startup" });
    scratch.finish(hook, payload.to_string().as_bytes()).exits(0).out
}

#[test]
fn a_borrower_that_copies_the_payload_is_known_by_its_variable() {
    assert!(start_with(&[]).contains("ALWAYSWORD"));
    for name in ["CONTINUE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "GROK_WORKSPACE_ROOT"] {
        assert_eq!(start_with(&[(name, "/work")]), "", "{name}");
    }
}

#[test]
fn claude_code_stays_itself_when_a_borrower_has_started_it() {
    assert!(start_with(&[("DEVIN_PROJECT_DIR", "/work"), ("CLAUDE_CODE_SESSION_ID", "s1")]).contains("ALWAYSWORD"));
    assert_eq!(start_with(&[("DEVIN_PROJECT_DIR", "/work"), ("CLAUDE_CODE_SESSION_ID", "outer")]), "");
}
