//! These tests cover the list of sessions, and which ones belong to a project.

use serde_json::json;

use crate::session::*;
use crate::support::{Scratch, column};
use crate::*;

#[test]
fn the_list_shows_each_sessions_branch_and_first_files() {
    let scratch = Scratch::with(&[ALWAYS]);
    scratch.git(&["switch", "-q", "-c", "fix/refunds"]);
    let session = started(&scratch, "claude", "one");
    for name in ["a.py", "b.py", "a.py", "c.py", "d.py", "e.py", "f.py"] {
        session.read(&format!("api/{name}"));
    }
    let listed = &scratch.run(&["receipts", "--json"]).json()["sessions"][0];
    assert_eq!(listed["branch"], "fix/refunds");
    assert_eq!(listed["touched"], json!(["api/a.py", "api/b.py", "api/c.py", "api/d.py", "api/e.py"]));
    assert!(scratch.run(&["receipts"]).out.contains("fix/refunds  api/a.py, api/b.py"));

    started(&scratch, "claude", "deep").read(&format!("{}deep.py", "folder/".repeat(12)));
    assert!(scratch.run(&["receipts"]).out.contains("fix/refunds  deep.py\n"));

    for id in ["one", "deep"] {
        set_age(&ledger(&scratch, "claude", id), DAY * 2);
    }
    assert!(scratch.run(&["receipts", "--since", "1d"]).exits(1).out.contains("in that time"));
}

#[test]
fn worktrees_are_one_project_but_last_is_this_checkouts() {
    let scratch = Scratch::with(&[ALWAYS]);
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", "-b", "feature", "../side"]);
    scratch.write(DB.0, DB.1);
    started(&scratch, "claude", "here");
    for (id, folder) in [("beside", "side"), ("unrelated", "tmp")] {
        let start = json!({ "source": "startup", "cwd": scratch.top.join(folder) });
        Session { id, ..Session::new(&scratch, "claude") }.send("SessionStart", start);
    }

    assert_eq!(column(&scratch.run(&["receipts", "--json"]).json()["sessions"], "session"), ["beside", "here"]);
    assert!(scratch.run(&["receipts"]).out.contains("feature (in side)"));
    assert_eq!(scratch.run(&["receipts", "last", "--json"]).json()["session"], "here");
    assert_eq!(scratch.run(&["-C", "../side", "report", "--json"]).json()["sessions"], 2);
    let asked = scratch.run(&["receipts", "beside", "--rule", DB.0, "--json"]).exits(1).json();
    assert_eq!(asked["miss"]["reason"], "not-in-checkout");

    scratch.git(&["worktree", "remove", "../side"]);
    assert_eq!(row(&report(&scratch), "GEMINI.md")["sessions"], 2);
}

#[test]
fn a_worktrees_rule_counts_as_the_projects_and_another_repositorys_does_not() {
    let scratch = Scratch::with(&[DB, GUARD]);
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", "-b", "feature", "../side"]);
    scratch.git(&["clone", "-q", ".", "../other"]);
    let write = |session: &Session<'_>, path: &str| {
        let file = scratch.top.join(path);
        assert!(session.tool("Write", json!({ "file_path": file, "content": "New." })).is_denied(), "{path}");
        session.answered();
    };
    write(&started(&scratch, "claude", "refused"), "side/gen/a.ts");
    write(&started(&scratch, "claude", "held"), "side/db/a.sql");
    let abroad = started(&scratch, "claude", "abroad");
    write(&abroad, "other/gen/a.ts");
    write(&abroad, "other/db/a.sql");

    let report = report(&scratch);
    assert_eq!(numbers(row(&report, "generated"), ["sessions", "refusals", "findings"]), [1, 1, 1]);
    assert_eq!(numbers(row(&report, DB.0), ["sessions", "holds"]), [1, 1]);
    assert_eq!(numbers(&report["total"], ["holds", "refusals", "findings"]), [2, 2, 2]);
    assert!(scratch.run(&["receipts", "abroad"]).out.contains("db.mdc (another repository's)"));
    scratch.run(&["receipts", "abroad", "--rule", DB.0]).exits(1);
}

#[test]
fn a_session_that_goes_on_in_a_renamed_folder_is_found_there() {
    let scratch = Scratch::with(&[ALWAYS]);
    let old = scratch.top.join("old");
    std::fs::rename(&scratch.root, &old).unwrap();
    std::fs::create_dir(&scratch.root).unwrap();
    let session = Session::new(&scratch, "claude");
    session.send("SessionStart", json!({ "source": "startup", "cwd": old }));
    std::fs::remove_dir(&scratch.root).unwrap();
    std::fs::rename(&old, &scratch.root).unwrap();
    session.read("a.py");
    assert_eq!(scratch.run(&["receipts", "last", "--json"]).exits(0).json()["session"], "one");
    assert_eq!(row(&report(&scratch), "GEMINI.md")["sessions"], 1);
}
