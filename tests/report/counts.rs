//! These tests cover what is counted for each rule.

use serde_json::json;

use crate::session::*;
use crate::support::{Scratch, column};
use crate::*;

#[test]
fn each_rule_has_its_sessions_characters_holds_and_refusals() {
    let unused = (".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nWEBWORD\n");
    let scratch = Scratch::with(&[ALWAYS, DB, GUARD, unused, ("CLAUDE.md", "The host's.\n")]);
    let first = started(&scratch, "claude", "first");
    first.write("db/a.sql");
    first.answered();
    first.write("gen/a.ts");
    first.compact();
    started(&scratch, "codex", "second");

    let report = report(&scratch);
    assert_eq!(report["sessions"], 2);
    let fields = ["sessions", "chars", "holds", "refusals", "findings"];
    assert_eq!(numbers(row(&report, "GEMINI.md"), fields), [2, 3 * 10, 0, 0, 0]);
    assert_eq!(numbers(row(&report, ".cursor/rules/db.mdc"), fields), [1, 6, 1, 0, 0]);
    assert_eq!(numbers(row(&report, "generated"), fields), [1, 9, 0, 1, 1]);
    assert_eq!(numbers(row(&report, ".cursor/rules/web.mdc"), fields), [0; 5]);
    assert_eq!(row(&report, ".cursor/rules/web.mdc")["last_used"], json!(null));
    assert!(row(&report, "generated")["last_used"].as_u64() > report["since"].as_u64());

    let claudes = row(&report, "CLAUDE.md");
    assert_eq!(claudes["sessions_by"], json!({ "host": 1, "inforce": 1 }));
    assert_eq!(numbers(&claudes["chars_by"], ["host", "inforce"]), [22, 11]);
    assert_eq!(numbers(&report["hosts"]["codex"], ["sessions", "chars"]), [1, 21]);
    assert_eq!(column(&report["rules"], "id")[..2], ["CLAUDE.md", "GEMINI.md"]);
    insta::with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d", "DAY")] }, {
        insta::assert_snapshot!(scratch.run(&["report"]).screen());
    });
}

#[test]
fn a_subagent_costs_again_and_a_resume_does_not() {
    let scratch = Scratch::with(&[ALWAYS, ("AGENTS.md", "The host's.\n")]);
    let session = started(&scratch, "codex", "one");
    session.prompt("Go on.");
    session.open("resume");
    assert_eq!(numbers(row(&report(&scratch), "AGENTS.md"), ["sessions", "chars"]), [1, 11]);
    session.subagent("a1", "default").send("SubagentStart", json!({}));
    assert_eq!(numbers(row(&report(&scratch), "GEMINI.md"), ["sessions", "chars"]), [1, 20]);
}

#[test]
fn text_that_goes_with_every_request_costs_once_for_each_wording() {
    let scratch = Scratch::with(&[("AGENTS.md", "Stays the same.\n"), ("CLAUDE.md", "Old.\n")]);
    let session = started(&scratch, "gemini", "one");
    let request =
        || session.raw("BeforeModel", json!({ "llm_request": { "messages": [{ "role": "user", "content": "Hi" }] } }));
    assert!(request().contains("Stays the same."));
    request();
    scratch.write("CLAUDE.md", "Newer.\n");
    assert!(request().contains("Newer."));
    let report = report(&scratch);
    assert_eq!(row(&report, "AGENTS.md")["chars"], 15);
    assert_eq!(row(&report, "CLAUDE.md")["chars"], 4 + 6);
}

#[test]
fn a_rule_that_the_host_loads_again_after_a_hold_costs_twice() {
    let scratch = Scratch::with(&[(".claude/rules/db.md", "---\npaths: [db/**]\n---\nDBWORD\n"), ("db/a.sql", "")]);
    let session = started(&scratch, "claude", "one");
    assert!(session.write("db/a.sql").is_denied());
    session.answered();
    session.read("db/a.sql");
    session.answered();
    let report = report(&scratch);
    assert_eq!(row(&report, ".claude/rules/db.md")["chars_by"], json!({ "host": 6, "inforce": 6, "repeated": 6 }));
    assert_eq!(numbers(row(&report, ".claude/rules/db.md"), ["sessions", "chars"]), [1, 12]);
    let shown = scratch.run(&["receipts", "last"]).out;
    let repeat = shown.lines().find(|line| line.contains("again by the host")).unwrap();
    assert!(repeat.contains(".claude/rules/db.md") && repeat.contains("6 characters"), "{repeat}");
}

#[test]
fn a_file_that_two_rules_import_is_one_row_and_rules_of_one_id_are_two() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "Agents. @docs/money.md\n"),
        ("GEMINI.md", "Gemini. @docs/money.md\n"),
        ("docs/money.md", "Use cents.\n"),
        (".inforce/rules/style.md", "Outer.\n"),
        ("web/.inforce/rules/style.md", "The inner one.\n"),
    ]);
    started(&scratch, "codex", "one").read("web/a.ts");
    let report = report(&scratch);
    assert_eq!(column(&report["rules"], "id").iter().filter(|id| **id == "docs/money.md").count(), 1);
    assert_eq!(numbers(row(&report, "docs/money.md"), ["sessions", "chars"]), [1, 10]);
    let styles = report["rules"].as_array().unwrap().iter().filter(|row| row["id"] == "style");
    assert_eq!(styles.map(|row| row["chars"].as_u64().unwrap()).collect::<Vec<_>>(), [14, 6]);
    assert!(scratch.run(&["report"]).out.contains("web/.inforce/rules/style.md"));
}

#[test]
fn a_rule_that_is_gone_has_no_row_and_stays_in_the_total() {
    let scratch = Scratch::with(&[ALWAYS]);
    started(&scratch, "codex", "one");
    std::fs::remove_file(scratch.path("GEMINI.md")).unwrap();
    let report = report(&scratch);
    assert_eq!((&report["rules"], &report["total"]["chars"]), (&json!([]), &json!(10)));
}

#[test]
fn a_session_of_the_released_version_is_counted() {
    let scratch = Scratch::with(&[("GEMINI.md", "Now.\n"), ("db/GEMINI.md", "Nested.\n"), GUARD]);
    let refusal = include_str!("samples/v1/refusal.jsonl");
    let stored = include_str!("../hooks/samples/v1/ledger.jsonl").to_owned() + refusal;
    support::write(&ledger(&scratch, "claude", "one"), stored.replace("/project", &support::slashed(&scratch.root)));
    let report = report(&scratch);
    assert_eq!(numbers(row(&report, "GEMINI.md"), ["sessions", "chars"]), [1, 46]);
    assert_eq!(numbers(row(&report, "db/GEMINI.md"), ["sessions", "holds"]), [1, 1]);
    assert_eq!(numbers(row(&report, "generated"), ["refusals", "findings", "stopped"]), [1, 1, 1]);
    assert_eq!(scratch.run(&["receipts", "--json"]).json()["sessions"][0]["branch"], json!(null));
}

#[test]
fn since_takes_an_age_or_a_day_and_says_what_else_is_wrong() {
    let scratch = Scratch::with(&[ALWAYS]);
    for (id, days) in [("new", 0), ("recent", 10), ("old", 100)] {
        started(&scratch, "codex", id);
        set_age(&ledger(&scratch, "codex", id), DAY * days);
    }
    assert_eq!(report(&scratch)["sessions"], 2);
    for (since, sessions) in [("12h", 1), ("9d", 1), ("2w", 2), ("1y", 3), ("2001-01-31", 3), ("99999999999999y", 3)] {
        assert_eq!(scratch.run(&["report", "--json", "--since", since]).exits(0).json()["sessions"], sessions);
    }
    for wrong in ["3m", "30", "", "d", "1.5d", "2026-02-30", "2020-01-01T10:00"] {
        assert!(scratch.run(&["report", "--since", wrong]).exits(2).err.contains("such as 12h"), "{wrong}");
    }
    assert!(scratch.run(&["report", "--since", "9000-01-01"]).exits(2).err.contains("is in the future"));
}

#[test]
fn without_sessions_it_says_so_and_exits_1() {
    let scratch = Scratch::with(&[ALWAYS]);
    assert!(scratch.run(&["report"]).exits(1).out.contains("No session has run"));
    let report = scratch.run(&["report", "--json", "--html", "page.html"]).exits(1).json();
    assert_eq!((&report["sessions"], &row(&report, "GEMINI.md")["sessions"]), (&json!(0), &json!(0)));
    assert!(scratch.read("page.html").contains("No session has run"));
}
