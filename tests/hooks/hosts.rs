//! These tests cover situations that no scripted session can cause in a real host.

use inforce::testing::hosts::{self, Host};
use serde_json::json;

use crate::session::*;
use crate::support::Scratch;

#[test]
fn the_rules_know_the_same_hosts_as_the_host_list() {
    assert_eq!(hosts::ALL.map(Host::name), inforce::testing::base::hosts::NAMES);
}

#[test]
fn an_unknown_event_and_unknown_fields_are_harmless() {
    let scratch = Scratch::with(&[ALWAYS]);
    for host in hosts::ALL.map(Host::name) {
        assert_eq!(Session::new(&scratch, host).raw("Teleport", json!({ "tool_input": 7 })), "");
    }
    assert!(
        Session::new(&scratch, "codex")
            .send("SessionStart", json!({ "source": "dream", "mood": { "a": [null] } }))
            .has("ALWAYSWORD")
    );
    assert_eq!(Session::new(&scratch, "codex").tool("Teleport", json!([1])), SILENT);
    assert!(
        scratch.run(&["status", "--json"]).json()["hosts"]
            .as_array()
            .unwrap()
            .iter()
            .all(|host| host["last_failure"].is_null())
    );
}

#[test]
fn a_rewind_that_a_hosts_log_shows_brings_a_rule_back() {
    for (host, mark) in
        [("codex", r#"{"type":"thread_rolled_back"}"#), ("qwen", r#"{"type":"system","subtype":"rewind"}"#)]
    {
        let scratch = Scratch::with(&[(".cursorrules", "ALWAYSWORD\n"), DB]);
        let session = Session::new(&scratch, host);
        let prompt = |log: &str| {
            scratch.write("~/log.jsonl", log);
            session.send(
                "UserPromptSubmit",
                json!({ "prompt": "Go.", "submitted_prompt": "Go.", "transcript_path": scratch.path("~/log.jsonl") }),
            )
        };
        session.start();
        assert!(session.write("db/a").is_denied());
        assert_eq!((prompt(&json!({ "said": mark }).to_string()), session.write("db/a")), (SILENT, SILENT));
        assert_eq!(prompt(mark), SILENT);
        assert!(session.write("db/a").has("DBWORD"), "{host}");
        assert_eq!((prompt(mark), session.write("db/a")), (SILENT, SILENT));
    }
}

#[test]
fn an_undo_in_opencode_brings_a_rule_back() {
    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "opencode");
    let write = || session.raw("before", json!({ "tool_name": "write", "tool_input": { "filePath": "db/a" } }));
    assert!(write().contains("DBWORD"));
    session.raw("request", json!({}));
    assert_eq!(write(), "");
    session.raw("rewound", json!({}));
    assert!(write().contains("DBWORD"));
}

#[test]
fn a_request_channel_gets_the_same_text_each_time_and_the_ledger_does_not_grow() {
    let scratch = Scratch::with(&[("GEMINI.md", "Use OLDWORD.\n")]);
    let session = Session::new(&scratch, "opencode");
    let (first, stored) = (session.raw("request", json!({})), crate::support::tree(&scratch.home));
    assert!(
        first.contains("OLDWORD")
            && session.raw("request", json!({})) == first
            && crate::support::tree(&scratch.home) == stored
    );
    scratch.write("GEMINI.md", "Use NEWWORD.\n");
    assert_eq!(session.raw("request", json!({})), first.replace("OLDWORD", "NEWWORD"));
    assert_eq!(session.raw("request", json!({ "opening": "You are a title generator." })), "");
}

#[test]
fn of_several_subagents_that_no_payload_tells_apart_none_writes_without_its_rules() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = Session::new(&scratch, "kimi");
    (0..2).for_each(|_| drop(session.raw("SubagentStart", json!({}))));
    for file in ["db/first.sql", "db/second.sql"] {
        let held = session.write(file);
        assert!(held.has("ALWAYSWORD") && held.has("DBWORD") && session.write(file) == SILENT);
    }
}

#[test]
fn qwen_keeps_its_old_start_files_after_a_clear_so_their_edits_are_sent() {
    let scratch = Scratch::with(&[("AGENTS.md", "Old.\n")]);
    assert_eq!(Session::new(&scratch, "qwen").start(), SILENT);
    scratch.write("AGENTS.md", "Old.\n\nNEWWORD\n");
    assert!(Session { id: "two", ..Session::new(&scratch, "qwen") }.open("clear").has("NEWWORD"));
    assert_eq!(Session { id: "three", ..Session::new(&scratch, "qwen") }.start(), SILENT);
}

#[test]
fn a_retry_passes_although_the_hosts_log_lags() {
    let scratch = Scratch::with(&[DB, ("~/log.jsonl", "{}\n")]);
    let write = |path: &str, id: &str| {
        let call = json!({ "tool_name": "Write", "tool_input": { "path": path }, "tool_use_id": id, "transcript_path": scratch.path("~/log.jsonl") });
        Session::new(&scratch, "codex").send("PreToolUse", call).is_denied()
    };
    assert_eq!(
        [write("db/a", "1"), write("db/b", "2"), write("db/a", "3"), write("db/b", "4")],
        [true, true, false, false]
    );
}

#[test]
fn a_subagent_whose_end_was_never_reported_ends_at_the_next_prompt() {
    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "kimi");
    session.raw("SubagentStart", json!({}));
    assert!(session.read("db/a").has("DBWORD"));
    session.prompt("Stop that.");
    assert!(session.read("db/a").has("DBWORD"));
}

#[test]
fn a_rule_comes_back_when_copilots_log_is_cut_short() {
    let scratch = Scratch::with(&[DB]);
    let read = |log: &str| {
        scratch.write("~/.copilot/session-state/one/events.jsonl", log);
        Session::new(&scratch, "copilot").read("db/a").has("DBWORD")
    };
    assert_eq!(["1\n2\n", "1\n2\n3\n", "1\n2\n", "1\n", "1\n"].map(read), [true, false, false, true, false]);
}

#[test]
fn an_undo_in_kimis_log_brings_the_rules_back() {
    let scratch = Scratch::with(&[ALWAYS]);
    let prompt = |log: &str| {
        scratch.write("~/.kimi-code/sessions/workspace/one/agents/main/wire.jsonl", log);
        Session::new(&scratch, "kimi").raw("UserPromptSubmit", json!({ "prompt": [] })).contains("ALWAYSWORD")
    };
    let undo = r#"{"type":"context.undo"}"#;
    assert_eq!(["", "{}", undo, undo].map(prompt), [true, false, true, false]);
}
