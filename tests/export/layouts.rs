//! These tests cover which files are written for which hosts.

use crate::support::Scratch;
use crate::*;

#[test]
fn a_team_sees_what_is_written_and_what_it_should_know() {
    let scratch = Scratch::with(&[AGENTS, CLAUDE, DB]);
    add_library(
        &scratch,
        &[
            ("commits.md", "# Commits\n\nSay why.\n"),
            ("generated.md", "---\npaths: [gen/]\nwrite: deny\nvia: [make gen]\n---\nThey are generated.\n"),
            ("publish.md", "---\ncommands: [npm publish]\n---\nRaise the version first.\n"),
            ("releases.md", "---\nwhen: on-demand\ndescription: How to release\n---\nTag it.\n"),
            ("history.md", "---\nwhen: manual\n---\nLong ago.\n"),
        ],
    );
    let mut seen = String::new();
    for arguments in [&["export", "--check"][..], &["export"], &["export"], &["export", "--check"]] {
        seen += &format!("$ inforce {}\n{}\n\n", arguments.join(" "), scratch.run(arguments).screen());
    }
    for name in ["AGENTS.md", ".claude/rules/inforce/generated.md", ".cursor/rules/inforce/releases.mdc"] {
        seen += &format!("$ cat {name}\n{}\n", scratch.read(name));
    }
    seen += &format!("$ inforce export --remove\n{}", scratch.run(&["export", "--remove"]).screen());
    insta::assert_snapshot!(seen);
}

#[test]
fn one_block_serves_all_where_every_host_reads_agents_md() {
    let imports = ("CLAUDE.md", "@AGENTS.md\n");
    for files in [&[ALWAYS][..], &[ALWAYS, AGENTS], &[ALWAYS, AGENTS, imports]] {
        assert_eq!(holders(&exported(files), "STYLEWORD"), ["AGENTS.md"]);
    }
}

#[test]
fn the_block_is_preferred_to_a_file_that_one_host_borrows_from_another() {
    let scratch = Scratch::with(&[ALWAYS, AGENTS]);
    scratch.run(&["export", "claude", "copilot"]).exits(0);
    assert_eq!(holders(&scratch, "STYLEWORD"), ["AGENTS.md"]);
}

#[test]
fn a_claude_md_of_its_own_costs_a_second_copy_and_the_repeat_is_named() {
    let scratch = Scratch::with(&[ALWAYS, AGENTS, CLAUDE]);
    let report = scratch.run(&["export", "--json"]).exits(0).json();
    assert_eq!(holders(&scratch, "STYLEWORD"), [".claude/rules/inforce.md", "AGENTS.md"]);
    let files = [".claude/rules/inforce.md", "AGENTS.md"];
    let repeat = serde_json::json!([{ "host": "copilot", "files": files, "rules": ["style"], "listed": [] }]);
    assert_eq!(report["repeats"], repeat);
}

#[test]
fn a_block_that_copilot_reads_again_through_an_import_is_named_as_a_repeat() {
    let scratch = Scratch::with(&[ALWAYS, DB, AGENTS, ("CLAUDE.md", "@AGENTS.md\n")]);
    let report = scratch.run(&["export", "--json"]).exits(0).json();
    let files = ["AGENTS.md", "CLAUDE.md"];
    let repeat = serde_json::json!([{ "host": "copilot", "files": files, "rules": ["style"], "listed": ["db"] }]);
    assert_eq!(report["repeats"], repeat);
}

#[test]
fn that_repeat_is_avoided_where_no_host_needs_the_block() {
    let scratch = Scratch::with(&[ALWAYS, AGENTS, ("CLAUDE.md", "@AGENTS.md\n")]);
    let report = scratch.run(&["export", "claude", "copilot", "--json"]).exits(0).json();
    assert_eq!(holders(&scratch, "STYLEWORD"), [".claude/rules/inforce.md"]);
    assert_eq!(report["repeats"], serde_json::json!([]));
}

#[test]
fn copilots_code_review_gets_copies_that_its_other_agents_pass_over() {
    let only_copilot = (".inforce/rules/own.md", "---\nhosts: [copilot]\npaths: [a/**]\n---\n# A\n\nCOPILOTWORD\n");
    let scratch = exported(&[ALWAYS, DB, AGENTS, only_copilot]);
    let before = tree(&scratch);
    let report = scratch.run(&["export", "copilot-review", "--json"]).exits(0).json();
    assert_eq!(report["repeats"], serde_json::json!([]));
    // It reads the block, so always-on text needs no second copy.
    assert_eq!(holders(&scratch, "STYLEWORD"), ["AGENTS.md"]);
    let scoped = scratch.read(".github/instructions/inforce/db.review.instructions.md");
    assert!(scoped.starts_with("---\napplyTo: \"db/**\"\nexcludeAgent: \"cloud-agent\"\n---\n"), "{scoped}");
    assert_eq!(holders(&scratch, "COPILOTWORD"), [".github/instructions/inforce/own.instructions.md"]);

    scratch.run(&["export", "--check"]).exits(0);
    scratch.run(&["export", "--remove", "copilot-review"]).exits(0);
    assert_eq!(tree(&scratch), before);
}

#[test]
fn a_host_alone_gets_its_own_format() {
    let expected = [
        ("claude", ".claude/rules/inforce.md", &[".claude/rules/inforce/db.md"][..]),
        (
            "copilot",
            ".github/instructions/inforce.instructions.md",
            &[".github/instructions/inforce/db.instructions.md"],
        ),
        ("cursor", ".cursor/rules/inforce.mdc", &[".cursor/rules/inforce/db.mdc"]),
        ("codex", "AGENTS.md", &[]),
    ];
    for (host, always, scoped) in expected {
        let scratch = Scratch::with(&[ALWAYS, DB, AGENTS]);
        scratch.run(&["export", host]).exits(0);
        assert_eq!(holders(&scratch, "STYLEWORD"), [always]);
        assert_eq!(holders(&scratch, "DBWORD"), scoped);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_symlinked_twin_gets_one_block_and_stays_a_link() {
    for (file, link) in [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")] {
        let scratch = Scratch::with(&[ALWAYS, (file, "OWNWORD\n")]);
        scratch.link(link, file);
        let before = tree(&scratch);
        scratch.run(&["export"]).exits(0);
        assert_eq!(holders(&scratch, "STYLEWORD"), [file]);
        assert_eq!(scratch.read(link).matches("STYLEWORD").count(), 1);
        scratch.run(&["export", "--check"]).exits(0);
        scratch.run(&["export", "--remove"]).exits(0);
        assert_eq!(tree(&scratch), before);
    }
}

#[test]
fn a_checkout_without_symlinks_gets_the_same_block() {
    let scratch = exported(&[ALWAYS, CLAUDE, ("AGENTS.md", "CLAUDE.md")]);
    assert_eq!(holders(&scratch, "STYLEWORD"), ["CLAUDE.md"]);
    assert_eq!(scratch.read("AGENTS.md"), "CLAUDE.md");
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_block_that_a_replaced_link_left_behind_is_taken_out() {
    let scratch = Scratch::with(&[ALWAYS, CLAUDE]);
    scratch.link("AGENTS.md", "CLAUDE.md");
    scratch.run(&["export"]).exits(0);
    std::fs::remove_file(scratch.path("AGENTS.md")).unwrap();
    scratch.write(AGENTS.0, AGENTS.1);
    scratch.run(&["export"]).exits(0);
    assert_eq!(scratch.read("CLAUDE.md"), CLAUDE.1);
    assert_eq!(holders(&scratch, "STYLEWORD"), [".claude/rules/inforce.md", "AGENTS.md"]);
}

#[test]
fn hosts_add_up_and_are_taken_out_by_name() {
    let scratch = Scratch::with(&[ALWAYS, DB, AGENTS]);
    scratch.run(&["export", "claude"]).exits(0);
    let for_claude = tree(&scratch);
    scratch.run(&["export", "--check"]).exits(0);
    scratch.run(&["export", "--check", "cursor"]).exits(1);
    assert_eq!(scratch.run(&["export", "cursor", "--json"]).json()["hosts"], serde_json::json!(["claude", "cursor"]));
    assert_eq!(holders(&scratch, "DBWORD"), [".claude/rules/inforce/db.md", ".cursor/rules/inforce/db.mdc"]);
    scratch.run(&["export", "--remove", "cursor"]).exits(0);
    assert_eq!(tree(&scratch), for_claude);
}

#[test]
fn the_copies_are_the_same_from_a_subfolder_and_beside_personal_files() {
    let scratch = exported(&[ALWAYS, DB, AGENTS, ("db/a.sql", "")]);
    scratch.write("CLAUDE.local.md", "Mine.\n");
    scratch.write("~/.claude/settings.json", r#"{"claudeMdExcludes": ["**/*.md"]}"#);
    let ran = scratch.run(&["-C", "db", "export", "--check"]).exits(0);
    assert!(ran.err.contains("Claude Code does not load this file in this checkout"), "{}", ran.err);
}

#[test]
fn a_dry_run_shows_the_text_and_writes_nothing() {
    let scratch = Scratch::with(&[ALWAYS, DB, AGENTS]);
    let before = tree(&scratch);
    assert!(scratch.run(&["export", "--dry-run"]).exits(0).out.contains("\n+STYLEWORD\n"));
    assert_eq!(tree(&scratch), before);
}

#[test]
fn a_cap_that_cuts_the_block_or_what_follows_it_is_named() {
    let long = "Some words.\n".repeat(2700);
    let rule = format!("{}STYLEWORD\n", "More words.\n".repeat(40));
    let scratch = Scratch::with(&[(ALWAYS.0, &rule), ("AGENTS.md", &long), ("api/AGENTS.md", "APIWORD\n")]);
    let warnings = scratch.run(&["export"]).exits(0).err;
    assert!(warnings.contains("Codex cuts this file at its cap, and so misses `style`"), "{warnings}");
    assert!(warnings.contains("Codex has no room for all of this file\n --> api/AGENTS.md"), "{warnings}");
}

#[test]
fn a_copy_that_git_ignores_is_named() {
    let scratch = Scratch::with(&[DB, AGENTS, (".gitignore", ".cursor/\n")]);
    assert!(scratch.run(&["export"]).exits(0).err.contains("git ignores .cursor/rules/inforce/db.mdc,"));
}
