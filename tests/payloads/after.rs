//! These tests cover how we read the outcome of a call.

use inforce::testing::delivery::Exit::{self, Failed, Running, Succeeded, Untold};

use super::*;
use crate::support::Scratch;

/// Returns the event after a command.
#[track_caller]
fn after(host: &str, meaning: Meaning, result: Value) -> Event {
    let tool = match host {
        "gemini" | "qwen" => "run_shell_command",
        "cursor" => "Shell",
        _ => "Bash",
    };
    let call = json!({ "tool_name": tool, "tool_input": { "command": "make" } });
    event(host, name_of(host, meaning), merged(call, &result))
}

#[track_caller]
fn expect(host: &str, meaning: Meaning, result: Value, exit: Exit, output: &str) {
    let outcome = after(host, meaning, result).outcome;
    assert_eq!((outcome.exit, outcome.output.trim_end()), (exit, output), "{host}");
}

#[test]
fn claude_code() {
    let ran = |response: Value| json!({ "tool_response": response });
    expect("claude", Meaning::After, ran(json!({ "stdout": "out", "stderr": "" })), Succeeded, "out");
    expect("claude", Meaning::Failure, json!({ "error": "Exit code 3\nout" }), Failed, "out");
    expect("claude", Meaning::After, ran(json!({ "returnCodeInterpretation": "No matches found" })), Failed, "");
    expect("claude", Meaning::After, ran(json!({ "backgroundTaskId": "b1" })), Running, "");

    let listed = after("claude", Meaning::After, ran(json!({ "bashEditDiff": { "changedFiles": ["/project/a"] } })));
    assert_eq!(listed.outcome.changed, ["/project/a"]);
    assert!(matches!(listed.kind, EventKind::After(Call::Shell { .. })));
}

#[test]
fn codex_has_the_status_in_its_log() {
    let item = |id: &str, output: &str, status: i32| {
        let item = json!({ "type": "CommandExecution", "id": id, "aggregated_output": output, "exit_code": status });
        json!({ "payload": { "type": "item_completed", "item": item, "started_at_ms": 1 } }).to_string() + "\n"
    };
    let scratch = Scratch::new();
    let quoting = item("good", "", 1) + &"x".repeat(200_000);
    scratch.write("~/log", item("good", "", 0) + &item("bad", &quoting, 3));
    for (id, exit) in [("good", Succeeded), ("bad", Failed), ("absent", Untold)] {
        let result = json!({ "tool_use_id": id, "transcript_path": scratch.path("~/log"), "tool_response": "out" });
        expect("codex", Meaning::After, result, exit, "out");
    }
}

#[test]
fn opencode() {
    for (status, exit) in [(json!(0), Succeeded), (json!(3), Failed), (Value::Null, Exit::Interrupted)] {
        let fields =
            json!({ "session_id": "one", "tool_name": "bash", "tool_input": { "command": "make" }, "exit": status });
        assert_eq!(event("opencode", "after", fields).outcome.exit, exit, "{status}");
    }
    expect("opencode", Meaning::After, json!({ "output": "out" }), Untold, "out");
    // The released plugin names no tool.
    assert_eq!(event("opencode", "after", json!({})).kind, EventKind::After(Call::Other));
}

#[test]
fn copilot() {
    let ran = |text: &str| json!({ "toolResult": { "resultType": "success", "textResultForLlm": text } });
    expect("copilot", Meaning::After, ran("<a>\n<shellId: 0 completed with exit code 0>"), Succeeded, "<a>");
    expect("copilot", Meaning::After, ran("out\n<shellId: 1 completed with exit code 10>"), Failed, "out");
    expect("copilot", Meaning::After, ran("<command started in background with shellId: 3>"), Running, "");
    expect("copilot", Meaning::Failure, json!({ "error": "No such shell" }), Failed, "");
}

#[test]
fn gemini() {
    let ran = |text: &str| {
        let content = format!("<untrusted_context>\n{text}\n</untrusted_context>");
        json!({ "tool_response": { "llmContent": content, "returnDisplay": "out" } })
    };
    for (text, exit) in [
        ("Output: out\nProcess Group PGID: 1", Succeeded),
        ("Output: a\nExit Code: 3\nb\nProcess Group PGID: 1", Succeeded),
        ("Output: out\nExit Code: 3\nProcess Group PGID: 1", Failed),
        ("Command moved to background (PID: 1). Output hidden. Press Ctrl+B to view.", Running),
    ] {
        expect("gemini", Meaning::After, ran(text), exit, "out");
    }
}

#[test]
fn qwen() {
    let report = |status: i32| {
        format!(
            "Command: make\nDirectory: (root)\nOutput: Exit Code: 7\nError: (none)\nExit Code: {status}\nSignal: (none)"
        )
    };
    let ran = |text: &str| json!({ "tool_response": { "llmContent": text } });
    expect("qwen", Meaning::After, ran(&report(0)), Succeeded, "Exit Code: 7");
    expect("qwen", Meaning::After, ran(&report(1)), Failed, "Exit Code: 7");
    expect("qwen", Meaning::Failure, json!({ "error": report(3) }), Failed, "Exit Code: 7");
    expect("qwen", Meaning::After, ran("Background shell started.\nid: bg_1"), Running, "");
}

#[test]
fn kimi() {
    expect("kimi", Meaning::After, json!({ "tool_output": "out\n" }), Succeeded, "out");
    let failure = "out\nCommand failed with exit code: 3.";
    expect("kimi", Meaning::Failure, json!({ "error": { "message": failure } }), Failed, failure);
    let denial = json!({ "tool_name": "Bash", "error": { "message": inforce::testing::delivery::render::HOLD } });
    assert_eq!(response("kimi", "PostToolUseFailure", denial), None);
    let launch = "task_id: bash-1\npid: 1\ndescription: d\nstatus: running";
    expect("kimi", Meaning::After, json!({ "tool_output": launch }), Running, launch);
}

#[test]
fn cursor() {
    let ran = |output: Value| json!({ "tool_output": output.to_string() });
    expect("cursor", Meaning::After, ran(json!({ "exitCode": 0, "stdout": "out" })), Succeeded, "out");
    expect("cursor", Meaning::After, ran(json!({ "exitCode": 3 })), Failed, "");
    expect("cursor", Meaning::After, ran(json!("out")), Untold, "");
    assert_eq!(response("cursor", "postToolUseFailure", json!({ "failure_type": "permission_denied" })), None);
}

#[test]
fn the_events_before_and_after_give_the_same_call() {
    for host in inforce::testing::base::hosts::NAMES {
        let before = after(host, Meaning::Before, json!({}));
        let after = after(host, Meaning::After, json!({}));
        assert!(matches!(after.kind, EventKind::After(Call::Shell { .. })), "{host}");
        assert_eq!(before.call(), after.call(), "{host}");
        assert_eq!(after.say.is_none(), ["gemini", "kimi"].contains(&host), "{host}");
    }
}

#[test]
fn a_plain_read_starts_no_hook_after_it_where_that_would_say_nothing() {
    for (host, writers, readers) in [
        ("claude", "Bash Monitor Write Edit NotebookEdit mcp__fs__put", "Read Grep Glob Agent"),
        ("copilot", "bash create edit apply_patch fs-put", "view grep glob task"),
        ("gemini", "run_shell_command write_file replace invoke_agent mcp_fs_put", "read_file grep_search glob"),
        ("kimi", "Bash Write Edit mcp__fs__put", "Read Grep Glob Agent"),
    ] {
        let protocol = hosts::named(host).unwrap().protocol;
        let matcher = regex::Regex::new(&protocol.matcher(protocol.row(Meaning::After).unwrap()).unwrap()).unwrap();
        assert!(writers.split(' ').all(|tool| matcher.is_match(tool)), "{host}: {matcher}");
        assert!(!readers.split(' ').any(|tool| matcher.is_match(tool)), "{host}: {matcher}");
    }
}
