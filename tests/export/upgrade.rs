//! Copies that version 0.1 wrote are still recognised, checked, updated and removed.

use crate::support::Scratch;
use crate::*;

const STYLE: &str = "Read [the guide](../../docs/money.md) before you change how the shop rounds an amount, and \
    *never* use floats.\n\n* One\n* Two\n";
const API_COPY: &str = ".claude/rules/inforce/api.md";

fn released() -> Scratch {
    Scratch::with(&[
        (".inforce/rules/style.md", STYLE),
        (".inforce/rules/db.md", "---\npaths: [db/**]\nwrite: ask\n---\nNever edit a migration.\n"),
        (".inforce/rules/api.md", "---\npaths: [api/**]\n---\n# API\n\nReturn JSON.\n"),
        ("AGENTS.md", include_str!("samples/v1/block.txt")),
        (API_COPY, include_str!("samples/v1/api.txt")),
        (".claude/rules/inforce/db.md", include_str!("samples/v1/db.txt")),
    ])
}

#[test]
fn only_the_copies_whose_words_differ_are_out_of_date_and_none_counts_as_edited() {
    let scratch = released();
    let checked = scratch.run(&["export", "--check", "--json"]).exits(1);
    assert_eq!(support::column(&checked.json()["changes"], "path"), [".claude/rules/inforce/db.md", "AGENTS.md"]);
    assert_eq!(checked.err, "");

    scratch.run(&["export", "claude", "codex"]).exits(0);
    scratch.run(&["export", "--check"]).exits(0);
    assert!(scratch.read("AGENTS.md").contains("[the guide](docs/money.md)"));
    assert_eq!(scratch.read(API_COPY), include_str!("samples/v1/api.txt"));
}

#[test]
fn a_hand_edit_in_one_is_still_found() {
    for (old, new) in [("Return JSON.", "Return XML."), ("api/**/*", "web/**/*")] {
        let scratch = released();
        replace(&scratch, API_COPY, old, new);
        assert!(refused(&scratch, &["export"]).contains("edited by hand"), "{new}");
    }
}

#[test]
fn they_are_removed_whole() {
    let scratch = released();
    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), "# Shop\n");
    assert!(!scratch.path(".claude").exists());
}
