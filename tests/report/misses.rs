//! These tests cover the explanation of why a rule did not arrive.

use serde_json::Value;

use crate::session::*;
use crate::support::Scratch;
use crate::*;

/// Checks the reason for a miss in the last session, and that a person reads these words in it.
#[track_caller]
fn assert_miss(scratch: &Scratch, id: &str, reason: &str, words: &str) {
    assert_eq!(miss(scratch, id)["reason"], reason, "{}", miss(scratch, id));
    let shown = scratch.run(&["receipts", "--rule", id]).exits(1).out;
    assert!(shown.contains(&format!("did not get `{id}`")) && shown.contains(words), "{shown}");
}

fn miss(scratch: &Scratch, id: &str) -> Value {
    scratch.run(&["receipts", "--rule", id, "--json"]).exits(1).json()["miss"].clone()
}

/// Creates a project whose rules date from yesterday, so that none seems newer than a session.
fn project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    for (name, _) in files {
        set_age(&scratch.path(name), DAY);
    }
    scratch
}

#[test]
fn an_untouched_rule_has_its_globs_named() {
    let scratch = project(&[DB, ("web/AGENTS.md", "Nested.\n")]);
    started(&scratch, "claude", "one").read("api/a.py");
    assert_miss(&scratch, DB.0, "not-touched", "no file under its globs was touched: `db/**`");
    assert_miss(&scratch, "web/AGENTS.md", "not-touched", "`web/**`");
    assert_eq!(miss(&scratch, DB.0)["notes"], Value::Null);
}

#[test]
fn a_refused_call_brings_no_rule() {
    let scratch = project(&[GUARD, ("gen/GEMINI.md", "Nested.\n")]);
    started(&scratch, "claude", "one").write("gen/a.ts");
    assert_miss(&scratch, "gen/GEMINI.md", "refused", "`gen/a.ts`");
}

#[test]
fn a_borrowed_rule_was_only_offered() {
    let main = "The main rules.\n".repeat(100);
    let scratch = project(&[ALWAYS, ("CLAUDE.md", &main), (".inforce/config.toml", "borrow = 0\n")]);
    started(&scratch, "claude", "one");
    assert_miss(&scratch, "GEMINI.md", "offered", "`borrow`");
    assert!(scratch.run(&["receipts", "last"]).out.contains("only offered: GEMINI.md"));
    assert_eq!(numbers(row(&report(&scratch), "GEMINI.md"), ["sessions", "chars", "offered"]), [0, 0, 1]);
}

#[test]
fn a_rule_was_over_the_budget() {
    let long = "word ".repeat(400);
    let scratch = project(&[("AGENTS.md", &long), ("CLAUDE.md", "Own.\n"), (".inforce/config.toml", "budget = 100\n")]);
    started(&scratch, "claude", "one");
    assert_miss(&scratch, "AGENTS.md", "over-budget", "`budget`");
    assert_eq!(numbers(row(&report(&scratch), "AGENTS.md"), ["sessions", "over_budget"]), [0, 1]);
}

#[test]
fn a_switch_counts_as_it_was_then_and_not_as_it_is_now() {
    let scratch = project(&[ALWAYS, DB]);
    for (number, switch) in ["GEMINI.md", "start", "all"].into_iter().enumerate() {
        scratch.run(&["switch", "off", switch]).exits(0);
        started(&scratch, "claude", number);
        assert_miss(&scratch, "GEMINI.md", "switched-off", &format!("inforce switch on {switch}"));
        scratch.run(&["switch", "on", switch]).exits(0);
        assert_miss(&scratch, "GEMINI.md", "switched-off", &format!("`{switch}` was switched off."));
    }
    scratch.run(&["switch", "off", "touch"]).exits(0);
    started(&scratch, "claude", "reads").read("db/a.sql");
    assert_miss(&scratch, DB.0, "switched-off", "`touch`");

    scratch.run(&["switch", "on", "touch"]).exits(0);
    started(&scratch, "claude", "before");
    scratch.run(&["switch", "off", DB.0]).exits(0);
    assert_miss(&scratch, DB.0, "not-touched", "`db/**`");
}

#[test]
fn a_rule_was_written_after_the_session() {
    let scratch = project(&[("CLAUDE.md", "Own.\n")]);
    started(&scratch, "claude", "one").read("db/a.sql");
    scratch.write(ALWAYS.0, ALWAYS.1);
    scratch.write(DB.0, DB.1);
    assert_miss(&scratch, ALWAYS.0, "written-later", "written after the session");
    assert_miss(&scratch, DB.0, "written-later", "written after the session");
}

#[test]
fn an_edit_after_the_session_is_the_reason_only_where_there_is_no_other() {
    let theirs = (".inforce/rules/theirs.md", "---\nhosts: [gemini]\n---\nFor one host.\n");
    let scratch = project(&[DB, theirs, (".cursor/rules/api.mdc", "---\nglobs: old/**\n---\nAPIWORD\n")]);
    let session = started(&scratch, "claude", "one");
    // A file's times are coarse, and these two must differ.
    std::thread::sleep(std::time::Duration::from_millis(20));
    session.read("api/a.py");
    scratch.write(DB.0, DB.1.replace("DBWORD", "Other words"));
    assert_miss(&scratch, DB.0, "not-touched", "changed after the session");
    scratch.write(theirs.0, theirs.1);
    assert_miss(&scratch, "theirs", "other-host", "changed after the session");
    scratch.write(".cursor/rules/api.mdc", "---\nglobs: api/**\n---\nAPIWORD\n");
    assert_miss(&scratch, ".cursor/rules/api.mdc", "written-later", "its current version");
}

#[test]
fn a_rule_that_is_not_for_this_session_says_whom_it_is_for() {
    let scratch = project(&[
        (".inforce/rules/theirs.md", "---\nhosts: [gemini]\n---\nFor one host.\n"),
        (".inforce/rules/helpers.md", "---\nagents: subagents\n---\nFor subagents.\n"),
        (".inforce/rules/idea.md", "---\nstatus: proposed\n---\nNot yet.\n"),
        (".inforce/rules/commits.md", "---\ncommands: [git commit]\n---\nSay why.\n"),
        (".cursor/rules/release.mdc", "---\ndescription: Releases\n---\nOn demand.\n"),
        ("CLAUDE.md", "Own.\n"),
        (".claude/settings.json", r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#),
    ]);
    started(&scratch, "claude", "one");
    assert_miss(&scratch, "theirs", "other-host", "`gemini`");
    assert_miss(&scratch, "helpers", "other-agent", "subagents");
    assert_miss(&scratch, "idea", "not-in-force", "proposed");
    assert_miss(&scratch, "commits", "not-run", "`git commit`");
    assert_miss(&scratch, ".cursor/rules/release.mdc", "on-demand", "only offered");
    assert_miss(&scratch, "CLAUDE.md", "withheld", "claudeMdExcludes");
}

#[test]
fn a_repeat_names_the_rule_that_brought_its_text() {
    let scratch = project(&[ALWAYS, ("CLAUDE.md", ALWAYS.1), ("AGENTS.md", "@CLAUDE.md\n")]);
    started(&scratch, "claude", "one");
    assert_miss(&scratch, "GEMINI.md", "same-text", "came with `CLAUDE.md`");
    assert_miss(&scratch, "AGENTS.md", "no-text", "imports");
    assert!(scratch.run(&["report"]).out.contains("added no text"));
}

#[test]
fn a_rule_that_no_reply_had_room_for_was_still_owed() {
    let long = "A long paragraph of words.\n\n".repeat(500);
    let scratch = project(&[("db/GEMINI.md", &long), ("db/deep/GEMINI.md", &long.replace("long", "deep"))]);
    started(&scratch, "claude", "one").read("db/deep/a.sql");
    assert_miss(&scratch, "db/deep/GEMINI.md", "still-owed", "still pending");
    assert!(!scratch.run(&["report"]).out.contains("added no text"));
}

#[test]
fn a_mistyped_id_gets_the_nearest_and_does_not_read_as_a_miss() {
    let scratch = project(&[ALWAYS, DB, GUARD]);
    started(&scratch, "claude", "one").write("gen/a.ts");
    for (typed, real) in
        [("GEMNI.md", "GEMINI.md"), ("gemini.md", "GEMINI.md"), ("db", DB.0), ("generate", "generated")]
    {
        let ran = scratch.run(&["receipts", "--rule", typed]).exits(1);
        assert!(ran.err.contains(&format!("did you mean `{real}`?")) && ran.out.is_empty(), "{ran:?}");
        assert_eq!(miss(&scratch, typed)["nearest"], real);
    }
    assert_miss(&scratch, "nothing-like-it", "no-such-rule", "no rule with that id");
    for name in [GUARD.0, "./GEMINI.md"] {
        assert_eq!(scratch.run(&["receipts", "--rule", name, "--json"]).exits(0).json()["miss"], Value::Null);
    }
}

#[test]
fn settings_that_are_broken_today_hide_no_receipt() {
    let scratch = project(&[ALWAYS]);
    started(&scratch, "claude", "one");
    scratch.write(".inforce/config.toml", "budget = [");
    assert!(scratch.run(&["receipts", "--rule", "GEMINI.md"]).exits(0).out.contains("ALWAYSWORD"));
    assert!(scratch.run(&["report"]).exits(2).err.contains("config.toml"));
}
