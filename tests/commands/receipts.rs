//! These tests cover `receipts`, and the pruning of the records that it reads.

use std::fs::File;
use std::time::Duration;

use serde_json::json;

use crate::session::*;
use crate::support::{Scratch, column, tree};

fn played() -> Scratch {
    let guard = (".inforce/rules/generated.md", "---\npaths: [gen/**]\nwrite: deny\n---\nRun make.\n");
    let scratch = Scratch::with(&[("GEMINI.md", "Use OLDWORD.\n"), DB, guard, ("CLAUDE.md", "The host's.\n")]);
    let session = Session::new(&scratch, "claude");
    session.start();
    session.write("db/a.sql");
    session.write("gen/a.ts");
    scratch.write("GEMINI.md", "Use NEWWORD.\n");
    session.answered();
    session.subagent("a1", "Explore").send("SubagentStart", json!({}));
    session.compact();
    scratch.write("big/GEMINI.md", "A long paragraph of words.\n\n".repeat(500));
    session.read("big/a");
    scratch
}

#[test]
fn a_timeline_shows_each_context_and_who_brought_what() {
    let scratch = played();
    insta::with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d \d\d:\d\d|\d\d:\d\d:\d\d", "TIME")] }, {
        insta::assert_snapshot!(scratch.run(&["receipts"]).screen() + "\n\n" + &scratch.run(&["receipts", "last"]).screen());
    });
    let events = &scratch.run(&["receipts", "on", "--json"]).json()["contexts"][0]["events"];
    assert_eq!(column(events, "evidence")[1..3], ["inferred", "sent"]);
    assert!(scratch.run(&["receipts", "last", "--text"]).out.contains(events[2]["text"].as_str().unwrap()));
}

#[test]
fn a_rule_is_shown_in_each_wording_that_the_session_got() {
    let scratch = played();
    std::fs::remove_file(scratch.path("GEMINI.md")).unwrap();
    let shown = scratch.run(&["receipts", "last", "--rule", "GEMINI.md"]).exits(0).out;
    assert!(shown.contains("Use OLDWORD.") && shown.contains("Use NEWWORD.") && !shown.contains("db.mdc"));
    assert!(scratch.run(&["receipts", "--rule", "AGENTS.md"]).exits(1).out.contains("did not get `AGENTS.md`"));
    scratch.run(&["receipts", "nosuch"]).exits(1);
    scratch.run(&["-C", "../home", "receipts"]).exits(1);
}

#[test]
fn only_the_newest_sessions_and_their_texts_are_kept() {
    let scratch = Scratch::with(&[("~/.config/inforce/config.toml", "keep_sessions = 2\n")]);
    let state = scratch.path("~/.local/state/inforce");
    let two_days = Duration::from_secs(2 * 24 * 60 * 60);
    for id in ["first", "second", "third"] {
        scratch.write("GEMINI.md", format!("Text of the {id}."));
        Session { id, ..Session::new(&scratch, "codex") }.start();
        for path in tree(&state).keys().filter(|path| path.is_file()) {
            let file = File::options().append(true).open(path).unwrap();
            file.set_modified(file.metadata().unwrap().modified().unwrap() - two_days).unwrap();
        }
    }
    assert_eq!(column(&scratch.run(&["receipts", "--json"]).json()["sessions"], "session"), ["third", "second"]);
    let texts: String = tree(&state.join("texts")).into_values().collect();
    assert!(!texts.contains("the first") && texts.contains("the second") && texts.contains("the third"));
}
