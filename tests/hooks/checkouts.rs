//! Each path is checked against the rules of the checkout that git would put it in.

use std::fs;

use serde_json::json;

use crate::session::*;
use crate::support::Scratch;

const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [src/gen/**]\nwrite: deny\n---\nGUARDWORD\n");

fn with_worktree(folder: &str) -> Scratch {
    let scratch = Scratch::with(&[ALWAYS, DB, GUARD]);
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", "-b", "feat", folder]);
    scratch
}

fn write_from(session: &Session, cwd: &str, path: &str) -> Said {
    let input = json!({ "file_path": session.scratch.path(path), "content": "" });
    session.send("PreToolUse", json!({ "cwd": session.scratch.path(cwd), "tool_name": "Write", "tool_input": input }))
}

#[test]
fn a_write_in_a_worktree_meets_its_guards_and_rules_and_no_rule_comes_twice() {
    for folder in [".worktrees/feat", "../sibling"] {
        let scratch = with_worktree(folder);
        let session = Session::new(&scratch, "claude");
        session.start();
        assert!((0..2).all(|_| session.write(&format!("{folder}/src/gen/a.ts")).has("refused")), "{folder}");
        assert!(session.shell(&format!("cd {folder} && echo x > src/gen/a.ts")).has("GUARDWORD"));

        let held = session.write(&format!("{folder}/db/a.sql"));
        assert!(held.is_denied() && held.has("DBWORD") && !held.has("ALWAYSWORD"));
        assert!(session.write("db/b.sql").is_denied(), "the model has not seen the rule yet");
        session.answered();
        assert_eq!((session.write(&format!("{folder}/db/a.sql")), session.write("db/b.sql")), (SILENT, SILENT));
    }
}

#[test]
fn a_worktrees_own_rules_hold_there_and_nowhere_else() {
    let scratch = with_worktree("../sibling");
    scratch.write("../sibling/.inforce/rules/new.md", "---\npaths: [lib/**]\nwrite: deny\n---\nBRANCHWORD\n");
    let session = Session::new(&scratch, "claude");
    session.start();
    assert!(session.write("../sibling/lib/a.ts").has("a rule of the worktree /scratch/sibling"));
    assert_eq!(session.write("lib/a.ts"), SILENT);
}

#[test]
fn a_session_outlives_the_worktree_that_it_started_in() {
    for folder in [".worktrees/feat", "../sibling"] {
        let scratch = with_worktree(folder);
        let session = Session::new(&scratch, "claude");
        assert!(session.send("SessionStart", json!({ "cwd": scratch.path(folder) })).has("ALWAYSWORD"));
        assert!(write_from(&session, "", "src/gen/a.ts").has("GUARDWORD"));
        scratch.git(&["worktree", "remove", "--force", folder]);
        assert_eq!(session.shell("true"), SILENT);
        assert!(session.write("src/gen/a.ts").has("GUARDWORD"));
    }
}

#[test]
fn a_session_follows_its_folder_through_a_rename() {
    for (has_git, names_the_new_path) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut scratch = Scratch::with(&[ALWAYS, GUARD]);
        if !has_git {
            fs::remove_dir_all(scratch.path(".git")).unwrap();
        }
        Session::new(&scratch, "claude").start();
        fs::rename(&scratch.root, scratch.top.join("renamed")).unwrap();
        scratch.root = scratch.top.join("renamed");
        let session = Session::new(&scratch, "claude");
        let cwd = if names_the_new_path { "" } else { "../repo" };
        assert_eq!(write_from(&session, cwd, "a.txt"), SILENT);
        assert!(write_from(&session, cwd, "src/gen/a.ts").has("GUARDWORD"));
    }
}

fn with_other_repository() -> Scratch {
    let scratch =
        Scratch::with(&[(".inforce/rules/lock.md", "---\npaths: [\"*.lock\"]\nwrite: deny\n---\nOURGUARD\n"), DB]);
    scratch.git(&["init", "-q", "../other"]);
    scratch.write("../other/AGENTS.md", "OTHERWORD\n");
    scratch.write("../other/.inforce/rules/gen.md", GUARD.1);
    scratch.write("../other/.inforce/rules/fixed.md", "---\nfinal: true\n---\nFIXEDWORD\n");
    scratch.write("../other/.inforce/config.toml", "budget = 0\nignore = [\".cursor/**\"]\n");
    scratch
}

#[test]
fn another_repositorys_rules_come_before_a_write_there_labelled_as_its_own() {
    let scratch = with_other_repository();
    let session = Session::new(&scratch, "claude");
    session.start();
    assert_eq!((session.read("../other/a.ts"), session.shell("cat ../other/src/gen/a.ts")), (SILENT, SILENT));

    let held = session.write("../other/a.ts");
    assert!(held.is_denied() && held.has("OTHERWORD") && held.has("FIXEDWORD") && !held.has("final:"));
    assert_eq!(held.text.matches("a rule of the other repository /scratch/other, and only for its files").count(), 2);
    assert_eq!((session.answered(), session.write("../other/a.ts")), (SILENT, SILENT));
    assert!(session.write("../other/src/gen/a.ts").has("GUARDWORD"));

    scratch.write("../other/AGENTS.md", "EDITEDWORD\n");
    assert!(session.shell("true").has("EDITEDWORD"));
}

#[test]
fn nothing_of_one_repository_acts_in_another() {
    let scratch = with_other_repository();
    let session = Session::new(&scratch, "claude");
    session.start();
    session.write("../other/a.ts");
    session.answered();
    assert_eq!((session.write("src/gen/a.ts"), session.write("../other/Cargo.lock")), (SILENT, SILENT));
    assert_eq!(session.write("../other/db/a.sql"), SILENT);
    assert!(session.write("db/a.sql").has("DBWORD"));
}

#[test]
fn a_clone_that_the_project_ignores_has_its_own_guards() {
    let scratch = Scratch::with(&[(".gitignore", "repos/\n")]);
    scratch.git(&["init", "-q", "repos/one"]);
    scratch.write("repos/one/.inforce/rules/gen.md", GUARD.1);
    assert!(Session::new(&scratch, "claude").write("repos/one/src/gen/a.ts").has("GUARDWORD"));
}

#[test]
fn a_second_workspace_root_needs_no_git() {
    let scratch = Scratch::with(&[("../notes/AGENTS.md", "NOTESWORD\n")]);
    let payload = json!({
        "hook_event_name": "preToolUse", "conversation_id": "one", "cursor_version": "2",
        "workspace_roots": [scratch.root, scratch.top.join("notes")],
        "tool_name": "Write", "tool_input": { "file_path": scratch.top.join("notes/a.md"), "contents": "" },
    });
    assert!(scratch.feed(&["hook", "cursor"], payload.to_string()).out.contains("NOTESWORD"));
}

#[test]
fn another_repositorys_borrowed_rules_are_limited_as_ours_are() {
    let scratch = with_other_repository();
    scratch.write("../other/AGENTS.md", "x".repeat(1000));
    scratch.write("../other/.cursorrules", format!("# Old\n\nSTALEWORD {}", "y".repeat(7000)));
    let held = Session::new(&scratch, "claude").write("../other/a.ts");
    assert!(held.has("read /scratch/other/.cursorrules") && !held.has("STALEWORD"));
}
