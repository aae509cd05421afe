//! The real result of a run counts wherever a host gives one, also if it comes later.

use serde_json::{Value, json};

use super::agent::Agent;
use super::support::Scratch;
use super::workshop::{BEFORE_COMMIT, workshop};

/// Returns the decision on a commit, which is the same in every session and host.
fn decision(scratch: &Scratch) -> String {
    Agent::named(scratch, "committer").tries("git commit -am Change").decision
}

#[test]
fn claude_codes_notification_brings_the_result() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let agent = Agent::new(&scratch);
    let cases = [
        ("completed", "completed (exit code 0)", false, ""),
        ("failed", "failed with exit code 1", false, "ask"),
        ("killed", "was stopped", false, "deny"),
        ("completed", "completed (exit code 0)", true, "deny"),
    ];
    for (at, (status, summary, is_edited, wanted)) in cases.into_iter().enumerate() {
        agent.writes("src/a.ts", &at.to_string());
        let started = agent.starts("Bash", json!({ "command": "pnpm test", "run_in_background": true }));
        started.reports("PostToolUse", json!({ "tool_response": { "backgroundTaskId": format!("b{at}") } }));
        assert!(agent.tries("git commit -am Change").has("its result has not come"));
        if is_edited {
            agent.writes("src/b.ts", "meanwhile\n");
        }
        agent.session.prompt(&format!(
            "<task-notification>\n<task-id>b{at}</task-id>\n<status>{status}</status>\n\
             <summary>Background command \"pnpm test\" {summary}</summary>\n</task-notification>"
        ));
        assert_eq!(decision(&scratch), wanted, "{summary}");
    }
}

fn copilot_calls(scratch: &Scratch, tool: &str, arguments: &Value, result: &str) {
    let mut payload =
        json!({ "sessionId": "one", "timestamp": 1, "cwd": scratch.root, "toolName": tool, "toolArgs": arguments });
    scratch.feed(&["hook", "copilot", "preToolUse"], payload.to_string()).exits(0);
    payload["toolResult"] = json!({ "resultType": "success", "textResultForLlm": result });
    scratch.feed(&["hook", "copilot", "postToolUse"], payload.to_string()).exits(0);
}

#[test]
fn copilot_clis_read_of_the_shell_brings_the_result() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    let still_running = "<command with shellId: 7 is still running after 30 seconds. Use read_bash to keep waiting.>";
    let read = |result: &str| copilot_calls(&scratch, "read_bash", &json!({ "shellId": "7" }), result);
    let start = |line: &str| copilot_calls(&scratch, "bash", &json!({ "command": line }), still_running);
    for (status, wanted) in [(0, ""), (1, "ask")] {
        scratch.write("src/a.ts", status.to_string());
        start("pnpm test");
        read(still_running);
        read("<shellId: 8 completed with exit code 0>");
        assert_eq!(decision(&scratch), "deny");
        read(&format!("Done.\n<shellId: 7 completed with exit code {status}>"));
        assert_eq!(decision(&scratch), wanted);
    }

    // The same shell may go on to run something else.
    scratch.write("src/a.ts", "other");
    start("pnpm test");
    start("sleep 40");
    read("<shellId: 7 completed with exit code 0>");
    assert_eq!(decision(&scratch), "deny");
}

#[test]
fn vs_codes_last_line_brings_the_result() {
    let scratch = workshop(&[BEFORE_COMMIT]);
    for (at, (result, wanted)) in [
        ("3 passed", ""),
        ("1 failed\n\nCommand exited with code 1", "ask"),
        ("Note: The command timed out and was moved to background terminal with ID 5", "deny"),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.write("src/a.ts", result);
        for event in ["PreToolUse", "PostToolUse"] {
            let payload = json!({
                "session_id": "one", "timestamp": "2026-01-01T00:00:00.000Z", "cwd": scratch.root,
                "hook_event_name": event, "tool_use_id": format!("call-{at}__vscode-1"), "tool_name": "run_in_terminal",
                "tool_input": { "command": "pnpm test" }, "tool_response": result,
            });
            scratch.feed(&["hook", "claude"], payload.to_string()).exits(0);
        }
        assert_eq!(decision(&scratch), wanted, "{result}");
    }
}
