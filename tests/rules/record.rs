//! These tests cover `inforce rule add`, `accept` and `supersede`.

use std::fs;

use crate::support::{BINARY, Scratch, column, tree};
use crate::{NONE, rule, says, utf16};

const A: &str = ".inforce/rules/a.md";

#[test]
fn an_added_rule_is_a_plain_file_that_reads_back() {
    let scratch = Scratch::new();
    let options =
        ["--path", "db/**", "--path", "*.{sql,psql}", "--write", "ask", "--description", "Say \"no\": # always"];
    let ran = scratch.run(&[&["rule", "add", "db/schema", "- Ask first."], &options[..]].concat()).exits(0);
    insta::assert_snapshot!(format!("{}\n{}", ran.screen(), scratch.read(".inforce/rules/db/schema.md")));
    let shown = scratch.rules(&["show", "db/schema"]);
    assert_eq!(shown[0]["description"], "Say \"no\": # always");
    assert_eq!(scratch.texts(&["resolve", "--path", "x/a.psql"]), ["- Ask first."]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_text_comes_from_stdin_or_else_from_the_editor() {
    let scratch = Scratch::new();
    scratch.feed(&["rule", "add", "a"], "Piped.\r\n").exits(0);
    scratch.program("edit", "[ \"$1\" = --wait ] && echo Edited. > \"$2\"");
    let edit = |id: &str, editor: &str| {
        let mut command = scratch.command(BINARY);
        command.args(["rule", "add", id]).env("EDITOR", editor);
        scratch.finish(command, b"")
    };
    edit("b", "edit --wait").exits(0);
    says(&edit("c", "edit").exits(2).err, &["the editor `edit` failed"]);
    says(&edit("d", "true").exits(2).err, &["no text"]);
    assert_eq!(scratch.texts(&["resolve"]), ["Piped.", "Edited."]);
}

#[test]
fn a_draft_keeps_its_own_frontmatter() {
    let scratch = Scratch::new();
    scratch.feed(&["rule", "add", "a", "--proposed"], rule("paths: src/**")).exits(0);
    assert_eq!(scratch.read(A), rule("paths: src/**\nstatus: proposed"));
    scratch.feed(&["rule", "add", "b"], rule("status: proposed")).exits(0);
    assert_eq!(scratch.ids(&["resolve", "--all"]), NONE);
}

#[test]
fn a_rule_that_could_not_be_read_back_is_not_written() {
    let scratch = Scratch::new();
    let cases = [
        (&[][..], String::new(), "no text"),
        (&["--propsed"], "Text.".to_owned(), "no option `--propsed`"),
        (&["--path", "src/{a"], "Text.".to_owned(), "is broken"),
        (&["--write", "deny"], "Text.".to_owned(), "--path"),
        (&[], "---\npaths: src/**\nText.".to_owned(), "never closed"),
        (&[], "a".repeat(5 << 20), "limit of 4 MiB"),
    ];
    for (arguments, input, cause) in cases {
        says(&scratch.feed(&[&["rule", "add", "a"], arguments].concat(), input).exits(2).err, &[cause]);
        assert!(tree(&scratch.root).is_empty(), "{cause}");
    }
}

#[test]
fn an_id_cannot_leave_the_folder_or_overwrite_a_rule() {
    let scratch = Scratch::with(&[(A, "Kept.")]);
    let (before, absolute) = (tree(&scratch.top), scratch.top.join("x").display().to_string());
    for id in ["../x", "b/../../x", &absolute, "..\\x", "", ".", "b/", ".hidden", "node_modules/x", "a", "A", "a.md"] {
        says(&scratch.run(&["rule", "add", id, "New."]).exits(2).err, &["help: "]);
        assert_eq!(tree(&scratch.top), before, "{id}");
    }
}

#[test]
fn adding_a_rule_that_a_final_one_overrules_says_so() {
    let scratch = Scratch::with(&[("~/.config/inforce/rules/a.md", &rule("final: true"))]);
    says(&scratch.run(&["rule", "add", "a", "New."]).exits(0).err, &["cannot replace", "final"]);
}

#[test]
fn a_proposed_rule_is_in_force_once_accepted_and_then_retires_the_old_one() {
    let scratch = Scratch::with(&[(A, "Old."), (".inforce/rules/b.md", &rule("status: proposed\nsupersedes: a"))]);
    assert_eq!(scratch.ids(&["resolve"]), ["a"]);
    scratch.run(&["rule", "accept", "b"]).exits(0);
    assert_eq!(scratch.ids(&["resolve"]), ["b"]);
    assert_eq!(scratch.read(A), "---\nstatus: superseded\n---\nOld.");
    says(&scratch.run(&["rule", "accept", "b"]).exits(0).out, &["Nothing was changed"]);
    says(&scratch.run(&["rule", "accept", "a"]).exits(2).err, &["is superseded"]);
}

#[test]
fn accept_changes_no_other_byte() {
    let layouts = [
        "---\n# Why\nstatus: proposed   # voilà\npaths:\n  - src/**\n---\n\nstatus: proposed?  ",
        "\n---\n  status: proposed\n  paths: src/**\n---\nCafé\n",
    ];
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
    ];
    let scratch = Scratch::new();
    for (layout, save) in layouts.iter().flat_map(|layout| savings.map(|save| (layout, save))) {
        scratch.write(A, save(layout));
        scratch.run(&["rule", "accept", "a"]).exits(0);
        assert_eq!(fs::read(scratch.path(A)).unwrap(), save(&layout.replacen("proposed", "active", 1)), "{layout}");
    }
}

#[test]
fn no_file_changes_if_one_of_them_is_not_utf8() {
    let (new_file, new) = (".inforce/rules/b.md", rule("status: proposed\nsupersedes: [a]"));
    let scratch = Scratch::with(&[(new_file, &new)]);
    for old in [b"Caf\xe9\n".to_vec(), utf16("\u{feff}Café\n", u16::to_le_bytes)] {
        scratch.write(A, &old);
        for arguments in [&["rule", "accept", "b"][..], &["rule", "supersede", "a", "b"]] {
            says(&scratch.run(arguments).exits(2).err, &["a.md:1", "not UTF-8", "save it as UTF-8"]);
            assert_eq!(fs::read(scratch.path(A)).unwrap(), old);
            assert_eq!(scratch.read(new_file), new);
        }
    }
}

#[test]
fn text_on_stdin_that_is_not_utf8_is_refused() {
    let scratch = Scratch::new();
    says(&scratch.feed(&["rule", "add", "a"], b"Caf\xe9\n").exits(2).err, &["not valid UTF-8"]);
    assert!(!scratch.path(A).exists());
}

#[test]
fn supersede_writes_both_files_and_list_names_the_successor() {
    let scratch =
        Scratch::with(&[(A, "Old."), (".inforce/rules/b.md", &rule("supersedes: [\n  x,\n]\n# Why\npaths: src/**"))]);
    scratch.run(&["rule", "supersede", "a", "b"]).exits(0);
    assert_eq!(
        scratch.read(".inforce/rules/b.md"),
        rule("supersedes: [\"x\", \"a\"]\n# Why\npaths: src/**\nstatus: active")
    );
    let rules = scratch.rules(&["list"]);
    assert_eq!(
        (column(&rules, "status"), column(&rules, "replaced_by")),
        (vec!["superseded", "active"], vec!["b", ""])
    );
    for (old, new, cause) in [("b", "b", "itself"), ("b", "a", "itself superseded"), ("gone", "b", "no rule `gone`")] {
        says(&scratch.run(&["rule", "supersede", old, new]).exits(2).err, &[cause]);
    }
}

#[test]
fn a_rule_kept_elsewhere_is_not_edited_and_stays_retired_after_its_successor_is() {
    let scratch = Scratch::with(&[("AGENTS.md", "Old."), (A, "A"), (".inforce/rules/b.md", "B")]);
    scratch.run(&["rule", "supersede", "AGENTS.md", "a"]).exits(0);
    scratch.run(&["rule", "supersede", "a", "b"]).exits(0);
    assert_eq!(scratch.ids(&["resolve"]), ["b"]);
    assert_eq!(scratch.read("AGENTS.md"), "Old.");
}

#[test]
fn two_rules_that_supersede_each_other_both_stay() {
    let scratch = Scratch::with(&[(A, &rule("supersedes: b")), (".inforce/rules/b.md", &rule("supersedes: a"))]);
    assert_eq!(scratch.ids(&["resolve"]), ["a", "b"]);
    says(&scratch.faults(), &["supersede each other", "a.md:2"]);
}
