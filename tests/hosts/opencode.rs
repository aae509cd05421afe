//! These tests cover what is specific to OpenCode's two major versions.

use serde_json::Value;

use crate::stage::*;

const ALWAYS: (&str, &str) = (".cursorrules", "ALWAYSWORD\n");

#[test]
fn only_version_1_is_credited_with_claude_md() {
    for (host, sent) in [("opencode", false), ("opencode2", true)] {
        let stage = Stage::new(host, &[("CLAUDE.md", "ROOTWORD\n"), ("pkg/CLAUDE.md", "PKGWORD\n"), ("pkg/a", "")]);
        let recording = stage.install().steps(vec![stage.read("read", "pkg/a")]);
        assert_eq!(["ROOTWORD", "PKGWORD"].map(|word| recording.next("read").count(word)), [1, 1], "{host}");
        assert_eq!(stage.inforce(&["resolve", "--host", "opencode", "--sent"]).contains("ROOTWORD"), sent);
    }
}

#[test]
fn version_2_gets_an_edit_at_once_and_we_stop_sending_it_when_the_host_has() {
    let (rule, _) = long_rule("part", 5000);
    let stage = Stage::new("opencode2", &[("AGENTS.md", &rule), ("edit.sh", "echo EDITEDWORD >> AGENTS.md\n")]);
    let steps = vec![shell("edit", "sh edit.sh"), shell("wait", "sleep 2")];
    let recording = stage.install().steps(steps);
    assert!(recording.next("wait").has("Here's the diff"));
    assert_eq!(["edit", "wait"].map(|tag| recording.next(tag).count("EDITEDWORD")), [1, 1]);
}

#[test]
fn version_2_shows_a_held_rule_as_it_is_written() {
    let text = "Say \"yes\".\nUse C:\\temp.";
    let stage = Stage::new("opencode2", &[(".cursor/rules/db.mdc", &format!("---\nglobs: db/**\n---\n{text}\n"))]);
    let recording = stage.install().steps(vec![stage.create("create", "db/a.sql")]);
    assert!(recording.next("create").is_held && recording.next("create").has(text));
}

/// A session runs in a background service unless the host is given `--standalone`, as the probe does.
#[test]
fn version_2_has_its_rules_in_its_background_service_and_under_a_run() {
    let stage = Stage::new("opencode2", &[ALWAYS]);
    let play_without_the_option = |command: Vec<String>| {
        let script = format!("shift; exec {} \"$@\"", shlex::try_join(command.iter().map(String::as_str)).unwrap());
        let wrapper = ["sh", "-c", &script, "sh"].map(str::to_owned).to_vec();
        stage.play(Play { wrapper, ..Play::of(Vec::new()) }).most("ALWAYSWORD")
    };
    assert_eq!(play_without_the_option(stage.wrapper("run", &[])), 1);
    stage.install();
    assert_eq!(play_without_the_option(vec!["opencode".to_owned()]), 1);
}

#[test]
fn in_version_2_a_disabled_plugin_is_named_exactly_when_it_does_not_run() {
    let stage = Stage::new("opencode2", &[ALWAYS]);
    stage.install();
    for (plugins, runs) in [(r#"["-inforce"]"#, false), (r#"["-inforce", "inforce"]"#, true)] {
        stage.write("opencode.json", format!(r#"{{"plugins": {plugins}}}"#));
        assert_eq!(stage.steps(Vec::new()).ever("ALWAYSWORD"), runs, "{plugins}");
        let status: Value = serde_json::from_str(&stage.inforce(&["status", "--json"])).unwrap();
        assert_eq!(status["problems"].to_string().contains("`-inforce`"), !runs, "{plugins}");
    }
}

#[test]
fn in_version_2_a_nested_file_comes_back_after_a_compaction() {
    let stage = Stage::new("opencode2", &[("pkg/AGENTS.md", "NESTEDWORD\n"), ("pkg/a", ""), ("pkg/b", "")]);
    let steps = vec![stage.read("first", "pkg/a"), Step::fill("fill"), stage.read("again", "pkg/b")];
    let recording = stage.install().steps(steps);
    assert_eq!(["first", "again"].map(|tag| recording.next(tag).count("NESTEDWORD")), [1, 1]);
    assert!(recording.next("again").is_compacted());
}
