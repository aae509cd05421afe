//! These tests cover `severity`. A staged rule stops nothing, and each of its findings is told once and recorded.

use serde_json::{Value, json};

use super::agent::Agent;
use super::session::Session;
use super::support::{Scratch, column};
use super::workshop::workshop;
use super::{NO_LOG, project};

const WARNS: &str = "inforce warns";
const STAGED_LOG: (&str, &str) = ("no-log", "paths: [src/**]\nforbid: ['console\\.log\\(']\nseverity: warn");
const STAGED_GUARD: (&str, &str) = ("generated", "paths: [gen/**, log]\nwrite: ask\nseverity: Warning");
const STAGED_RUN: (&str, &str) = ("no-tags", "commands: [git tag]\nrun: deny\nseverity: warn");

/// Returns the staged findings in the last session's receipts, each as its rule and kind.
#[track_caller]
fn receipts(scratch: &Scratch) -> Vec<String> {
    let timeline = scratch.run(&["receipts", "last", "--json"]).exits(0).json();
    let events = timeline["contexts"][0]["events"].as_array().unwrap();
    let findings = events.iter().filter(|event| event["kind"] == "finding").map(|event| &event["finding"]);
    let name = |finding: &Value| format!("{} {}", finding["id"].as_str().unwrap(), finding["kind"].as_str().unwrap());
    findings.filter(|finding| finding["staged"] == true).map(name).collect()
}

#[test]
fn a_staged_check_of_files_is_told_once_after_the_call_and_troubles_nobody() {
    let scratch = workshop(&[STAGED_LOG, STAGED_GUARD]);
    let agent = Agent::new(&scratch);
    // Git ignores `log`, so no snapshot shows that file.
    for (path, text) in [
        ("src/c.ts", "console.log(1)\n"),
        ("src/d.ts", "console.log(2) // inforce-allow: no-log\n"),
        ("gen/a.ts", "new\n"),
        ("log", "x"),
    ] {
        let started = agent.starts_write(path, text);
        let before = &started.before;
        assert!(!before.is_stopped() && !before.has(WARNS) && before.notice.is_empty(), "{path}: {before:?}");
        let text_before = before.text.clone();
        scratch.write(path, text);
        let after = started.ends(0);
        assert_eq!(after.text.matches(WARNS).count(), 1, "{path}: {after:?}");
        assert_eq!((text_before + &after.text).matches("The text of").count(), 1, "{path}: {after:?}");
        assert!(after.has(path) && after.notice.is_empty(), "{after:?}");
        assert!(!after.has("refused") && !after.has("Nothing was"), "{after:?}");
        assert_eq!(agent.session.answered().text, "");
    }
    assert!(agent.script(|| scratch.write("src/a.ts", "console.log(3)\n")).has("src/a.ts:1"));
    assert_eq!(agent.session.stop(), Value::Null);
    assert_eq!(agent.session.prompt("Go on.").text, "");
    let expected = ["no-log forbid", "no-log exemption", "generated write", "generated write", "no-log forbid"];
    assert_eq!(receipts(&scratch), expected);
    assert!(scratch.run(&["receipts", "last"]).out.contains("  staged\n"));
}

#[test]
fn an_edit_that_fails_is_no_finding() {
    let scratch = workshop(&[STAGED_LOG]);
    let agent = Agent::new(&scratch);
    assert!(!agent.starts_write("src/c.ts", "console.log(1)\n").ends(1).has(WARNS));
    assert!(receipts(&scratch).is_empty());
}

#[test]
fn a_staged_command_is_not_held_and_is_told_after_it_ran_unless_another_rule_refused_it() {
    let scratch = workshop(&[STAGED_RUN, ("no-push", "commands: [git push]\nrun: deny")]);
    let agent = Agent::new(&scratch);
    let refused = agent.tries("git tag v0 && git push");
    assert!(refused.has("inforce refused") && !refused.has(WARNS) && !refused.has("no-tags"), "{refused:?}");

    // The hook is registered twice.
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "git tag v1" }, "tool_use_id": "tag" });
    let before = [(); 2].map(|()| agent.session.send("PreToolUse", call.clone()));
    assert!(before.iter().all(|said| said.decision.is_empty() && !said.has(WARNS)), "{before:?}");
    let after = [(); 2].map(|()| agent.session.send("PostToolUse", call.clone()).text).concat();
    assert_eq!(after.matches("- no-tags: a rule restricts the command `git tag`").count(), 1, "{after}");
    assert_eq!((before[0].text.clone() + &after).matches("The text of no-tags.").count(), 1);
    assert_eq!(receipts(&scratch), ["no-tags run"]);
}

#[test]
fn a_host_that_speaks_only_by_denying_holds_no_call_for_a_warning() {
    let scratch = workshop(&[STAGED_RUN]);
    let session = Session::new(&scratch, "kimi");
    session.start();
    for command in ["git tag v1", "ls"] {
        assert_eq!(session.raw("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": command } })), "");
    }
    assert!(session.raw("UserPromptSubmit", json!({ "prompt": "Go on." })).contains(WARNS));
}

#[test]
fn a_staged_need_lets_the_commit_and_the_turn_pass() {
    let before_commit = ("gate", "paths: [src/**]\nneeds: pnpm test\ncommands: [git commit]\nseverity: warn");
    let scratch = workshop(&[before_commit, ("end", "paths: [src/**]\nneeds: pnpm lint\nseverity: warn")]);
    let agent = Agent::new(&scratch);
    agent.writes("src/a.ts", "changed();\n");
    assert_eq!([agent.session.stop(), agent.session.stop()], [Value::Null, Value::Null]);
    let next = agent.session.prompt("Commit it.");
    assert_eq!(next.text.matches("the rule end needs `pnpm lint`").count(), 1, "{next:?}");

    let commit = agent.runs("git commit -qam Change");
    assert!(!commit.is_stopped() && commit.has("the rule gate needs `pnpm test`"), "{commit:?}");
    assert_eq!(receipts(&scratch), ["end needs", "gate needs"]);
}

#[test]
fn an_agent_may_edit_a_staged_rule_but_not_stage_one_that_blocks() {
    let scratch = workshop(&[NO_LOG, STAGED_RUN, ("vendor", "paths: [vendor/**]\nwrite: deny\nseverity: error")]);
    let agent = Agent::new(&scratch);
    let edited = agent.writes(".inforce/rules/no-tags.md", "Tag freely.\n");
    assert!(!edited.is_stopped() && !edited.has("weakened"), "{edited:?}");
    agent.may(&["inforce rule promote no-tags", "inforce rule accept no-tags --warn"]);

    let told = agent.script(|| {
        scratch.write(".inforce/rules/no-log.md", format!("---\n{}\n---\nText.\n", STAGED_LOG.1));
        scratch.write(".inforce/rules/vendor.md", "---\npaths: [vendor/**]\nwrite: deny\n---\nText.\n");
    });
    assert!(told.has("no-log now only warns") && told.has("vendor no longer has `severity: error`"), "{told:?}");
    let findings = &scratch.run(&["verify", "--strict", "--json"]).exits(1).json()["findings"];
    assert_eq!(column(findings, "rule"), ["no-log", "vendor"]);
}

#[test]
fn verify_prints_staged_findings_and_passes_even_when_strict() {
    let scratch = workshop(&[STAGED_LOG, STAGED_GUARD]);
    scratch.write("src/a.ts", "console.log(1)\nconsole.log(2) // inforce-allow: no-log\n");
    scratch.write("src/b.ts", "b\0");
    scratch.write("gen/a.ts", "new\n");
    let findings = &scratch.run(&["verify", "--strict", "--json"]).exits(0).json()["findings"];
    assert_eq!(column(findings, "code"), ["guarded-change", "forbidden-line", "exemption-added", "file-turned-binary"]);
    assert!(findings.as_array().unwrap().iter().all(|it| it["severity"] == "warning" && it["staged"] == true));
    assert!(scratch.run(&["verify", "--strict"]).exits(0).out.contains("4 staged findings"));
    scratch.run(&["verify", "--all", "--strict"]).exits(0);
    let sarif = scratch.run(&["verify", "--sarif", "--strict"]).exits(0).json();
    assert_eq!(column(&sarif["runs"][0]["results"], "level"), ["warning"; 4]);
}

#[test]
fn severity_error_makes_a_guard_bind_people_unless_it_has_via() {
    for (keys, exit) in [
        ("write: deny", 0),
        ("write: deny\nseverity: error", 1),
        ("write: ask\nseverity: error", 1),
        ("write: deny\nvia: [make]\nseverity: error", 2),
    ] {
        let scratch = workshop(&[("generated", &format!("paths: [gen/**]\n{keys}"))]);
        assert!(Agent::new(&scratch).writes("gen/a.ts", "new\n").is_stopped(), "{keys}");
        scratch.write("gen/a.ts", "new\n");
        scratch.run(&["verify"]).exits(exit);
        assert_eq!(scratch.run(&["check"]).out.contains("error[check-broken]"), exit == 2);
    }
}

#[test]
fn another_word_is_reported_and_changes_nothing() {
    for (word, exit) in [("high", 0), ("[warn]", 0), ("wran", 1)] {
        let scratch = workshop(&[("no-log", &format!("{}\nseverity: {word}", NO_LOG.1))]);
        assert!(scratch.run(&["check"]).exits(exit).out.contains("severity-unused"));
        scratch.run(&["verify", "--strict"]).exits(0);
        scratch.write("src/a.ts", "console.log(1)\n");
        scratch.run(&["verify"]).exits(1);
    }
}

#[test]
fn in_a_merge_conflict_the_stricter_severity_holds() {
    let scratch =
        project(&[("no-log", &format!("{}\n<<<<<<< ours\nseverity: warn\n=======\n>>>>>>> theirs", NO_LOG.1))]);
    assert!(Agent::new(&scratch).writes("src/a.ts", "console.log(1)\n").has("inforce refused"));
}

#[test]
fn a_librarys_staged_rule_stays_final_and_shows_its_stage() {
    let scratch = project(&[NO_LOG]);
    scratch.write("../team/rules/no-log.md", format!("---\n{}\n---\nShared.\n", STAGED_LOG.1));
    scratch.run(&["library", "add", "../team"]).exits(0);
    let rules = &scratch.run(&["list", "--json"]).exits(0).json()["rules"];
    assert_eq!((column(rules, "status"), column(rules, "severity")), (vec!["active", "overruled"], vec!["warn", ""]));
    assert!(scratch.run(&["show", "no-log"]).exits(0).out.contains("staged, so it only warns"));
    scratch.run(&["export", "codex"]).exits(0);
    assert!(scratch.read("AGENTS.md").contains("This rule is staged"));
}

#[test]
fn the_other_kinds_are_staged_in_the_same_way() {
    let staged = |keys: &str| format!("{keys}\nseverity: warn");
    let scratch = workshop(&[
        ("private", &staged("paths: [gen/**]\nread: deny")),
        ("subject", &staged("message: '^fix: '")),
        ("no-eval", &staged("paths: [src/**]\nsyntax: 'eval($A)'")),
        ("header", &staged("paths: [lib/**]\nrequire: '^// Licence'")),
        ("short", &staged("paths: [src/**]\nmax_lines: 2")),
        ("noted", &staged("paths: [src/**]\nwith: [README.md]")),
    ]);
    scratch.write("log", "Vague\n");
    let agent = Agent::new(&scratch);
    for (response, warnings) in [
        (agent.runs("cat gen/a.ts"), 1),
        (agent.runs("git commit -q --allow-empty -m Vague"), 1),
        (agent.runs("git commit -q --allow-empty -F - < log"), 1),
        (agent.runs("git commit -q --allow-empty -m \"$(date)\""), 1),
        (agent.writes("src/c.ts", "eval(a);\n"), 1),
        (agent.writes("lib/a.ts", "a();\n"), 1),
        (agent.writes("src/d.ts", "a();\nb();\nc();\n"), 1),
        (agent.writes("src/d.ts", "a();\nb();\nc();\nd();\n"), 0),
        (agent.writes("src/d.ts", "a();\n"), 0),
    ] {
        assert!(!response.is_stopped() && response.notice.is_empty(), "{response:?}");
        assert_eq!(response.text.matches(WARNS).count(), warnings, "{response:?}");
    }
    assert_eq!(agent.session.stop(), Value::Null);
    assert_eq!(agent.session.prompt("Go on.").text.matches(WARNS).count(), 1);
    let message = "subject message";
    let expected = [
        "private read",
        message,
        message,
        message,
        "no-eval syntax",
        "header require",
        "short max_lines",
        "noted with",
        "noted with",
    ];
    assert_eq!(receipts(&scratch), expected);

    let report = scratch.run(&["report", "--json"]).exits(0).json();
    let short = report["rules"].as_array().unwrap().iter().find(|row| row["id"] == "short").unwrap();
    assert_eq!([&short["track_record"]["fired"], &short["track_record"]["fixed"]], [1, 1]);
    scratch.run(&["verify", "--base", "HEAD~3", "--strict"]).exits(0);
}
