//! These tests cover what a hook prints.

use super::*;

const NOTICE: &str = "NOTICEWORD";

fn as_json(printed: Option<String>) -> Value {
    serde_json::from_str(&printed.expect("nothing was printed")).unwrap()
}

#[test]
fn each_host_is_made_to_go_on_in_its_own_words() {
    let block = json!({ "decision": "block", "reason": "Why." });
    let denial = json!({ "permissionDecision": "deny", "permissionDecisionReason": "Why.", "hookEventName": "Stop" });
    for (host, name, wanted) in [
        ("claude", "Stop", block.clone()),
        ("claude", "SubagentStop", block.clone()),
        ("codex", "Stop", block.clone()),
        ("opencode", "ending", json!({ "go_on": "Why." })),
        ("copilot", "agentStop", block.clone()),
        ("gemini", "AfterAgent", json!({ "decision": "deny", "reason": "Why." })),
        ("qwen", "Stop", block.clone()),
        ("kimi", "Stop", json!({ "hookSpecificOutput": denial })),
        ("cursor", "stop", json!({ "followup_message": "Why." })),
    ] {
        assert_eq!(as_json(printed(host, name, &Reply::GoOn("Why.".into()), None)), wanted, "{host}");
    }
}

#[test]
fn silence_prints_nothing_at_any_event() {
    for host in hosts::ALL {
        for hook in host.protocol.hooks {
            assert_eq!(printed(host.name(), hook.name, &Reply::Silent, None), None, "{} {}", host.name(), hook.name);
        }
    }
}

#[test]
fn a_line_for_the_person_goes_alone_or_beside_a_reply_and_never_into_it() {
    let hold = Reply::Deny { reason: "Held.".into(), rules: "Rules.".into() };
    for (host, key) in
        [("claude", "systemMessage"), ("codex", "systemMessage"), ("gemini", "systemMessage"), ("opencode", "notice")]
    {
        let before = name_of(host, Meaning::Before);
        let notice = json!({ key: NOTICE });
        assert_eq!(as_json(printed(host, before, &Reply::Silent, Some(NOTICE))), notice, "{host}");
        let plain = as_json(printed(host, before, &hold, None));
        assert_eq!(as_json(printed(host, before, &hold, Some(NOTICE))), merged(plain, &notice), "{host}");
    }
    let line = json!({ "type": "progress", "message": NOTICE }).to_string();
    let plain = printed("copilot", "preToolUse", &hold, None).unwrap();
    assert_eq!(printed("copilot", "preToolUse", &hold, Some(NOTICE)).unwrap(), format!("{line}\n{plain}"));
    assert_eq!(printed("copilot", "preToolUse", &Reply::Silent, Some(NOTICE)).unwrap(), line);
}

#[test]
fn where_the_person_would_not_see_it_or_the_model_would_it_is_left_out() {
    for (host, name) in
        [("qwen", "PreToolUse"), ("kimi", "UserPromptSubmit"), ("kimi", "Stop"), ("cursor", "preToolUse")]
    {
        assert_eq!(printed(host, name, &Reply::Silent, Some(NOTICE)), None, "{host} {name}");
    }
    assert_eq!(as_json(printed("qwen", "Stop", &Reply::Silent, Some(NOTICE))), json!({ "systemMessage": NOTICE }));
}

#[test]
fn in_gemini_the_line_does_not_hide_why_the_turn_goes_on() {
    let reply = as_json(printed("gemini", "AfterAgent", &Reply::GoOn("Why.".into()), Some(NOTICE)));
    assert_eq!(reply, json!({ "decision": "deny", "reason": "Why.", "systemMessage": "NOTICEWORD\nWhy." }));
}
