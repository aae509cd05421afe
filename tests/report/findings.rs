//! These tests cover findings, and what became of them.

use serde_json::json;

use crate::session::*;
use crate::support::Scratch;
use crate::*;

const NO_LOGS: (&str, &str) =
    (".inforce/rules/no-logs.md", "---\npaths: [src/**]\nforbid: ['console\\.log']\n---\nUse the logger.\n");

/// Runs a script by Claude Code's shell tool. `effect` stands for what the script does.
fn run_script(session: &Session<'_>, call_id: &str, effect: impl FnOnce()) {
    let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": "./script" } });
    call["tool_use_id"] = call_id.into();
    session.send("PreToolUse", call.clone());
    effect();
    session.send("PostToolUse", call.clone());
    session.send("PostToolBatch", json!({ "tool_calls": [call] }));
}

#[test]
fn findings_are_stopped_mended_or_left() {
    let scratch = Scratch::with(&[NO_LOGS, ("src/a.ts", "start()\n"), ("src/b.ts", "start()\n")]);
    scratch.commit();
    let session = started(&scratch, "claude", "one");
    let forbidden = json!({ "file_path": scratch.path("src/c.ts"), "content": "console.log(SECRETWORD)\n" });
    assert!(session.tool("Write", forbidden).is_denied());
    session.answered();
    run_script(&session, "breaks", || {
        scratch.write("src/a.ts", "start()\nconsole.log(1)\n");
        scratch.write("src/b.ts", "start()\nconsole.log(2)\n");
    });
    run_script(&session, "mends", || scratch.write("src/a.ts", "start()\nlog(1)\n"));
    session.send("Stop", json!({}));

    let report = report(&scratch);
    let fields = ["findings", "stopped", "mended"];
    assert_eq!(numbers(row(&report, "no-logs"), fields), [3, 1, 1]);
    assert_eq!(numbers(&report["total"], fields), [3, 1, 1]);
    let days = report["days"].as_array().unwrap();
    assert_eq!(days.iter().map(|day| day["findings"].as_u64().unwrap()).sum::<u64>(), 3);

    let shown = scratch.run(&["receipts", "last", "--rule", "no-logs"]).exits(0).out;
    let has_line = |words: [&str; 2]| shown.lines().any(|line| words.iter().all(|word| line.contains(word)));
    assert!(has_line(["finding", "forbid src/b.ts:2"]) && has_line(["fixed", "src/a.ts"]), "{shown}");
    assert!(has_line(["told to continue", "no-logs"]), "{shown}");
    assert!(!scratch.run(&["receipts", "--otlp"]).exits(0).out.contains("SECRETWORD"));
}

#[test]
fn a_command_that_is_held_or_refused_counts_for_its_rule() {
    let scratch = Scratch::with(&[
        (".inforce/rules/commits.md", "---\ncommands: [git commit]\n---\nSay why.\n"),
        (".inforce/rules/pushes.md", "---\ncommands: [git push]\nrun: deny\n---\nNever push.\n"),
    ]);
    let session = started(&scratch, "claude", "one");
    for command in ["git commit -m Change", "git push", "git push origin"] {
        assert!(session.shell(command).is_denied(), "{command}");
        session.answered();
    }
    let report = report(&scratch);
    let fields = ["sessions", "holds", "refusals", "findings", "stopped"];
    assert_eq!(numbers(row(&report, "commits"), fields), [1, 1, 0, 0, 0]);
    assert_eq!(numbers(row(&report, "pushes"), fields), [1, 0, 2, 2, 2]);
}

#[test]
fn a_turn_that_ends_without_a_needed_command_is_one_finding_that_nothing_stopped() {
    let rule = (".inforce/rules/tested.md", "---\npaths: [src/**]\nneeds: make test\n---\nTest it.\n");
    let scratch = Scratch::with(&[rule, ("src/a.ts", "start()\n")]);
    scratch.commit();
    let session = started(&scratch, "claude", "one");
    run_script(&session, "changes", || scratch.write("src/a.ts", "start(now)\n"));
    for _ in 0..3 {
        session.send("Stop", json!({}));
    }
    assert_eq!(numbers(row(&report(&scratch), "tested"), ["findings", "stopped", "mended"]), [1, 0, 0]);
}
