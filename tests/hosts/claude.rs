//! These tests cover what is specific to Claude Code.

use crate::stage::*;

#[test]
fn alone_it_loads_none_of_the_long_rule() {
    let (text, parts) = long_rule("always", 35_000);
    assert!(!Stage::new("claude", &[(".cursorrules", &text)]).steps(Vec::new()).ever(&parts[0]));
}

#[test]
fn explore_and_plan_get_the_files_that_they_skip_and_no_agent_gets_them_twice() {
    let quiet = "---\nname: quiet\ndescription: Needs no rules\nomitClaudeMd: true\n---\nWork.\n";
    let stage = Stage::new(
        "claude",
        &[("CLAUDE.md", "CLAUDEWORD\n"), (".claude/rules/a.md", "RULEWORD\n"), (".claude/agents/quiet.md", quiet)],
    );
    let kinds = ["Explore", "Plan", "general-purpose", "quiet"];
    let counts = |recording: Recording| {
        kinds.map(|kind| ["CLAUDEWORD", "RULEWORD"].map(|word| recording.in_subagent(kind).count(word)))
    };
    let steps = kinds.map(|kind| Step::delegate(kind, Some(kind), Vec::new())).to_vec();
    assert_eq!(counts(stage.steps(steps.clone())), [[0, 0], [0, 0], [1, 1], [0, 0]]);
    assert_eq!(counts(stage.install().steps(steps)), [[1, 1], [1, 1], [1, 1], [0, 0]]);
}

#[test]
fn a_file_in_claude_md_excludes_stays_out() {
    let files = [
        ("CLAUDE.md", "EXCLUDEDWORD\n\n@docs/more.md\n"),
        ("docs/more.md", "IMPORTWORD\n"),
        ("pkg/CLAUDE.md", "NESTEDWORD\n"),
        (".cursorrules", "OTHERWORD\n"),
    ];
    let stage = Stage::new("claude", &files);
    let steps = || vec![shell("touch", "grep x pkg/a.txt"), Step::delegate("explore", Some("Explore"), Vec::new())];
    let words = ["EXCLUDEDWORD", "IMPORTWORD", "NESTEDWORD", "OTHERWORD"];
    let recording = stage.install().steps(steps());
    assert_eq!(words.map(|word| recording.most(word)), [1, 1, 1, 1]);
    stage.write(".claude/settings.json", r#"{"claudeMdExcludes": ["**/CLAUDE.md"]}"#);
    let recording = stage.steps(steps());
    assert_eq!(words.map(|word| recording.most(word)), [0, 0, 0, 1]);
}

#[test]
fn what_it_loads_on_a_touch_or_shows_after_an_edit_is_not_repeated() {
    let rule = |name: &str| format!("---\npaths: {name}/**\n---\nRULE-{name}.\n");
    let stage = Stage::new(
        "claude",
        &[("AGENTS.md", "ROOTWORD\n"), ("pkg/AGENTS.md", "NESTEDWORD\n"), ("pkg/a.txt", "text\n")],
    );
    let names = ["read", "cat", "sed", "grep", "head", "nothing", "pattern", "missing"];
    for name in names {
        stage.write(&format!(".claude/rules/{name}.md"), rule(name));
        stage.write(&format!("{name}/a.txt"), "text\n");
    }
    let recording = stage.install().steps(vec![
        stage.read("read", "read/a.txt"),
        shell("cat", "cat cat/a.txt"),
        shell("sed", "sed -n 1,5p sed/a.txt"),
        shell("grep", "grep text grep/a.txt"),
        shell("head", "head -n 5 head/a.txt"),
        shell("nothing", "grep absent nothing/a.txt"),
        shell("pattern", "sed -n /t/p pattern/a.txt"),
        shell("missing", "cat missing/b.txt"),
        stage.read("nested", "pkg/a.txt"),
        stage.append("edit", ".claude/rules/read.md", "\nEDITEDWORD\n"),
        stage.create("create", "read/b.txt"),
    ]);
    for name in names {
        assert_eq!(recording.next(name).count(&format!("RULE-{name}.")), 1, "{name}");
    }
    assert_eq!(["ROOTWORD", "NESTEDWORD"].map(|word| recording.most(word)), [1, 1]);
    assert_eq!((recording.next("edit").count("EDITEDWORD"), recording.most("EDITEDWORD")), (1, 1));
    assert!(!recording.next("create").is_held);
}

#[test]
fn a_subagent_gets_its_rules_back_after_its_own_compaction() {
    let stage = Stage::new("claude", &[(".cursorrules", "ALWAYSWORD\n")]);
    let recording =
        stage.install().steps(vec![Step::delegate("subagent", None, vec![Step::idle("one"), Step::fill("fill")])]);
    assert_eq!((recording.compacted().role, recording.compacted().count("ALWAYSWORD")), (Role::Subagent, 1));
    assert_eq!(recording.last().count("ALWAYSWORD"), 1);
}

#[test]
fn an_agent_can_search_the_rules_through_mcp() {
    let rule = "---\nwhen: on-demand\ndescription: Releases\n---\n# Tagging\n\nSign each tag with FOUNDWORD.\n";
    let stage = Stage::new("claude", &[(".inforce/rules/release.md", rule)]);
    stage.inforce(&["install", "claude", "--mcp"]);
    let search = Action::Tool("mcp__inforce__search".into(), serde_json::json!({ "query": "signing tags" }));
    let recording = stage.steps(vec![Step::idle("wait"), Step::new("search", search)]);
    assert!(!recording.next("wait").has("FOUNDWORD") && recording.next("search").has("FOUNDWORD"));
}

#[test]
fn a_rule_that_a_rewind_took_out_of_the_conversation_comes_back() {
    let stage = Stage::new("claude", &[(".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n")]);
    // The transcript is written a moment late, and no real model answers as fast as the stand-in.
    let turn =
        |name: &str| Turn { resumes: true, ..Turn::of(vec![shell("wait", "sleep 1"), stage.create("create", name)]) };
    stage.install().play(Play { turns: vec![Turn::of(Vec::new()), turn("db/a.sql")], ..Play::default() });
    let log = stage.exec("sh", &["-c", "cat ~/.claude/projects/*/*.jsonl"]);
    let answer = log
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap())
        .find(|line| line["type"] == "assistant")
        .unwrap();
    let [session, message] = ["sessionId", "uuid"].map(|key| answer[key].as_str().unwrap());
    let arguments = ["--resume", session, "--resume-session-at", message].map(str::to_owned).to_vec();
    let recording = stage.play(Play {
        turns: vec![Turn { resumes: false, arguments, ..turn("db/b.sql") }, turn("db/c.sql")],
        ..Play::default()
    });
    assert!(!recording.first().has("DBWORD") && recording.next("create").is_held);
    assert_eq!(recording.last().count("DBWORD"), 1);
}
