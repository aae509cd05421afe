//! Each test compares two sessions that differ only in one switch.

use serde_json::json;

use crate::session::*;
use crate::support::Scratch;

/// Returns what a session got: text at the start, in a subagent and on a touch, a hold, text after an edit, a refusal,
/// and one particular rule.
fn effects(off: Option<&str>) -> [bool; 7] {
    let guard = (".inforce/rules/guard.md", "---\npaths: [gen/**]\nwrite: deny\n---\nNo.\n");
    let scratch = Scratch::with(&[
        ALWAYS,
        DB,
        guard,
        ("CLAUDE.md", "Old.\n"),
        ("api/GEMINI.md", "APIWORD\n"),
        ("web/GEMINI.md", "WEBWORD\n"),
    ]);
    off.iter().for_each(|name| drop(scratch.run(&["switch", "off", name]).exits(0)));
    assert_eq!(scratch.run(&["status", "--json"]).json()["switches_off"], json!(Vec::from_iter(off)));
    let session = Session::new(&scratch, "claude");
    let start = session.start().has("ALWAYSWORD");
    let subagent = session.subagent("a1", "Plan").send("SubagentStart", json!({})).has("ALWAYSWORD");
    let (touch, hold, rule) =
        (session.read("db/a").has("DBWORD"), session.write("api/a").is_denied(), session.write("web/a").has("WEBWORD"));
    scratch.write("CLAUDE.md", "Old.\n\nNEWWORD\n");
    [start, subagent, touch, hold, session.shell("true").has("NEWWORD"), session.write("gen/a").has("refused"), rule]
}

#[test]
fn each_switch_turns_off_its_own_part_and_no_other() {
    assert_eq!(effects(None), [true; 7]);
    assert_eq!(effects(Some("all")), [false; 7]);
    for (at, name) in ["start", "subagent", "touch", "hold", "edit", "guards", "web/GEMINI.md"].into_iter().enumerate()
    {
        assert_eq!(effects(Some(name)), std::array::from_fn(|other| other != at), "{name}");
    }
}

#[test]
fn a_switch_takes_effect_at_the_next_event_and_only_in_its_project() {
    let scratch = Scratch::with(&[DB, ("../other/.git/HEAD", "")]);
    let session = Session::new(&scratch, "claude");
    session.start();
    scratch.run(&["switch", "off", "touch"]).exits(0);
    assert_eq!(session.read("db/a"), SILENT);
    assert!(
        scratch.run(&[]).out.contains("inforce switch on touch")
            && !scratch.run(&["-C", "../other"]).out.contains("switch")
    );
    scratch.run(&["switch", "on", "touch"]).exits(0);
    assert!(session.read("db/a").has("DBWORD"));
    assert!(scratch.run(&["switch", "off", "tuch"]).exits(2).err.contains("touch"));
}

#[test]
fn each_use_of_a_switch_is_a_receipt_that_outlives_it() {
    let scratch = Scratch::with(&[DB, ("../other/.git/HEAD", "")]);
    scratch.run(&["switch", "off", "checks", "--reason", "Two\nlines \u{1b}[31m"]).exits(0);
    scratch.run(&["switch", "on", "checks"]).exits(0);
    scratch.run(&["switch", "off", DB.0]).exits(0);
    scratch.run(&["switch", "off", "unknown"]).exits(2);
    scratch.run(&["-C", "../other", "switch", "off", "all"]).exits(0);

    let receipts = &scratch.run(&["receipts", "--json"]).exits(0).json()["switches"];
    assert_eq!(crate::support::column(receipts, "switch"), ["checks", "checks", DB.0]);
    assert_eq!(
        [&receipts[0]["on"], &receipts[1]["on"], &receipts[2]["rule"]],
        [&json!(false), &json!(true), &json!(DB.0)]
    );
    let shown = scratch.run(&["receipts"]).exits(0).out;
    assert!(shown.contains("Two lines") && !shown.contains('\u{1b}'), "{shown}");
}
