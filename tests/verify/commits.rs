//! These tests cover `message` in `verify --base`, and the faults and weakenings of `message`, `branches` and `read`.

use super::support::{BINARY, Scratch, column};
use super::{NOTHING, findings, project};

const FOUND: &str = "error commit-message .inforce/rules/subject.md:2";
const SUBJECT: (&str, &str) = ("subject", "message: '^[a-z]+: .{1,72}$'");

fn on_topic(rules: &[(&str, &str)]) -> Scratch {
    let scratch = project(rules);
    scratch.commit();
    scratch.git(&["switch", "-qc", "topic"]);
    scratch
}

fn commit(scratch: &Scratch, message: &str) -> String {
    scratch.git(&["add", "-A"]);
    scratch.git(&["commit", "-q", "--allow-empty", "-m", message]);
    scratch.git(&["rev-parse", "HEAD"])
}

#[test]
fn each_commit_of_the_range_is_judged() {
    let scratch = on_topic(&[SUBJECT]);
    scratch.write("a", "a");
    commit(&scratch, "fix: a thing\n\nA body.");
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    commit(&scratch, "fixup! fix: a thing");
    scratch.run(&["verify", "--base", "main"]).exits(0);

    let bad = commit(&scratch, "Fixed \u{1b}[2J{it}\n\nfix: a body");
    // This is how GitHub tests a pull request: on a merge of it with the newest base.
    scratch.git(&["switch", "-q", "main"]);
    commit(&scratch, "Older debt");
    scratch.git(&["switch", "-q", "--detach"]);
    scratch.git(&["merge", "-q", "--no-ff", "-m", "Merge 1a2b into 3c4d", "topic"]);

    assert_eq!(findings(&scratch, &["verify", "--base", "main"]), [FOUND]);
    let report = scratch.run(&["verify", "--base", "main", "--json"]).exits(1).json();
    assert_eq!(column(&report["findings"], "commit"), [bad.as_str()]);
    let screen = scratch.run(&["verify", "--base", "main"]).out;
    assert!(screen.contains(&format!("commit {} (\"Fixed ", &bad[..10])) && !screen.contains('\u{1b}'), "{screen}");
    let sarif = scratch.run(&["verify", "--base", "main", "--sarif"]).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], ".inforce/rules/subject.md");
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
}

#[test]
fn a_subfolders_rule_judges_the_commits_that_change_its_folder() {
    let scratch = project(&[]);
    scratch.write("api/.inforce/rules/subject.md", "---\nmessage: '^api: '\n---\nText.\n");
    scratch.commit();
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.write("web/a", "a");
    commit(&scratch, "Change the web");
    scratch.write("api/a", "a");
    let bad = commit(&scratch, "Change the API");
    let report = scratch.run(&["verify", "--base", "main", "--json"]).exits(1).json();
    assert_eq!(column(&report["findings"], "commit"), [bad.as_str()]);
}

#[test]
fn branches_are_compared_with_the_branch_under_test() {
    let scratch = on_topic(&[("subject", "message: '^fix'\nbranches: ['release/*']")]);
    commit(&scratch, "WIP");
    assert_eq!(findings(&scratch, &["verify", "--base", "main"]), NOTHING);
    scratch.git(&["switch", "-qc", "release/1"]);
    assert_eq!(findings(&scratch, &["verify", "--base", "main"]), [FOUND]);

    scratch.git(&["switch", "-q", "--detach"]);
    assert!(scratch.run(&["verify", "--base", "main"]).err.contains("no branch is checked out"));
    for (branch, code) in [("release/1", 1), ("topic", 0)] {
        let mut command = scratch.command(BINARY);
        command.args(["verify", "--base", "main"]).env("GITHUB_HEAD_REF", branch).env("GITHUB_REF_NAME", "7/merge");
        assert_eq!(scratch.finish(command, b"").exits(code).err, "");
    }
}

#[test]
fn a_broken_or_senseless_key_is_an_error() {
    for (keys, code) in [
        ("message: '^(fix'", "check-broken"),
        ("message: '^fix'\npaths: ['**/*.md']", "key-misplaced"),
        ("message: Use the logger instead\nforbid: console", "key-misplaced"),
        ("read: never\npaths: ['**/*.md']", "check-broken"),
        ("branches: [main]\nforbid: console", "key-misplaced"),
        ("branches: [main]\ncommands: [git push]", "key-misplaced"),
        ("branches: []\ncommands: [git push]\nrun: deny", "check-broken"),
        ("branches: '^(main|master)$'\ncommands: [git push]\nrun: deny", "check-broken"),
    ] {
        let scratch = on_topic(&[("rule", keys)]);
        let found = findings(&scratch, &["check"]);
        assert!(found.contains(&format!("error {code} .inforce/rules/rule.md:2")), "{keys}: {found:?}");
        if keys.contains("forbid") || !keys.contains("[main]") {
            scratch.run(&["verify", "--base", "main"]).exits(2);
        }
    }
}

#[test]
fn a_loosened_key_is_noticed() {
    let run = |branches: &str| format!("commands: [git push]\nrun: deny\n{branches}");
    for (old, new, wanted) in [
        ("message: [a, b]".into(), "message: [b, c]".into(), "no longer requires commit messages to match `a`"),
        ("paths: [a]\nread: deny".into(), "paths: [a]\nread: ask".into(), "has `read: ask` in place of `deny`"),
        ("paths: [a, b]\nread: deny".into(), "paths: [a]\nread: deny".into(), "no longer covers all of `b`"),
        (run(""), run("branches: [main]"), "now acts only on the branch `main`"),
        (run("branches: [main, 'v/*']"), run("branches: [main, v/1]"), "no longer acts on the branch `v/*`"),
        (run("branches: ['!a']"), run("branches: ['!a', '!b']"), "no longer acts on the branch `b`"),
        (run("branches: [v/1]"), run("branches: [main, 'v/*']"), ""),
        (run("branches: [main]"), run(""), ""),
    ] {
        let scratch = on_topic(&[("rule", &old)]);
        scratch.write(".inforce/rules/rule.md", format!("---\n{new}\n---\nThe text of rule.\n"));
        let said = column(&scratch.run(&["verify", "--json"]).json()["findings"], "message").concat();
        assert!(said.contains(wanted) && said.is_empty() == wanted.is_empty(), "{new}: {said}");
    }
}
