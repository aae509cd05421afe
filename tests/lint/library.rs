//! These tests run `check` in a library's own repository.

use crate::{finds, is_clean};

const GUARD: (&str, &str) = ("rules/gen.md", "---\npaths: [\"src/gen/**\"]\nwrite: deny\n---\nRun `make gen`.\n");

#[test]
fn a_librarys_rules_are_read_and_not_held_to_its_own_files() {
    let cites = ("projects/pay/cards.md", "See `rules/missing.md`.\n");
    let scratch = finds(&[GUARD, cites, ("Makefile", "test:\n")], &[]);
    assert_eq!(scratch.run(&["check", "--json"]).json()["files"], 2);
}

#[test]
fn a_librarys_faults_are_shown_with_their_lines() {
    let files = [
        ("rules/a.md", "---\npaths: [\"src/**\"]\nwrite: deny\nNever.\n"),
        ("rules/b.md", "---\nforbid: ['log(']\n---\nNo logs.\n"),
        ("rules/c.md", "---\nwrite: deny\n---\nUse\u{200b} tabs.\n\n@./gone.md\n"),
    ];
    let expected = [
        "error frontmatter-unclosed rules/a.md:1",
        "error forbid-broken rules/b.md:2",
        "warning guard-without-paths rules/c.md:2",
        "warning invisible-character rules/c.md:4",
        "error import-missing rules/c.md:6",
    ];
    let shown = finds(&files, &expected).run(&["check"]).exits(1).out;
    assert!(shown.contains("| forbid: ['log(']"), "{shown}");
}

#[test]
fn a_folder_of_other_rules_is_no_library() {
    is_clean(&[("rules/no-eval.md", "---\ntitle: no-eval\n---\n@./gone.md\n")]);
}
