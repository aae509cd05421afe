//! These tests cover which rules are exported, and when a copy is stale.

use crate::support::{Scratch, write};
use crate::*;

#[test]
fn nothing_personal_is_exported_or_keeps_a_shared_rule_out() {
    let scratch = Scratch::with(&[AGENTS, (".gitignore", "mine.md\nlocal.md\n")]);
    add_library(
        &scratch,
        &[("a.md", "SHAREDA\n"), ("b.md", "SHAREDB\n"), ("c.md", "SHAREDC\n"), ("local.md", "SHAREDD\n")],
    );
    scratch.write("~/.agents/AGENTS.md", "PERSONAL\n");
    scratch.write("~/.config/inforce/rules/a.md", "PERSONAL\n");
    scratch.write("~/mine/rules/other.md", "---\nsupersedes: [b]\n---\nPERSONAL\n");
    scratch.write(".inforce/rules/mine.md", "PERSONAL\n");
    scratch.write(".inforce/rules/local.md", "PERSONAL\n");
    scratch.run(&["library", "add", "--user", scratch.path("~/mine").to_str().unwrap()]).exits(0);
    scratch.run(&["switch", "off", "c"]).exits(0);

    let said = scratch.run(&["export"]).exits(0).out;
    assert_eq!(holders(&scratch, "PERSONAL"), [""; 0]);
    for word in ["SHAREDA", "SHAREDB", "SHAREDC", "SHAREDD"] {
        assert_eq!(holders(&scratch, word), ["AGENTS.md"], "{word}");
    }
    assert!(said.contains("`mine` is left out: git ignores its file."), "{said}");
}

#[test]
fn only_rules_in_force_that_hosts_do_not_know_are_exported() {
    let proposed = (".inforce/rules/idea.md", "---\nstatus: proposed\n---\nNOTWORD\n");
    let scratch = Scratch::with(&[ALWAYS, proposed, ("GEMINI.md", "NOTWORD\n")]);
    add_library(&scratch, &[("style.md", "NOTWORD\n")]);
    let report = scratch.run(&["export", "--json"]).exits(0).json();
    assert_eq!(holders(&scratch, "NOTWORD"), ["GEMINI.md"]);
    assert_eq!(report["libraries"], serde_json::json!([]));
}

#[test]
fn a_project_without_such_rules_is_left_alone() {
    let scratch = Scratch::with(&[CLAUDE]);
    let before = tree(&scratch);
    for arguments in [&["export"][..], &["export", "--check"], &["export", "--remove"]] {
        scratch.run(arguments).exits(0);
    }
    assert_eq!(tree(&scratch), before);
}

#[test]
fn an_import_is_copied_and_no_word_becomes_an_import_of_the_projects_files() {
    let scratch = Scratch::with(&[AGENTS, (".env", "SECRET\n")]);
    write(&scratch.top.join("library/more.md"), "MOREWORD\n");
    add_library(&scratch, &[("a.md", "See @../more.md, not @.env or `@a.md`. Ask @alice.\n")]);
    scratch.run(&["export"]).exits(0);
    let block = scratch.read("AGENTS.md");
    assert!(block.contains("See &#64;../more.md, not &#64;.env or `@a.md`. Ask @alice.") && block.contains("MOREWORD"));
}

#[test]
fn check_fails_on_each_way_of_going_stale_and_export_mends_it() {
    let ways: [fn(&Scratch); 6] = [
        |scratch| scratch.write(ALWAYS.0, "OTHERWORD\n"),
        |scratch| replace(scratch, DB.0, "db/**", "data/**"),
        |scratch| scratch.write(".inforce/rules/new.md", "NEWWORD\n"),
        |scratch| std::fs::remove_file(scratch.path(DB.0)).unwrap(),
        |scratch| std::fs::remove_file(scratch.path(".cursor/rules/inforce/db.mdc")).unwrap(),
        |scratch| scratch.write(CLAUDE.0, CLAUDE.1),
    ];
    for (at, go_stale) in ways.into_iter().enumerate() {
        let scratch = exported(&[ALWAYS, DB, AGENTS]);
        go_stale(&scratch);
        let stale = tree(&scratch);
        assert_eq!(scratch.run(&["export", "--check"]).code, 1, "{at}");
        assert_eq!(tree(&scratch), stale);
        scratch.run(&["export"]).exits(0);
        scratch.run(&["export", "--check"]).exits(0);
    }
}

#[test]
fn a_teammate_without_the_library_is_stopped_and_can_still_remove() {
    let scratch = Scratch::with(&[AGENTS]);
    add_library(&scratch, &[("a.md", "LIBRARYWORD\n")]);
    scratch.run(&["export"]).exits(0);
    let is_stopped = |cause: &str| {
        for arguments in [&["export"][..], &["export", "--check"], &["export", "--force"]] {
            let error = refused(&scratch, arguments);
            assert!(error.contains(cause) && error.contains("../library"), "{error}");
        }
    };
    write(&scratch.top.join("library/rules/a.md"), "---\npaths: [a\n");
    is_stopped("never closed");
    std::fs::remove_dir_all(scratch.top.join("library/rules")).unwrap();
    is_stopped("is empty");
    std::fs::remove_dir(scratch.top.join("library")).unwrap();
    is_stopped("is not a folder");
    std::fs::remove_dir_all(scratch.path("~/.local/state")).unwrap();
    is_stopped("inforce allow");

    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), AGENTS.1);
}

#[test]
fn a_git_library_that_is_not_fetched_stops_the_export() {
    let origin = Scratch::with(&[("rules/a.md", "LIBRARYWORD\n")]);
    origin.commit();
    let scratch = Scratch::with(&[AGENTS]);
    scratch.run(&["library", "add", &format!("file://{}", origin.root.display())]).exits(0);
    scratch.run(&["export"]).exits(0);
    std::fs::rename(scratch.path("~/.cache"), scratch.path("~/cleared")).unwrap();
    assert!(refused(&scratch, &["export", "--check"]).contains("inforce library fetch"));
    scratch.run(&["library", "fetch"]).exits(0);
    scratch.run(&["export", "--check"]).exits(0);
}

#[test]
fn an_import_of_an_ignored_file_is_left_out_and_named_until_it_is_included() {
    let rule = (ALWAYS.0, "STYLEWORD\n\n@../../local.md\n");
    let scratch = Scratch::with(&[rule, AGENTS, (".gitignore", "local.md\n"), ("local.md", "LOCALWORD\n")]);
    let warning = scratch.run(&["export"]).exits(0).err;
    assert!(warning.contains("`@../../local.md`") && warning.contains("go without its text"), "{warning}");
    assert!(scratch.run(&["check"]).exits(1).screen().contains("list it under `include`"));

    scratch.write(".inforce/config.toml", "include = [\"local.md\"]\n");
    scratch.run(&["allow"]).exits(0);
    scratch.run(&["check"]).exits(0);
    assert_eq!(scratch.run(&["export"]).exits(0).err, "");
    assert_eq!(holders(&scratch, "LOCALWORD"), ["local.md"]);

    // A clone has no such file, and must come to the same copies.
    std::fs::remove_file(scratch.path("local.md")).unwrap();
    scratch.run(&["export", "--check"]).exits(0);
}
