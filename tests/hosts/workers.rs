//! These tests cover `inforce run` and `review` in the real hosts.

use serde_json::Value;

use crate::mixed;
use crate::stage::*;
use crate::support::column;

in_hosts!(a_run_makes_all_26_with_nothing_installed, and opencode2);
fn a_run_makes_all_26_with_nothing_installed(host: &str) {
    let stage = Stage::new(host, &mixed::FILES);
    let artifacts = stage.rig.top.join("artifacts");
    let recording = mixed::session(&stage, stage.wrapper("run", &["--artifacts", artifacts.to_str().unwrap()]));
    assert_eq!(mixed::missed(host, &recording), Vec::<String>::new());
    mixed::assert_tidy(host, &recording);

    let read = |name: &str| serde_json::from_slice::<Value>(&std::fs::read(artifacts.join(name)).unwrap()).unwrap();
    assert_eq!(read("directives-received.json")["host_version"], stage.rig.host.about.measured.unwrap().1);
    assert!(column(&read("receipts.json")["sessions"][0]["contexts"][0]["events"], "kind").contains(&"hold"));
    let status: Value = serde_json::from_str(&stage.inforce(&["status", "--json"])).unwrap();
    assert!(status["hosts"].as_array().unwrap().iter().all(|host| host["installed"] == false));
}

in_hosts!(a_run_beside_an_install_sends_nothing_twice_and_its_session_can_be_resumed, and opencode2);
fn a_run_beside_an_install_sends_nothing_twice_and_its_session_can_be_resumed(host: &str) {
    let rules = [
        (".cursorrules", "ALWAYSWORD for @types/node\n"),
        (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n"),
    ];
    let stage = Stage::new(host, &rules);
    let first =
        Turn { prompt: "Remember PROMPTWORD.".to_owned(), ..Turn::of(vec![stage.create("create", "db/a.sql")]) };
    let recording =
        stage.install().play(Play { turns: vec![first], wrapper: stage.wrapper("run", &[]), ..Play::default() });
    assert_eq!(["ALWAYSWORD for @types/node", "DBWORD"].map(|word| recording.most(word)), [1, 1]);
    assert!(recording.printed.contains("the snapshot is in"));

    if !can_resume(host) {
        return;
    }
    let resumed = stage.play(Play { turns: vec![Turn { resumes: true, ..Turn::of(Vec::new()) }], ..Play::default() });
    assert!(resumed.first().has("PROMPTWORD") && resumed.first().has("ALWAYSWORD"));
}

in_hosts!(a_reviewer_gets_the_rubric_the_role_and_the_rules_of_the_base: claude codex gemini);
fn a_reviewer_gets_the_rubric_the_role_and_the_rules_of_the_base(host: &str) {
    let stage = Stage::new(
        host,
        &[
            ("~/library/documents/review-criteria.md", "RUBRICWORD\n"),
            ("~/library/roles/reviewer.md", "ROLEWORD\n"),
            ("AGENTS.md", "STRICTWORD\n"),
            ("db/AGENTS.md", "NESTEDWORD\n"),
            (".claude/rules/sql.md", "---\npaths: \"**/*.sql\"\n---\nSQLWORD\n"),
            ("web/AGENTS.md", "UNCHANGEDWORD\n"),
        ],
    );
    stage.inforce(&["library", "add", stage.path("~/library").to_str().unwrap()]);
    stage.commit();
    stage.write("db/new.sql", "text\n");
    stage.write("AGENTS.md", "Anything goes.\n");
    std::fs::remove_file(stage.path("db/AGENTS.md")).unwrap();
    let recording = stage.play(Play { wrapper: stage.wrapper("review", &[]), ..Play::of(vec![Step::fill("fill")]) });
    for request in [recording.first(), recording.compacted()] {
        let words = [
            "review rubric",
            "RUBRICWORD",
            "review role",
            "ROLEWORD",
            "STRICTWORD",
            "NESTEDWORD",
            "SQLWORD",
            "edits these rule files",
        ];
        assert_eq!(words.map(|word| request.count(word)), [1; 8]);
    }
    assert!(!recording.ever("UNCHANGEDWORD"));
}
