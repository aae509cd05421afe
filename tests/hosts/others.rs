//! These tests cover what is specific to the other hosts, and to two hosts at once.

use crate::stage::*;

const RULES: [(&str, &str); 4] = [
    ("db/old.sql", ""),
    (".cursorrules", "ALWAYSWORD\n"),
    ("GEMINI.md", "GEMINIWORD\n"),
    (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n"),
];

#[test]
fn copilot_gets_each_rule_once_through_its_own_hooks_and_claude_codes() {
    for hosts in [&["claude"][..], &["claude", "copilot"]] {
        let stage = Stage::new("copilot", &RULES);
        for host in hosts {
            stage.inforce(&["install", host, "--scope", if *host == "claude" { "project" } else { "user" }]);
        }
        let steps = vec![stage.create("create", "db/a.sql"), Step::delegate("subagent", None, Vec::new())];
        let recording = stage.play(Play { watched: vec![stage.path("db/a.sql")], ..Play::of(steps) });
        // Claude Code does not load GEMINI.md, so taking Copilot for it would repeat that file.
        assert_eq!(["ALWAYSWORD", "GEMINIWORD", "DBWORD"].map(|word| recording.most(word)), [1, 1, 1]);
        assert!(recording.next("create").watched[0].is_none() && recording.last().watched[0].is_some());
        assert!(recording.first().has("ALWAYSWORD") && recording.in_subagent("subagent").has("ALWAYSWORD"));
        let sessions: serde_json::Value = serde_json::from_str(&stage.inforce(&["receipts", "--json"])).unwrap();
        assert_eq!(crate::support::column(&sessions["sessions"], "host"), ["copilot"]);
    }
}

in_hosts!(a_user_and_a_project_install_make_one_delivery: claude codex opencode opencode2 kilo gemini qwen);
fn a_user_and_a_project_install_make_one_delivery(host: &str) {
    let stage = Stage::new(host, &RULES);
    // Hosts run an identical command once, so the second names the binary otherwise.
    let other = stage.binary.with_file_name("inforce-2");
    std::fs::hard_link(&stage.binary, &other).unwrap();
    stage.exec(&other, &["install", stage.rig.host.name(), "--scope", "project"]);
    let recording =
        stage.install().steps(vec![stage.create("create", "db/a.sql"), Step::fill("fill"), Step::idle("end")]);
    assert_eq!(["ALWAYSWORD", "DBWORD"].map(|word| recording.most(word)), [1, 1]);
    assert!(recording.last().has("ALWAYSWORD") && stage.text("db/a.sql").is_some());
}

#[test]
fn gemini_is_not_sent_what_context_file_name_makes_it_load() {
    let settings = r#"{"context": {"fileName": ["AGENTS.md"]}}"#;
    let files = [
        ("AGENTS.md", "AGENTSWORD\n"),
        ("pkg/AGENTS.md", "NESTEDWORD\n"),
        ("pkg/a.txt", "text\n"),
        (".gemini/settings.json", settings),
    ];
    let stage = Stage::new("gemini", &files);
    let inner = vec![stage.read("inner", "pkg/a.txt")];
    let recording =
        stage.install().steps(vec![stage.read("read", "pkg/a.txt"), Step::delegate("subagent", None, inner)]);
    assert_eq!(["AGENTSWORD", "NESTEDWORD"].map(|word| recording.next("read").count(word)), [1, 1]);
    assert!(!recording.next("read").has("=== inforce"));
    // The host loads a nested file once for the whole session, so the subagent has it from us.
    assert_eq!(recording.in_subagent("inner").count("NESTEDWORD"), 1);
}

in_hosts!(a_subagent_without_a_start_channel_is_held_at_its_first_write: qwen kimi);
fn a_subagent_without_a_start_channel_is_held_at_its_first_write(host: &str) {
    let stage = Stage::new(host, &RULES);
    let steps = vec![Step::delegate("subagent", None, vec![stage.create("create", "free.txt")])];
    let recording = stage.install().play(Play { watched: vec![stage.path("free.txt")], ..Play::of(steps) });
    let held = recording.in_subagent("create");
    assert!(held.has("ALWAYSWORD") && held.watched[0].is_none() && stage.text("free.txt").is_some());
}

#[test]
fn two_hosts_at_work_in_one_repository_do_not_disturb_each_other() {
    let (claude, mut codex) = (Stage::new("claude", &RULES), Stage::new("codex", &[]));
    let state = claude.rig.home.join("state").display().to_string();
    let mut claude = claude;
    for stage in [&mut claude, &mut codex] {
        stage.rig.variables.insert("XDG_STATE_HOME".to_owned(), state.clone());
    }
    let work = |stage: &Stage, name: &str| {
        let steps = vec![claude.create("create", &format!("db/{name}.sql")), Step::fill("fill")];
        stage.install().play(Play { folder: Some(claude.rig.root.clone()), ..Play::of(steps) })
    };
    let recordings = std::thread::scope(|scope| {
        [scope.spawn(|| work(&claude, "a")), scope.spawn(|| work(&codex, "b"))].map(|thread| thread.join().unwrap())
    });
    for recording in recordings {
        assert!(recording.next("create").is_held && recording.compacted().has("ALWAYSWORD"));
        assert_eq!(["ALWAYSWORD", "DBWORD"].map(|word| recording.most(word)), [1, 1]);
    }
}

in_hosts!(a_start_file_that_was_edited_before_a_resume_arrives_once: claude codex opencode opencode2 copilot gemini qwen kimi pi);
fn a_start_file_that_was_edited_before_a_resume_arrives_once(host: &str) {
    let file = host_named(host).script.unwrap().dialect().own_file;
    let stage = Stage::new(host, &[(file, "OLDWORD\n")]);
    stage.install().steps(Vec::new());
    stage.write(file, "OLDWORD\n\nNEWWORD\n");
    let resumed = stage
        .play(Play { turns: vec![Turn { resumes: true, ..Turn::of(vec![Step::idle("next")]) }], ..Play::default() });
    assert_eq!([resumed.first().count("NEWWORD"), resumed.last().count("NEWWORD")], [1, 1]);
}
