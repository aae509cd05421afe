//! Counts outlive the pruning of sessions, and no session is counted twice.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::session::*;
use crate::support::{Scratch, tree};
use crate::*;

const KEEP_ONE: (&str, &str) = ("~/.config/inforce/config.toml", "keep_sessions = 1\n");

/// Plays a session that is old enough to be pruned by the next one.
fn old_session(scratch: &Scratch, id: &str) {
    let session = started(scratch, "claude", id);
    session.write("db/a.sql");
    session.write("gen/a.ts");
    set_age(&ledger(scratch, "claude", id), DAY * 2);
}

/// Starts a session elsewhere, which prunes.
fn prune(scratch: &Scratch, id: &'static str) {
    let elsewhere = json!({ "source": "startup", "cwd": scratch.top.join("tmp") });
    Session { id, ..Session::new(scratch, "codex") }.send("SessionStart", elsewhere);
}

fn archives(scratch: &Scratch) -> Vec<PathBuf> {
    tree(&scratch.path(STATE).join("counts")).into_keys().filter(|path| path.is_file()).collect()
}

/// Returns the report without the start of its period, which moves with the clock.
fn counts(scratch: &Scratch) -> Value {
    let mut report = report(scratch);
    report["since"].take();
    report
}

#[test]
fn a_pruned_session_counts_as_before_and_leaves_no_text_or_path() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, DB, GUARD, ("CLAUDE.md", "HOSTWORD\n")]);
    old_session(&scratch, "one");
    let before = counts(&scratch);
    prune(&scratch, "pruner");
    scratch.run(&["receipts"]).exits(1);
    assert_eq!(counts(&scratch), before);
    assert_eq!(row(&before, "CLAUDE.md")["chars"], 8);

    let stored = fs::read_to_string(&archives(&scratch)[0]).unwrap();
    for private in ["WORD", "db/a.sql", "gen/a.ts", scratch.root.to_str().unwrap()] {
        assert!(!stored.contains(private), "{private} in {stored}");
    }
    scratch.run(&["report", "--since", "1d"]).exits(1);
}

#[test]
fn a_ledger_that_is_counted_and_then_survives_is_still_one_session() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, DB, GUARD]);
    old_session(&scratch, "one");
    let file = ledger(&scratch, "claude", "one");
    let kept = fs::read(&file).unwrap();
    prune(&scratch, "first");
    // As if the hook had died before it removed the ledger.
    fs::write(&file, kept).unwrap();
    assert_eq!(numbers(row(&report(&scratch), "generated"), ["sessions", "refusals"]), [1, 1]);

    Session::new(&scratch, "claude").write("gen/b.ts");
    set_age(&file, DAY + DAY / 2);
    prune(&scratch, "second");
    assert!(!file.exists());
    assert_eq!(numbers(row(&report(&scratch), "generated"), ["sessions", "refusals"]), [1, 2]);
}

#[test]
fn hooks_that_prune_at_once_count_each_session_once() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, DB, GUARD]);
    old_session(&scratch, "one");
    copy_session(&scratch, 40);
    let before = counts(&scratch);
    assert_eq!(before["sessions"], 41);
    std::thread::scope(|scope| {
        for id in ["a", "b", "c", "d"] {
            scope.spawn(|| prune(&scratch, id));
        }
    });
    scratch.run(&["receipts"]).exits(1);
    assert_eq!(counts(&scratch), before);
}

/// Makes more sessions like the one of the id `one`.
fn copy_session(scratch: &Scratch, copies: usize) {
    let text = fs::read_to_string(ledger(scratch, "claude", "one")).unwrap();
    for number in 0..copies {
        let file = ledger(scratch, "claude", &number.to_string());
        fs::write(&file, text.replace(r#""session":"one""#, &format!(r#""session":"{number}""#))).unwrap();
        set_age(&file, DAY * 2);
    }
}

#[test]
fn one_hook_prunes_only_so_many_and_the_next_goes_on() {
    let scratch = Scratch::with(&[KEEP_ONE, DB, GUARD, ("CLAUDE.md", "HOSTWORD\n")]);
    old_session(&scratch, "one");
    copy_session(&scratch, 299);
    for text in tree(&scratch.path(STATE).join("texts")).keys() {
        set_age(text, DAY * 2);
    }
    prune(&scratch, "first");
    let left = scratch.run(&["receipts", "--json"]).exits(0).json()["sessions"].as_array().unwrap().len();
    assert!(left < 100, "{left}");
    prune(&scratch, "second");
    scratch.run(&["receipts"]).exits(1);
    assert_eq!(numbers(row(&report(&scratch), "CLAUDE.md"), ["sessions", "chars"]), [300, 300 * 8]);
}

#[test]
fn a_pruned_session_that_resumes_is_one_session_with_both_costs() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, DB, GUARD]);
    old_session(&scratch, "one");
    prune(&scratch, "pruner");
    assert!(Session::new(&scratch, "claude").open("resume").has("ALWAYSWORD"));
    let report = report(&scratch);
    assert_eq!(report["sessions"], 1);
    assert_eq!(numbers(row(&report, "GEMINI.md"), ["sessions", "chars"]), [1, 20]);
}

#[test]
fn counts_are_removed_after_a_year() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS]);
    let day_before = |days| jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now() - DAY * days).date();
    let file = |days| format!("{STATE}/counts/{}/other.jsonl", day_before(days));
    scratch.write(&file(364), "");
    scratch.write(&file(368), "");
    started(&scratch, "claude", "ancient");
    set_age(&ledger(&scratch, "claude", "ancient"), DAY * 400);
    prune(&scratch, "pruner");
    assert_eq!(archives(&scratch), [scratch.path(&file(364))]);
}

#[test]
fn the_stored_sample_opens_beside_torn_and_newer_lines() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, DB, GUARD]);
    old_session(&scratch, "one");
    prune(&scratch, "first");
    let sample = include_str!("samples/v1/counts.jsonl");
    let newer = sample.replace(r#""v":1"#, r#""v":2"#).replace(r#""sample""#, r#""newer""#);
    fs::write(&archives(&scratch)[0], [sample, &newer, &sample[..80]].concat()).unwrap();
    old_session(&scratch, "two");
    prune(&scratch, "second");

    let report = scratch.run(&["report", "--json", "--since", "2001-01-01"]).exits(0).json();
    assert_eq!(report["sessions"], 2);
    let generated = row(&report, "generated");
    assert_eq!(numbers(generated, ["sessions", "chars", "refusals", "findings", "mended"]), [2, 27, 3, 6, 1]);
    assert_eq!(row(&report, ".cursor/rules/db.mdc")["chars_by"], json!({ "host": 6, "inforce": 12, "repeated": 6 }));
    assert_eq!(numbers(row(&report, "GEMINI.md"), ["sessions", "offered", "over_budget"]), [1, 1, 0]);
}

#[test]
fn a_session_is_pruned_even_where_its_counts_cannot_be_written() {
    let scratch = Scratch::with(&[KEEP_ONE, ALWAYS, (&format!("{STATE}/counts"), "In the way.")]);
    old_session(&scratch, "one");
    assert!(Session { id: "two", ..Session::new(&scratch, "claude") }.start().has("ALWAYSWORD"));
    assert_eq!(report(&scratch)["sessions"], 1);
}
