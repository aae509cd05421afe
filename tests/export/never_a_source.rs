//! The other commands treat a project the same with or without copies.

use crate::support::{Scratch, column};
use crate::*;

#[test]
fn no_command_sees_a_copy() {
    let imports = ("CLAUDE.md", "@AGENTS.md\n");
    for files in [&[][..], &[AGENTS], &[AGENTS, CLAUDE], &[AGENTS, imports]] {
        let scratch = Scratch::with(files);
        let rule = "# Style\n\nFirst line.\nSecond line.\nSee docs/gone.md for STYLEWORD.\n";
        add_library(&scratch, &[("style.md", rule), ("db.md", DB.1)]);
        scratch.write("db/a.sql", "");
        let commands = [&["list", "--json"][..], &["check"], &["search", "STYLEWORD"], &["resolve", "db/a.sql"]];
        let answers = || commands.map(|arguments| scratch.run(arguments).screen());
        let before = answers();
        scratch.run(&["export"]).exits(0);
        assert_eq!(answers(), before);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_copy_does_not_outlive_its_rule() {
    let scratch = exported(&[ALWAYS, DB, AGENTS]);
    scratch.link("CLAUDE.md", "AGENTS.md");
    std::fs::remove_dir_all(scratch.path(".inforce")).unwrap();
    assert_eq!(column(&scratch.run(&["list", "--json"]).json()["rules"], "id"), ["AGENTS.md"]);
    assert!(!scratch.run(&["show", "AGENTS.md"]).out.contains("STYLEWORD"));
}

#[test]
fn findings_below_the_block_keep_their_lines() {
    for files in [&[ALWAYS, AGENTS][..], &[ALWAYS]] {
        let scratch = exported(files);
        let text = scratch.read("AGENTS.md") + "\nLater.\n\n@docs/gone.md\n";
        scratch.write("AGENTS.md", &text);
        let said = scratch.run(&["check"]).screen();
        assert!(said.contains(&format!("AGENTS.md:{}", text.lines().count())), "{said}");
    }
}

#[test]
fn a_damaged_block_loses_none_of_the_projects_text_and_is_a_finding() {
    let scratch = exported(&[ALWAYS, AGENTS]);
    replace(&scratch, "AGENTS.md", "<!-- inforce:end -->", "LATERWORD");
    assert!(scratch.run(&["show", "AGENTS.md"]).out.contains("LATERWORD"));
    assert!(scratch.run(&["check", "--json"]).out.contains("export-broken"));
}

#[test]
fn a_copy_of_a_forbidden_example_is_no_breach() {
    let scratch = Scratch::with(&[AGENTS]);
    add_library(&scratch, &[("log.md", "---\npaths: ['**/*.md']\nforbid: ['TODO']\n---\nLeave no TODO.\n")]);
    scratch.commit();
    for host in ["codex", "cursor"] {
        scratch.run(&["export", host]).exits(0);
        scratch.git(&["add", "-A"]);
        scratch.run(&["verify"]).exits(0);
    }
}
