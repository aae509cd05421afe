//! These tests cover what is specific to Cline CLI.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::stage::*;

const GUARD: (&str, &str) = (".inforce/rules/generated.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGUARDWORD\n");

#[test]
fn the_run_goes_on_whatever_stands_in_for_inforce() {
    for script in ["exec sleep 30", "trap '' TERM; sleep 30", "echo '{ broken'", "echo null", "kill -9 $$"] {
        let stage = Stage::new("cline", &[]);
        stage.install();
        let fake = stage.binary.with_file_name("fake");
        std::fs::write(&fake, format!("#!/bin/sh\necho $3 >> \"$HOME/asked\"\n{script}\n")).unwrap();
        std::fs::set_permissions(&fake, std::fs::Permissions::from_mode(0o755)).unwrap();
        let plugin = stage.text("~/.cline/plugins/inforce.js").unwrap();
        let plugin = plugin.replace(stage.binary.to_str().unwrap(), fake.to_str().unwrap());
        stage.write("~/.cline/plugins/inforce.js", plugin);

        stage.steps(vec![stage.create("create", "new.txt")]);
        assert!(stage.path("new.txt").exists(), "{script}");
        assert!(stage.text("~/asked").unwrap().contains("before\nafter\n"), "{script}");
    }
}

#[test]
fn each_command_of_a_call_starts_in_the_same_folder_and_meets_the_guard() {
    let stage = Stage::new("cline", &[GUARD, ("gen/a", "old\n"), ("free/a", "old\n"), ("other/a", "old\n")]);
    let run = |tag: &str| {
        let input = json!({ "commands": ["cd other # and stay", format!("rm {tag}/a")] });
        Step::new(tag, Action::Tool("run_commands".into(), input))
    };
    let recording = stage.install().steps(vec![run("gen"), run("free")]);
    assert!(recording.next("gen").has("GUARDWORD"));
    assert_eq!(["gen/a", "free/a"].map(|name| stage.path(name).exists()), [true, false]);
}

#[test]
fn a_long_rule_arrives_whole_with_a_hold() {
    let (rule, paragraphs) = long_rule("held", 20_000);
    let stage = Stage::new("cline", &[(".cursor/rules/db.mdc", &format!("---\nglobs: db/**\n---\n{rule}"))]);
    let recording = stage.install().steps(vec![stage.create("create", "db/a.sql")]);
    let held = recording.next("create");
    assert!(held.is_held && paragraphs.iter().all(|paragraph| held.count(paragraph) == 1));
}

#[test]
fn each_of_its_own_rules_arrives_once_unless_it_is_disabled() {
    let stage = Stage::new(
        "cline",
        &[
            (".clinerules/twin.md", "WORD-first.\n"),
            (".cline/rules/twin.md", "WORD-second.\n"),
            (".clinerules/deep/a.md", "WORD-deep.\n"),
            (".clinerules/paths.md", "---\npaths: [db/**]\n---\nWORD-paths.\n"),
            (".clinerules/off.md", "---\ndisabled: true\n---\nOFFWORD\n"),
            ("docs/linked.md", "WORD-linked.\n"),
            ("AGENTS.md", "WORD-root.\n"),
            ("pkg/AGENTS.md", "WORD-pkg.\n"),
            ("db/a.sql", "text\n"),
        ],
    );
    stage.link(".clinerules/linked.md", "docs/linked.md");
    stage.install();
    for folder in ["", "pkg"] {
        let steps = vec![stage.read("db", "db/a.sql"), stage.read("pkg", "pkg/AGENTS.md.missing")];
        let recording = stage.play(Play { folder: Some(stage.path(folder)), ..Play::of(steps) });
        let words = ["first", "second", "deep", "paths", "linked", "root", "pkg"];
        assert_eq!(words.map(|word| recording.most(&format!("WORD-{word}."))), [1; 7], "in `{folder}`");
        assert!(!recording.ever("OFFWORD"));
    }
}

#[test]
fn a_run_keeps_the_users_own_rules_and_plugins() {
    let stage = Stage::new("cline", &[(".cursorrules", "ALWAYSWORD\n"), ("~/.cline/rules/mine.md", "MINEWORD\n")]);
    let run = || stage.rig.play(Play { wrapper: stage.wrapper("run", &[]), ..Play::of(Vec::new()) }).unwrap();
    let recording = run();
    assert_eq!(["ALWAYSWORD", "MINEWORD"].map(|word| recording.most(word)), [1, 1]);

    let theirs = "export default { name: 'theirs', manifest: { capabilities: ['rules'] },\n\
        setup(api) { api.registerRule({ id: 'theirs', content: 'PLUGINWORD' }) } }";
    stage.write("~/.cline/plugins/theirs.js", theirs);
    assert!(run().printed.contains("run `inforce install cline` first"));
    stage.install();
    let recording = run();
    assert_eq!(["ALWAYSWORD", "MINEWORD", "PLUGINWORD"].map(|word| recording.most(word)), [1, 1, 1]);
}

#[test]
fn a_disabled_plugin_is_named_exactly_when_it_does_not_run() {
    let stage = Stage::new("cline", &[(".cursorrules", "ALWAYSWORD\n")]);
    stage.install();
    for (plugin, runs) in [("other.js", true), ("inforce.js", false)] {
        let listed = stage.path(&format!("~/.cline/plugins/{plugin}"));
        stage.write("~/.cline/data/settings/global-settings.json", json!({ "disabledPlugins": [listed] }).to_string());
        assert_eq!(stage.steps(Vec::new()).ever("ALWAYSWORD"), runs);
        assert_eq!(stage.inforce(&["status"]).contains("`disabledPlugins`"), !runs);
    }
}

/// Unless it is given `--act`, a headless run goes on until the model calls `submit_and_exit`.
#[test]
fn a_run_that_ends_with_a_call_is_sent_back_twice() {
    let rule = "---\npaths: [src/**]\nforbid: [TODO]\n---\nFORBIDWORD\n";
    let stage = Stage::new("cline", &[(".inforce/rules/todo.md", rule), ("src/a.txt", "text\n")]);
    stage.write("add.sh", "echo TODO >> src/a.txt\n");
    stage.commit();
    let without_act = ["sh", "-c", "shift; exec cline \"$@\"", "sh"].map(str::to_owned).to_vec();
    let recording = stage.install().play(Play { wrapper: without_act, ..Play::of(vec![shell("add", "sh add.sh")]) });
    assert!(recording.first().has("submit_and_exit"));
    assert_eq!(recording.last().count(inforce::testing::delivery::render::stops::GO_ON), 2);
}
