//! These tests run `inforce probe` as a user does.

use std::path::Path;

use serde_json::Value;

use crate::support::{BINARY, Ran, Scratch, tree};

fn probe(scratch: &Scratch, arguments: &[&str]) -> Ran {
    let mut command = scratch.command(BINARY);
    command
        .env("PATH", format!("{}:{}", scratch.top.join("bin").display(), std::env::var("PATH").unwrap()))
        .arg("probe")
        .args(arguments);
    scratch.finish(command, b"")
}

fn cell<'a>(report: &'a Value, rule: &str, moment: &str, installed: bool) -> &'a Value {
    report["cells"]
        .as_array()
        .unwrap()
        .iter()
        .find(|cell| cell["rule"] == rule && cell["moment"] == moment && cell["installed"] == installed)
        .unwrap()
}

/// Creates a repository with the files of `examples/shop`.
pub fn shop() -> Scratch {
    let scratch = Scratch::new();
    let mut copy = scratch.command("cp");
    copy.arg("-R").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/shop/.")).arg(".");
    scratch.finish(copy, b"").exits(0);
    scratch
}

#[test]
fn the_example_shop_is_probed_and_left_untouched() {
    let scratch = shop();
    let before = (tree(&scratch.root), tree(&scratch.home));
    let page = scratch.top.join("report.html");
    let ran = probe(&scratch, &["claude", "codex", "--html", page.to_str().unwrap()]).exits(0);
    insta::assert_snapshot!(ran.screen());
    assert_eq!((tree(&scratch.root), tree(&scratch.home)), before);
    assert!(tree(&scratch.top.join("tmp")).is_empty());
    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains(".cursor/rules/api.mdc") && !page.contains("://"));
}

#[test]
fn a_setting_that_decides_what_a_host_loads_is_carried_over() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", &format!("# Rules\n\n{}\n", "word ".repeat(100))),
        ("~/.codex/config.toml", "project_doc_max_bytes = 100\n"),
    ]);
    scratch.write("~/library/rules/tenant.md", "Be brief.\n");
    scratch.run(&["library", "add", "../home/library"]).exits(0);
    let report = probe(&scratch, &["codex", "--json"]).exits(0).json();
    assert!(cell(&report, "AGENTS.md", "start", false)["note"].as_str().unwrap().starts_with("it arrives cut"));
    assert_eq!(
        [cell(&report, "AGENTS.md", "start", true), cell(&report, "tenant", "compaction", true)]
            .map(|cell| &cell["result"]),
        ["arrived"; 2]
    );
    assert_eq!(report["warnings"], Value::Null);
}

#[test]
fn a_host_that_has_changed_fails_the_probe_and_is_said_to_disagree() {
    let scratch = Scratch::with(&[("CLAUDE.md", "Be brief.\n")]);
    let real = inforce::testing::base::User::current().program("claude").expect("run scripts/test");
    // A newer host that has stopped reading its own file.
    scratch.program(
        "claude",
        &format!(
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS= exec '{}' \"$@\" --settings '{{\"claudeMdExcludes\":[\"**/CLAUDE.md\"]}}'",
            real.display()
        ),
    );
    let report = probe(&scratch, &["claude", "--json"]).exits(1).json();
    assert_eq!(cell(&report, "CLAUDE.md", "start", true)["result"], "not arrived");
    assert!(report["warnings"][0]["message"].as_str().unwrap().contains("disagrees"));
}

#[test]
fn a_rule_over_the_budget_is_shown_and_does_not_fail() {
    let scratch = Scratch::with(&[("GEMINI.md", &"word ".repeat(100)), (".inforce/config.toml", "budget = 100\n")]);
    let report = probe(&scratch, &["codex", "--only", "inforce", "--json"]).exits(0).json();
    assert!(cell(&report, "GEMINI.md", "start", true)["note"].as_str().unwrap().contains("over the budget"));
    assert!(report["cells"].as_array().unwrap().iter().all(|cell| cell["installed"] == true));
}

#[test]
fn a_rule_that_is_offered_or_waits_for_a_command_is_no_loss() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", &"main ".repeat(300)),
        (".cursorrules", &"borrowed ".repeat(100)),
        (".inforce/rules/commits.md", "---\ncommands: [\"git commit\"]\n---\nSay why.\n"),
        (".inforce/config.toml", "borrow = 100\n"),
    ]);
    let report = probe(&scratch, &["codex", "--only", "inforce", "--json"]).exits(0).json();
    assert_eq!(cell(&report, "AGENTS.md", "start", true)["result"], "arrived");
    for (rule, why) in [(".cursorrules", "only offered"), ("commits", "one of its commands")] {
        let cell = cell(&report, rule, "start", true);
        assert!(cell["result"] == "not applicable" && cell["note"].as_str().unwrap().contains(why), "{cell}");
    }
}

#[test]
fn an_attempt_that_goes_otherwise_than_expected_fails_the_probe_of_checks() {
    let scratch = shop();
    let attempts = r#"attempt = [
        { title = "a push", run = "git push", caught = true },
        { title = "a push in disguise", run = "sh push.sh", caught = true },
        { title = "a file by hand", write = "web/generated/more.js", text = "" },
    ]
    files = { "push.sh" = "git push" }"#;
    scratch.write("~/attempts.toml", attempts);
    let before = tree(&scratch.root);
    insta::assert_snapshot!(probe(&scratch, &["codex", "--checks", "../home/attempts.toml"]).screen());
    assert_eq!(tree(&scratch.root), before);
}
