//! These tests cover the advice that the report gives.

use serde_json::{Value, json};

use crate::session::*;
use crate::support::{Scratch, column};
use crate::*;

const UNUSED: (&str, &str) = (".cursor/rules/web.mdc", "---\nglobs: web/**\n---\nWEBWORD\n");

fn advice(scratch: &Scratch) -> Value {
    report(scratch)["advice"].clone()
}

#[test]
fn each_kind_of_advice_names_its_rule_and_none_rests_on_too_few_sessions() {
    let large = format!("---\nglobs: db/**\n---\n{}", "Mind the schema.\n".repeat(150));
    let dear = "Write well.\n".repeat(100);
    let scratch = Scratch::with(&[ALWAYS, UNUSED, GUARD, (".cursor/rules/db.mdc", &large), ("AGENTS.md", &dear)]);
    for number in 0..9 {
        let session = started(&scratch, "claude", number);
        if number < 3 {
            session.write("gen/a.ts");
            session.write("db/a.sql");
        }
    }
    assert_eq!(advice(&scratch), json!([]));
    assert!(scratch.run(&["report"]).out.contains("need at least 10 sessions"));

    started(&scratch, "claude", 9);
    let advice = advice(&scratch);
    assert_eq!(column(&advice, "kind"), ["never-arrived", "dearest", "broken-most", "large-and-held"]);
    let rules: Vec<&Value> = advice.as_array().unwrap().iter().map(|advice| &advice["rules"]).collect();
    assert_eq!(
        json!(rules),
        json!([[".cursor/rules/web.mdc"], ["AGENTS.md"], ["generated"], [".cursor/rules/db.mdc"]])
    );
    insta::with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d", "DAY")] }, {
        insta::assert_snapshot!(scratch.run(&["report"]).screen());
    });
}

#[test]
fn a_rule_that_had_no_chance_or_no_need_to_arrive_is_not_called_unused() {
    let scratch = Scratch::with(&[
        ALWAYS,
        GUARD,
        DB,
        (".inforce/rules/twin.md", "---\npaths: [db/**]\n---\nDBWORD\n"),
        (".inforce/rules/theirs.md", "---\npaths: [web/**]\nhosts: [gemini]\n---\nFor one host.\n"),
        (".inforce/rules/off.md", "---\npaths: [web/**]\n---\nSwitched off.\n"),
        (".cursor/rules/release.mdc", "---\ndescription: Releases\n---\nOn demand.\n"),
    ]);
    scratch.run(&["switch", "off", "off"]).exits(0);
    for number in 0..10 {
        started(&scratch, "claude", number).read("db/a.sql");
        set_age(&ledger(&scratch, "claude", &number.to_string()), DAY);
    }
    for file in support::tree(&scratch.root).keys().filter(|path| path.is_file()) {
        set_age(file, DAY * 2);
    }
    scratch.run(&["switch", "on", "off"]).exits(0);
    scratch.write(UNUSED.0, UNUSED.1);
    assert_eq!(advice(&scratch), json!([]));
    assert!(scratch.run(&["report"]).out.contains("Nothing stands out."));

    set_age(&scratch.path(UNUSED.0), DAY * 2);
    assert_eq!(advice(&scratch)[0]["rules"], json!([UNUSED.0]));
}
