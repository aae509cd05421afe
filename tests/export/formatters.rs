//! Formatting a copy does not count as an edit, and does not make the copy stale.
//!
//! The samples are what Prettier 3 made of this export with `--prose-wrap always --print-width 40 --tab-width 4
//! --single-quote --no-semi`. They also hold the digests in the marks to their format.

use crate::session::{SILENT, Session};
use crate::support::Scratch;
use crate::*;

const RULE: &str = include_str!("samples/rule.txt");
const COPY: &str = ".claude/rules/inforce/db.md";

fn formatted() -> Scratch {
    Scratch::with(&[
        (ALWAYS.0, RULE),
        (".inforce/rules/code.md", "```js\nconst total = add(\"a\", \"b\");\n```\n"),
        (DB.0, "---\npaths: [db/**]\n---\n# Schema\n\n* Never edit a migration that has *run* in production.\n"),
        ("db/a.sql", ""),
        ("AGENTS.md", include_str!("samples/prettier/block.txt")),
        (COPY, include_str!("samples/prettier/db.txt")),
    ])
}

#[test]
fn formatted_copies_are_current_and_stay_as_they_are() {
    let scratch = formatted();
    let before = tree(&scratch);
    scratch.run(&["export", "--check"]).exits(0);
    scratch.run(&["export", "claude", "codex"]).exits(0);
    assert_eq!(tree(&scratch), before);
    assert!(scratch.read("AGENTS.md").contains(r#"const total = add("a", "b");"#), "the example was formatted");
}

#[test]
fn they_follow_a_changed_rule_and_are_removed_without_force() {
    let scratch = formatted();
    replace(&scratch, ALWAYS.0, "Round once", "Round twice");
    replace(&scratch, DB.0, "db/**", "sql/**");
    assert_eq!(scratch.run(&["export", "--check"]).exits(1).err, "");
    scratch.run(&["export", "claude", "codex"]).exits(0);
    assert!(scratch.read("AGENTS.md").contains("Round twice") && scratch.read(COPY).contains("sql/**"));

    formatted().run(&["export", "--remove"]).exits(0);
}

#[test]
fn a_hand_edit_in_a_formatted_copy_is_still_found() {
    let edits = [("AGENTS.md", "once", "twice"), ("AGENTS.md", "&#64;", "@"), (COPY, "'db/**/*'", "'sql/**/*'")];
    for (file, old, new) in edits {
        let scratch = formatted();
        replace(&scratch, file, old, new);
        assert!(refused(&scratch, &["export"]).contains("edited by hand"), "{new}");
    }
}

#[test]
fn a_hook_neither_repeats_nor_corrects_them() {
    let scratch = formatted();
    let claude = Session::new(&scratch, "claude");
    let said = claude.start();
    assert!(!said.has("cents") && !said.has("No longer"), "{said:?}");
    assert_eq!(claude.read("db/a.sql"), SILENT);
}
