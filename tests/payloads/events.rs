//! These tests cover a turn's end, what comes with a prompt, and which host has called.

use std::path::Path;

use inforce::testing::delivery::Agent;

use super::*;

#[test]
fn every_host_tells_of_a_turns_end_and_lets_it_be_refused() {
    for host in inforce::testing::base::hosts::NAMES {
        let end = event(host, name_of(host, Meaning::TurnEnd), json!({}));
        assert_eq!(end.kind, EventKind::TurnEnd, "{host}");
        assert!(end.say.is_none(), "{host}");
        assert!(end.deny.is_some_and(|channel| channel.room() >= 10_000), "{host}");
        assert_eq!(end.agent, if host == "kimi" { Agent::Untold } else { Agent::Main }, "{host}");
    }
}

#[test]
fn a_subagents_end_is_told_from_the_main_agents() {
    let helper = json!({ "agent_id": "a1", "agent_type": "helper" });
    for (host, name) in [
        ("claude", "SubagentStop"),
        ("codex", "SubagentStop"),
        ("opencode", "end"),
        ("copilot", "subagentStop"),
        ("qwen", "SubagentStop"),
    ] {
        let end = event(host, name, helper.clone());
        let agent = Agent::Sub { id: "a1".into(), kind: Some("helper".into()) };
        assert_eq!((end.kind, end.agent), (EventKind::TurnEnd, agent), "{host}");
    }
    let end = event("gemini", "BeforeTool", json!({ "tool_name": "complete_task" }));
    assert!(end.kind == EventKind::TurnEnd && end.agent == Agent::Untold && end.deny.unwrap().room() > 0);
    assert_eq!(event("gemini", "AfterTool", json!({ "tool_name": "invoke_agent" })).kind, EventKind::SubagentStop);
    assert_eq!(event("kimi", "SubagentStop", json!({})).kind, EventKind::SubagentStop);
}

#[test]
fn an_end_that_nothing_can_prolong_is_not_offered_as_one_that_can() {
    // The writer of a summary, and an event that the host ignores inside a subagent.
    assert_eq!(response("claude", "SubagentStop", json!({ "agent_id": "a1", "agent_type": "" })), None);
    assert_eq!(response("copilot", "agentStop", json!({ "agentId": "a1" })), None);
    assert_eq!(event("cursor", "stop", json!({ "status": "aborted" })).deny, None);
    assert_eq!(event("opencode", "idle", json!({})).deny, None);
}

#[test]
fn in_opencode_the_end_of_a_text_may_not_be_that_of_the_turn() {
    assert_eq!(
        ["ending", "end", "idle"].map(|name| event("opencode", name, json!({})).is_tentative),
        [true, false, false]
    );
}

#[test]
fn two_registrations_know_one_end_by_its_name() {
    let scratch = support::Scratch::new();
    let end = |log: &str| {
        scratch.write("~/log", log);
        event("claude", "Stop", json!({ "transcript_path": scratch.path("~/log") })).id.unwrap()
    };
    assert_eq!(end("1\n"), end("1\n"));
    assert_ne!(end("1\n"), end("1\n2\n"));

    let own = event("copilot", "agentStop", json!({ "timestamp": 1_500 }));
    let imitated = event("copilot", "Stop", json!({ "timestamp": "1970-01-01T00:00:01.500Z" }));
    assert_eq!((own.id, imitated.id), (Some("1500".into()), Some("1500".into())));
}

#[test]
fn a_replayed_reason_comes_as_the_prompt_that_it_was() {
    let reason = "inforce: 2 findings.\n\n- <a> \"b\"\n";
    let replayed = |host: &str| event(host, name_of(host, Meaning::Prompt), json!({ "prompt": reason })).kind;
    for host in ["copilot", "gemini", "cursor"] {
        assert_eq!(replayed(host), EventKind::Prompt(reason.into()), "{host}");
    }
    // This host marks what the person has typed, and the reason has no such mark.
    assert_eq!(replayed("qwen"), EventKind::Answered);
}

#[test]
fn a_prompts_files_and_the_workspaces_roots_are_passed_on() {
    let parts = json!([{ "text": "Look." }, { "file": "db/a.sql" }, { "text": "Its text.", "synthetic": true }]);
    let prompt = event("opencode", "prompt", json!({ "parts": parts }));
    assert_eq!((prompt.kind, prompt.attached), (EventKind::Prompt("Look.".into()), texts(&["db/a.sql"])));

    let attachments = json!([{ "type": "rule", "file_path": "/a/r.mdc" }, { "type": "file", "file_path": "/b/a.sql" }]);
    let fields = json!({ "cwd": "", "workspace_roots": ["/a", "/b"], "attachments": attachments });
    let prompt = event("cursor", "beforeSubmitPrompt", fields);
    assert_eq!(prompt.attached, ["/b/a.sql"]);
    assert_eq!(prompt.roots, [Path::new("/a"), Path::new("/b")]);
    assert_eq!(prompt.cwd, Path::new("/a"));
}

#[test]
fn a_timestamp_alone_does_not_make_a_payload_copilots() {
    let caller = |entry: &str, fields: Value| {
        let payload = merged(json!({ "session_id": "one", "timestamp": "2026-01-01T00:00:00Z" }), &fields);
        hosts::caller(hosts::named(entry).unwrap(), &payload, &inforce::testing::base::User::with(Default::default()))
            .name()
    };
    for (fields, host) in [
        (json!({ "source": "resume", "transcript_path": "/home/.claude/projects/p/one.jsonl" }), "claude"),
        (json!({ "source": "startup" }), "claude"),
        (json!({ "tool_name": "Write", "tool_input": { "file_path": "/a" } }), "claude"),
        (json!({ "source": "new" }), "copilot"),
        (json!({ "transcript_path": "/home/.copilot/session-state/one/events.jsonl" }), "copilot"),
        (json!({ "tool_name": "Write", "tool_input": { "path": "/a" } }), "copilot"),
        (json!({ "cursor_version": "3.20.17" }), "cursor"),
    ] {
        assert_eq!(caller("claude", fields.clone()), host, "{fields}");
    }
    assert_eq!(caller("qwen", json!({ "source": "new" })), "qwen");
}
