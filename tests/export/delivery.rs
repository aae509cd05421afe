//! With inforce installed, a current copy is not sent again, and a stale one is corrected.

use crate::session::{SILENT, Session};
use crate::support::Scratch;
use crate::*;

#[test]
fn a_rule_that_its_copy_brings_is_not_sent() {
    let escaped = (ALWAYS.0, "STYLEWORD, see @more.md first.\n");
    for files in [&[ALWAYS, AGENTS][..], &[ALWAYS], &[escaped, AGENTS]] {
        let scratch = exported(files);
        for host in ["claude", "codex"] {
            assert_eq!(Session::new(&scratch, host).start(), SILENT, "{host}");
        }
    }
}

#[test]
fn text_below_the_block_is_not_sent_again() {
    let scratch = exported(&[ALWAYS, AGENTS]);
    scratch.write("AGENTS.md", scratch.read("AGENTS.md") + "LATERWORD\n");
    assert_eq!(Session::new(&scratch, "codex").start(), SILENT);
}

#[test]
fn a_host_that_does_not_load_the_copy_gets_the_rule_once_and_no_mark() {
    let scratch = Scratch::with(&[ALWAYS, AGENTS, CLAUDE]);
    scratch.run(&["export", "codex"]).exits(0);
    let said = Session::new(&scratch, "claude").start();
    assert_eq!(["STYLEWORD", "OWNWORD", "inforce:begin"].map(|word| said.text.matches(word).count()), [1, 1, 0]);
}

#[test]
fn a_copy_that_the_host_cuts_off_is_sent() {
    let scratch = exported(&[ALWAYS, ("AGENTS.md", &"Some words.\n\n".repeat(2515))]);
    assert!(Session::new(&scratch, "codex").start().has("STYLEWORD"));
}

#[test]
fn a_stale_copy_is_corrected() {
    let scratch = exported(&[(ALWAYS.0, "KEPTWORD\n\nOLDWORD\n"), AGENTS]);
    scratch.write(ALWAYS.0, "KEPTWORD\n\nNEWWORD\n");
    for host in ["claude", "codex"] {
        let said = Session::new(&scratch, host).start();
        assert!(said.has("NEWWORD") && said.has("OLDWORD") && !said.has("KEPTWORD"), "{said:?}");
    }
}

#[test]
fn a_path_rule_is_left_to_the_host_that_loads_its_copy() {
    let scratch = exported(&[(DB.0, "---\npaths: [db/**]\n---\nSchema.\n\nDBWORD\n"), AGENTS, ("db/a.sql", "")]);
    let claude = Session::new(&scratch, "claude");
    claude.start();
    assert_eq!(claude.read("db/a.sql"), SILENT);
    claude.answered();
    assert_eq!(claude.write("db/b.sql"), SILENT);

    let codex = Session::new(&scratch, "codex");
    codex.start();
    assert!(codex.shell("cat db/a.sql").has("DBWORD"));
}

#[test]
fn a_stale_path_copy_is_corrected_by_the_time_that_the_host_loads_it() {
    let scratch = exported(&[DB, AGENTS, ("db/a.sql", "")]);
    replace(&scratch, DB.0, "DBWORD", "NEWWORD");
    let claude = Session::new(&scratch, "claude");
    assert!(!claude.start().has("NEWWORD"));
    assert!(claude.read("db/a.sql").has("NEWWORD"));
}

#[test]
fn the_copy_of_a_deleted_rule_is_withdrawn() {
    let scratch = exported(&[ALWAYS, AGENTS]);
    std::fs::remove_file(scratch.path(ALWAYS.0)).unwrap();
    assert!(Session::new(&scratch, "codex").start().has("style"));
}

#[test]
fn a_copy_stands_for_a_teammate_who_has_not_allowed_its_library() {
    let scratch = Scratch::with(&[AGENTS]);
    add_library(&scratch, &[("commits.md", "LIBRARYWORD\n")]);
    scratch.run(&["export"]).exits(0);
    std::fs::remove_dir_all(scratch.path("~/.local/state")).unwrap();
    let said = Session::new(&scratch, "codex").start();
    assert!(!said.has("commits") && !said.has("LIBRARYWORD"), "{said:?}");
}
