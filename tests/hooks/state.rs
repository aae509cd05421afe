//! No state of the ledger loses a rule, or holds a call for ever.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::session::*;
use crate::support::{BINARY, Scratch, column};

const SESSIONS: &str = "~/.local/state/inforce/sessions";
const LEDGER: &str = "~/.local/state/inforce/sessions/claude-one.jsonl";
const HOUR: Duration = Duration::from_secs(3600);

/// Returns a session that has received a typed rule, an always-on rule and a path rule.
fn at_work(scratch: &Scratch) -> Session<'_> {
    let session = Session::new(scratch, "claude");
    session.start();
    session.prompt("rule: TYPEDWORD");
    assert!(session.read("db/a").has("DBWORD"));
    session.answered();
    session
}

fn set_time(scratch: &Scratch, id: &str, time: SystemTime) {
    let file = File::options().append(true).open(scratch.path(&format!("{SESSIONS}/claude-{id}.jsonl")));
    file.unwrap().set_modified(time).unwrap();
}

#[test]
fn a_session_that_was_active_within_a_day_is_never_pruned() {
    let scratch = Scratch::with(&[ALWAYS, DB, ("~/.config/inforce/config.toml", "keep_sessions = 1\n")]);
    let session = at_work(&scratch);
    let other = |id| Session { id, ..Session::new(&scratch, "claude") }.start();
    other("old");
    other("future");
    set_time(&scratch, "old", SystemTime::now() - 25 * HOUR);
    set_time(&scratch, "future", SystemTime::now() + 99 * HOUR);
    // A call that records nothing is activity too.
    set_time(&scratch, "one", SystemTime::now() - 25 * HOUR);
    assert_eq!(session.read("db/a"), SILENT);
    other("new");

    let listed = scratch.run(&["receipts", "--json"]).json();
    let mut kept = column(&listed["sessions"], "session");
    kept.sort_unstable();
    assert_eq!(kept, ["future", "new", "one"]);
    assert!(session.compact().has("TYPEDWORD"));
}

#[test]
fn a_lock_that_times_out_at_a_compaction_loses_nothing() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = at_work(&scratch);
    let lock = inforce::testing::ledger::Ledger::open(scratch.path(LEDGER)).unwrap();
    let compacted = session.open("compact");
    assert!(compacted.has("ALWAYSWORD") && compacted.has("TYPEDWORD"));
    drop(lock);

    assert!(session.read("db/a").has("DBWORD"));
    assert_eq!(session.read("db/a"), SILENT);
}

#[test]
#[cfg(unix)]
fn a_session_that_a_release_left_in_the_temporary_folder_is_still_shown() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    let scratch = Scratch::with(&[ALWAYS, DB]);
    at_work(&scratch);
    let temporary = tempfile::tempdir().unwrap();
    let spare = temporary.path().join(format!("inforce-{}", temporary.path().metadata().unwrap().uid()));
    std::fs::rename(scratch.path("~/.local/state/inforce"), &spare).unwrap();
    std::fs::set_permissions(&spare, std::fs::Permissions::from_mode(0o700)).unwrap();

    let mut receipts = scratch.command(BINARY);
    receipts.args(["receipts", "one", "--text"]).env("TMPDIR", temporary.path());
    assert!(scratch.finish(receipts, b"").exits(0).out.contains("DBWORD"));
}

#[test]
fn a_compaction_whose_line_is_torn_at_any_byte_still_resets_the_context() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = at_work(&scratch);
    let before = scratch.read(LEDGER).len();
    session.send("PreCompact", json!({}));
    let whole = scratch.read(LEDGER);
    for end in (before + 1..whole.len() - 1).step_by(9) {
        scratch.write(LEDGER, &whole[..end]);
        let said = session.read("db/a");
        assert!(said.has("DBWORD") && said.has("ALWAYSWORD") && said.has("TYPEDWORD"), "cut at {end}");
        assert_eq!(session.read("db/a"), SILENT);
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_disk_that_is_full_at_a_compaction_loses_nothing() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = at_work(&scratch);
    let mut shell = scratch.command("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" hook claude", BINARY]);
    let payload = session.payload("SessionStart", json!({ "source": "compact" }));
    let compacted = Said::of(&scratch.finish(shell, payload.as_bytes()).out);
    assert!(compacted.has("ALWAYSWORD") && compacted.has("TYPEDWORD"));
    assert!(session.write("db/a").has("DBWORD"));
    session.answered();
    assert_eq!(session.write("db/a"), SILENT);
}

#[test]
fn a_debt_that_cannot_be_paid_holds_no_call() {
    let scratch = Scratch::with(&[DB]);
    let session = Session::new(&scratch, "claude");
    session.write("db/a");
    session.answered();
    scratch.write(LEDGER, scratch.read(LEDGER).replace("\"owed\":[0]", "\"owed\":[0,99]"));
    assert_eq!(session.write("db/a"), SILENT);
}

#[test]
fn a_line_keeps_the_records_that_are_understood() {
    let scratch = Scratch::with(&[ALWAYS, DB]);
    let session = at_work(&scratch);
    let newer =
        scratch.read(LEDGER).replace("],\"at\":", ",{\"from_a_newer_version\":{\"a\":1}},\"new_word\"],\"at\":");
    scratch.write(LEDGER, newer);
    assert_eq!(session.write("db/a"), SILENT);
    assert!(session.compact().has("TYPEDWORD"));
}

#[test]
fn a_rule_and_a_part_of_one_name_are_switched_apart() {
    let guard = |path: &str| format!("---\npaths: [{path}/**]\nwrite: deny\n---\nGuarded.\n");
    let scratch = Scratch::with(&[(".inforce/rules/guards.md", &guard("a")), (".inforce/rules/hold.md", &guard("b"))]);
    let session = Session::new(&scratch, "claude");
    let refused = || ["a/x", "b/x"].map(|path| session.write(path).has("inforce refused"));
    scratch.run(&["switch", "off", ".inforce/rules/guards.md"]).exits(0);
    scratch.run(&["switch", "off", "hold"]).exits(0);
    assert_eq!(refused(), [false, true]);
    assert!(scratch.run(&["status"]).out.contains("inforce switch on rule:guards"));
    scratch.run(&["switch", "on", "rule:guards"]).exits(0);
    assert_eq!(refused(), [true, true]);
}

#[test]
fn a_stored_switch_for_a_rule_named_checks_is_still_that_rules() {
    let scratch = Scratch::with(&[(".inforce/rules/checks.md", "CHECKSWORD\n")]);
    let digest = inforce::testing::repo::Project::find(&scratch.root).digest();
    scratch.write(&format!("~/.local/state/inforce/switches/{digest}.json"), r#"{"version":1,"off":["checks"]}"#);
    assert_eq!(Session::new(&scratch, "claude").start(), SILENT);
    let switches = scratch.run(&["switch", "--json"]).json();
    assert!(switches["switches"].as_array().unwrap().contains(&json!({ "name": "checks", "on": true })));
}

#[test]
fn switches_that_are_set_at_once_are_all_kept() {
    let scratch = &Scratch::new();
    let names = ["edit", "hold", "start", "touch"];
    std::thread::scope(|scope| {
        for name in names {
            scope.spawn(move || scratch.run(&["switch", "off", name]).exits(0));
        }
    });
    assert_eq!(scratch.run(&["status", "--json"]).json()["switches_off"], json!(names));
}

#[test]
fn escapes_in_a_path_mean_the_same_after_a_byte_order_mark_or_beside_half_a_pair() {
    let scratch = Scratch::with(&[(".inforce/rules/g.md", "---\npaths: [\"한😀/**\"]\nwrite: deny\n---\nGUARDWORD\n")]);
    let input = json!({ "file_path": scratch.path("한😀/a"), "content": "HALF \\ud83d" });
    let payload =
        Session::new(&scratch, "claude").payload("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }));
    let escaped = payload.replace('한', r"\ud55c").replace('😀', r"\ud83d\ude00");
    for payload in
        [format!("\u{feff}{escaped}"), escaped.replace("HALF", r"\ud83d"), escaped.replace("HALF", r"\uDE00")]
    {
        assert!(Said::of(&scratch.feed(&["hook", "claude"], &payload).out).has("GUARDWORD"), "{payload}");
    }
}
