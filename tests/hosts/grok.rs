//! These tests cover Grok, which runs the hooks that `install claude` wrote.

use serde_json::json;

use crate::stage::*;

const REFUSAL: &str = "inforce refused this call";

fn guard(keys: &str, text: &str) -> String {
    format!("---\n{keys}\n---\n{text}\n")
}

#[test]
fn a_guard_holds_every_time_with_a_message_that_fits() {
    let stage = Stage::new("grok", &[("kept", "old\n")]);
    let deep = format!("gen/{}/a.txt", "folder".repeat(30));
    stage.write(".inforce/rules/gen.md", guard("paths: [gen/**]\nwrite: deny", &long_rule("gen", 2000).0));
    stage.write(".inforce/rules/rm.md", guard("commands: [rm]\nrun: deny", "Move it to the bin."));
    // Grok reads Cursor's entries too.
    stage.inforce(&["install", "cursor"]);
    let monitor = Action::Tool("monitor".to_owned(), json!({ "command": "rm kept", "description": "Watch" }));
    let recording = stage.install().steps(vec![
        shell("first", "rm kept"),
        shell("again", "rm kept"),
        Step::new("monitor", monitor),
        stage.create("write", &deep),
        Step::new("large", Action::Create(stage.path("gen/large.txt"), "text\n".repeat(60_000))),
        Step::delegate("subagent", None, vec![shell("inner", "rm kept")]),
    ]);
    assert!(stage.path("kept").exists() && !stage.path("gen").exists());
    assert_eq!(recording.last().count(REFUSAL), 5);
    assert!(recording.in_subagent("inner").has(REFUSAL));
    assert!(recording.next("first").has("Move it to the bin.") && recording.next("write").has(".inforce/rules/gen.md"));
    assert!(!recording.ever("… [+"), "the host cut a message");
}

#[test]
fn no_call_is_held_and_each_rule_arrives_once_after_a_call() {
    let (long, paragraphs) = long_rule("agents", 15_000);
    let stage = Stage::new(
        "grok",
        &[
            ("AGENTS.md", &long),
            ("CLAUDE.md", "CLAUDEWORD\n"),
            (".claude/rules/own.md", "OWNWORD\n"),
            (".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: SKILLWORD\n---\nSteps.\n"),
            (".inforce/rules/always.md", "ALWAYSWORD\n"),
            (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n"),
            ("pkg/AGENTS.md", "NESTEDWORD\n"),
            ("pkg/a.txt", "text\n"),
        ],
    );
    let recording = stage.install().steps(vec![stage.create("create", "db/a.sql"), stage.read("read", "pkg/a.txt")]);
    assert!(stage.path("db/a.sql").exists() && !recording.ever("Hook denied"));
    assert!(!recording.first().has("ALWAYSWORD") && recording.next("create").has("ALWAYSWORD"));
    let words = ["CLAUDEWORD", "OWNWORD", "SKILLWORD", "ALWAYSWORD", "DBWORD", "NESTEDWORD"];
    assert_eq!(words.map(|word| recording.last().count(word)), [1; 6]);
    assert!(paragraphs.iter().all(|paragraph| recording.last().count(paragraph) == 1));

    let turn = Turn { resumes: true, ..Turn::of(vec![stage.read("again", "db/a.sql")]) };
    let resumed = stage.play(Play { turns: vec![turn], ..Play::default() });
    assert_eq!(["ALWAYSWORD", "DBWORD"].map(|word| resumed.last().count(word)), [1, 1]);
}
