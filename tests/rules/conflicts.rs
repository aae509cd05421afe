//! These tests cover rule files that git could not merge.

use crate::support::{Scratch, column};
use crate::{NONE, says};

const FILE: &str = ".inforce/rules/a.md";

/// Runs a real merge of two edits of one rule, which stops at its conflict.
fn merged(base: &str, ours: &str, theirs: &str, style: &str) -> Scratch {
    let scratch = Scratch::with(&[(FILE, base)]);
    scratch.commit();
    scratch.git(&["switch", "-qc", "theirs"]);
    scratch.write(FILE, theirs);
    scratch.commit();
    scratch.git(&["switch", "-q", "main"]);
    scratch.write(FILE, ours);
    scratch.commit();
    let mut merge = scratch.command("git");
    merge.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
    merge.args(["-c", &format!("merge.conflictStyle={style}"), "merge", "theirs"]);
    scratch.finish(merge, b"").exits(1);
    scratch
}

fn guard(paths: &str) -> String {
    format!("---\npaths:{paths}\nwrite: deny\n---\nGenerated.\n")
}

#[test]
fn a_guard_keeps_the_paths_of_both_sides() {
    for (style, before) in [("merge", " "), ("merge", "\n  - "), ("diff3", "\n  - ")] {
        let [base, ours, theirs] = ["old", "ours", "theirs"].map(|name| guard(&format!("{before}{name}/**")));
        let scratch = merged(&base, &ours, &theirs, style);
        let refused = ["ours/a", "theirs/a", "old/a", "src/a"].map(|file| scratch.refuses(file));
        assert_eq!(refused, [true, true, false, false], "{}", scratch.read(FILE));
        assert_eq!(scratch.findings(), [format!("merge-conflict {FILE}")]);
        says(&scratch.run(&["check"]).exits(1).screen(), &["merge conflict"]);
    }
}

#[test]
fn the_stricter_side_wins_and_a_side_without_a_guard_widens_none() {
    let sides = |ours: &str, theirs: &str| {
        Scratch::with(&[(
            FILE,
            &format!("---\r\n<<<<<<< HEAD\r\n{ours}\r\n=======\r\n{theirs}\r\n>>>>>>> b\r\n---\r\nText."),
        )])
    };
    let scratch = sides("paths: [a/**, \"!a/free/**\"]\nwrite: ask", "paths: a/**\nwrite: deny\nforbid: ['x']");
    let rules = scratch.rules(&["list"]);
    assert_eq!(column(&rules, "write"), ["deny"]);
    assert_eq!(rules[0]["paths"], serde_json::json!(["a/**"]));
    assert_eq!(rules[0]["forbid"], serde_json::json!(["x"]));

    let scratch = sides("description: For all", "paths: a/**\nwrite: deny");
    assert_eq!(["a/x", "b/x"].map(|file| scratch.refuses(file)), [true, false]);
    let scratch = sides("paths: a/**", "paths: b/**");
    assert_eq!(scratch.ids(&["list"]), NONE);
    says(&scratch.faults(), &["a.md:2", "this rule is not delivered"]);
}

#[test]
fn a_guard_outlives_a_conflict_of_the_whole_file_and_a_forgotten_marker() {
    let whole = format!("<<<<<<< HEAD\n{}=======\n{}>>>>>>> b\n", guard(" a/**"), guard(" b/**"));
    for text in [whole, guard("\n<<<<<<< HEAD\n  - a/**\n  - b/**"), guard("\n  - a/**\n=======\n  - b/**\n>>>>>>> b")]
    {
        let scratch = Scratch::with(&[(FILE, &text)]);
        assert_eq!(["a/x", "b/x", "c/x"].map(|file| scratch.refuses(file)), [true, true, false], "{text}");
    }
}

#[test]
fn markers_in_the_text_are_an_error_and_the_text_still_arrives() {
    let text = "Title\n=======\n<<<<<<< HEAD\nTabs.\n=======\nSpaces.\n>>>>>>> b";
    let scratch = Scratch::with(&[("AGENTS.md", text), (FILE, &format!("---\npaths: src/**\n---\n{text}"))]);
    assert_eq!(scratch.texts(&["resolve", "--path", "src/a"]), [text, text]);
    says(&scratch.faults(), &["error: ", "AGENTS.md:3", "a.md:6"]);
}

#[test]
fn an_example_a_heading_and_a_banner_are_no_conflict() {
    let text = "Merging\n=======\n\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> b\n```\n\n>>>>>>> NOTE <<<<<<<\n";
    assert_eq!(Scratch::with(&[("AGENTS.md", text)]).findings(), NONE);
}
