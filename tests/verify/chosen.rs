//! These tests cover `verify --rule`, and the summary of a long result.

use crate::support::column;
use crate::{GENERATED, NO_LOG, project};

#[test]
fn only_the_named_rules_apply() {
    let todo = ("todo", "status: proposed\nforbid: [TODO]");
    let scratch = project(&[NO_LOG, GENERATED, todo, ("broken", "forbid: ['(']")]);
    scratch.write("web/.inforce/rules/nested.md", "---\nforbid: [x]\n---\nText.\n");
    scratch.commit();
    scratch.write("src/a.ts", "console.log(1) // TODO\n");
    scratch.write("gen/a.ts", "a\n");
    let found = |arguments: &[&str], code: i32| {
        let report = scratch.run(&[&["verify", "--json"], arguments].concat()).exits(code).json();
        column(&report["findings"], "rule").join(" ")
    };
    assert_eq!(found(&[], 2), "generated no-log");
    assert_eq!(found(&["--rule", "no-log", "--rule", "no-log"], 1), "no-log");
    assert_eq!(found(&["--rule", "generated"], 0), "generated");
    assert_eq!(found(&["--rule", "todo", "--rule", "generated"], 1), "generated todo");
    assert_eq!(found(&["--rule", "todo", "--all"], 1), "todo");
    assert_eq!(found(&["--rule", "nested"], 0), "");
    assert_eq!(found(&["--rule", "broken"], 2), "");
}

#[test]
fn a_name_that_selects_no_check_is_an_error() {
    let retired = ("old", "status: superseded\nforbid: [x]");
    let scratch = project(&[NO_LOG, retired, ("push", "commands: [git push]\nrun: deny"), ("prose", "hosts: [codex]")]);
    scratch.commit();
    scratch.write(".inforce/rules/new.md", "---\nforbid: [x]\n---\nText.\n");
    let cases = [
        ("no-lag", "did you mean `no-log`?"),
        ("new", "HEAD has no rule `new`"),
        ("old", "is superseded"),
        ("push", "no check that a diff can show"),
        ("prose", "has no check"),
    ];
    for (id, cause) in cases {
        let ran = scratch.run(&["verify", "--rule", "no-log", "--rule", id]).exits(2);
        assert!(ran.err.contains(cause), "{ran:?}");
    }
    scratch.run(&["verify", "--all", "--rule", "no-lag"]).exits(2);
}

#[test]
fn the_table_of_all_counts_the_findings_of_any_kind() {
    let scratch = project(&[("short", "paths: [src/**]\nmax_lines: 1")]);
    scratch.write("src/a.ts", "a\nb\n");
    let out = scratch.run(&["verify", "--all"]).exits(1).out;
    assert!(out.contains("1 finding in 1 file"), "{out}");
}

#[test]
fn a_long_result_is_cut_and_ends_in_a_summary_by_rule() {
    let scratch = project(&[NO_LOG, GENERATED, ("todo", "forbid: [TODO]")]);
    scratch.commit();
    scratch.write("src/a.ts", "console.log(1)\n".repeat(500));
    scratch.write("src/z.ts", "console.log(2) // TODO\n");
    scratch.write("gen/a.ts", "a\n");
    let out = scratch.run(&["verify"]).exits(1).out;
    assert_eq!(out.matches(" --> ").count(), 20);
    assert!(out.contains("`todo` forbids") && out.contains("`generated` guards"), "{out}");
    insta::assert_snapshot!(out[out.find("And ").unwrap()..], @r"
    And 483 more findings. Add `--full` to see all, or `--rule ID` for one rule.

    no-log     501 errors in 2 files
    generated  1 warning in 1 file
    todo       1 error in 1 file

    502 errors and 1 warning; 3 changed files read.
    ");
    assert_eq!(scratch.run(&["verify", "--full"]).out.matches(" --> ").count(), 503);
    assert_eq!(scratch.run(&["verify", "--all"]).out.matches(" --> ").count(), 20);
    assert_eq!(scratch.run(&["verify", "--json"]).json()["findings"].as_array().unwrap().len(), 503);
    assert_eq!(scratch.run(&["verify", "--sarif"]).json()["runs"][0]["results"].as_array().unwrap().len(), 503);
}
