//! These tests cover a rule's track record, and the advice that follows from it.

use serde_json::json;

use crate::session::*;
use crate::support::{Scratch, column};
use crate::*;

const STAGED: (&str, &str) = (
    ".inforce/rules/no-log.md",
    "---\npaths: [src/**]\nforbid: ['console\\.log']\nseverity: warn\n---\nUse the logger.\n",
);
const COMMAND: (&str, &str) =
    (".inforce/rules/no-npm.md", "---\ncommands: [npm]\nrun: deny\nseverity: warn\n---\nUse pnpm.\n");
const TWO_LINES: &str = "console.log(1)\nconsole.log(2)\n";

/// Plays a session that adds two forbidden lines and then rewrites them as `last`.
fn session_with<'a>(scratch: &'a Scratch, number: usize, last: &str) -> Session<'a> {
    let session = started(scratch, "claude", number);
    let path = format!("src/{number}.ts");
    session.script(&path, TWO_LINES);
    session.script(&path, last);
    session.stop();
    session
}

#[test]
fn a_staged_rule_whose_findings_get_fixed_is_ready_to_block_even_after_pruning() {
    let scratch = Scratch::with(&[STAGED, COMMAND, ("~/.config/inforce/config.toml", "keep_sessions = 1\n")]);
    for number in 0..5 {
        assert!(!scratch.run(&["report"]).out.contains("ready to block"));
        let session = session_with(&scratch, number, if number == 0 { "console.log(1)\n" } else { "log(1)\n" });
        for _ in 0..3 {
            assert!(session.run("npm install", true, || ()).has("inforce warns"));
        }
        set_age(&ledger(&scratch, "claude", &number.to_string()), DAY * 2);
    }
    assert!(!ledger(&scratch, "claude", "0").exists());

    let report = report(&scratch);
    let fields = ["fired", "sessions", "fixable", "fixed", "repeated"];
    assert_eq!(numbers(&row(&report, "no-log")["track_record"], fields), [10, 5, 10, 9, 0]);
    assert_eq!(numbers(&row(&report, "no-npm")["track_record"], fields), [15, 5, 0, 0, 10]);
    assert_eq!(numbers(&report["total"], ["findings", "stopped", "refusals", "holds"]), [25, 0, 0, 0]);
    insta::with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d", "DAY")] }, {
        insta::assert_snapshot!(scratch.run(&["report", "--html", "../page.html"]).screen());
    });
    assert!(scratch.read("../page.html").contains("<h2>Staged rules</h2>"));

    scratch.run(&["rule", "promote", "no-log"]).exits(0);
    assert_eq!(column(&crate::report(&scratch)["advice"], "kind"), ["second-look"]);
}

#[test]
fn an_exemption_is_an_override_and_no_fix() {
    let scratch = Scratch::with(&[STAGED]);
    for number in 0..3 {
        session_with(&scratch, number, "console.log(1) // inforce-allow: no-log\nlog(2)\n");
    }
    let report = report(&scratch);
    assert_eq!(numbers(&row(&report, "no-log")["track_record"], ["fired", "fixed", "exemptions"]), [6, 3, 3]);
    assert!(report["advice"][0]["message"].as_str().unwrap().contains("3 exemptions added"), "{report:#}");
}

#[test]
fn approved_questions_and_turns_left_open_ask_for_a_second_look_at_a_rule_that_blocks() {
    let scratch = Scratch::with(&[
        (".inforce/rules/tags.md", "---\ncommands: [git tag]\nrun: ask\n---\nAsk first.\n"),
        (".inforce/rules/no-log.md", "---\npaths: [src/**]\nforbid: ['console\\.log']\n---\nUse the logger.\n"),
    ]);
    let session = started(&scratch, "claude", "one");
    for (id, is_approved) in [("a", true), ("b", false), ("c", true), ("d", true)] {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git tag v1" }, "tool_use_id": id });
        assert_eq!(session.send("PreToolUse", call.clone()).decision, "ask");
        if is_approved {
            // The hook is registered twice.
            session.send("PostToolUse", call.clone());
            session.send("PostToolUse", call);
        }
        session.answered();
    }
    for turn in 0..2 {
        session.prompt("Go on.");
        session.script(&format!("src/{turn}.ts"), TWO_LINES);
        for _ in 0..4 {
            session.stop();
        }
    }
    let report = report(&scratch);
    assert_eq!(numbers(&row(&report, "tags")["track_record"], ["blocked", "approvals"]), [4, 3]);
    assert_eq!(numbers(&row(&report, "no-log")["track_record"], ["blocked", "left_open"]), [4, 2]);
    assert_eq!(numbers(&report["total"], ["findings"]), [8]);
    assert_eq!(
        (column(&report["advice"], "kind"), &report["advice"][0]["rules"]),
        (vec!["second-look"], &json!(["tags"]))
    );
}

#[test]
fn a_rule_that_keeps_being_switched_off_needs_a_second_look() {
    let scratch = Scratch::with(&[STAGED]);
    started(&scratch, "claude", "one");
    for state in ["off", "on", "off", "on"] {
        scratch.run(&["switch", state, "no-log"]).exits(0);
    }
    assert_eq!(report(&scratch)["advice"], json!([]));
    scratch.run(&["switch", "off", "no-log"]).exits(0);
    assert!(scratch.run(&["report"]).out.contains("keeps being overridden: switched off 3 times"));
}

#[test]
fn a_warning_that_no_model_heard_is_no_evidence() {
    let rule = "---\npaths: [src/**]\nneeds: make test\nseverity: warn\n---\nTest it.\n";
    let scratch = Scratch::with(&[(".inforce/rules/tested.md", rule)]);
    for number in 0..10 {
        let session = started(&scratch, "claude", number);
        session.script(&format!("src/{number}.ts"), "start()\n");
        session.stop();
        if number == 0 {
            assert!(session.prompt("Go on.").has("inforce warns"));
        }
    }
    let report = report(&scratch);
    assert_eq!(numbers(&row(&report, "tested")["track_record"], ["fired", "unheard"]), [10, 9]);
    assert_eq!(row(&report, "tested")["readiness"], "undecided");
}
