//! These tests cover libraries, the record, guards, typed rules and skills in the real hosts.

use crate::stage::*;

in_hosts!(team_rules_and_typed_rules_outlast_a_compaction_and_a_resume, and opencode2);
fn team_rules_and_typed_rules_outlast_a_compaction_and_a_resume(host: &str) {
    let library = [
        ("~/library/rules/tenant.md", "TENANTWORD\n"),
        ("~/library/projects/shop/own.md", "PROJECTWORD\n"),
        ("~/library/projects/other/own.md", "OTHERWORD\n"),
    ];
    let stage = Stage::new(host, &library);
    stage.write(".inforce/config.toml", "project = \"shop\"\n");
    stage.write("db/a.sql", "rule: TOOLRESULTWORD\n");
    stage.inforce(&["library", "add", stage.path("~/library").to_str().unwrap()]);
    stage.inforce(&["rule", "add", "migrations", "--path", "db/**", "SUMMARYWORD first.\n\nBODYWORD second."]);
    stage.inforce(&["rule", "add", "idea", "--proposed", "PROPOSEDWORD"]);

    let delegation = Action::Delegate { kind: None, prompt: "Help.\nrule: DELEGATEDWORD".to_owned() };
    let steps = vec![
        stage.read("read", "db/a.sql"),
        Step { inner: vec![Step::idle("inner")], ..Step::new("subagent", delegation) },
        Step::fill("fill"),
        Step::idle("end"),
    ];
    let first = Turn {
        prompt: "Do the work.\nrule: TYPEDWORD always\n```\nrule: FENCEDWORD\n```".to_owned(),
        ..Turn::of(steps)
    };
    let mut turns = vec![first];
    if can_resume(host) {
        turns.push(Turn { resumes: true, ..Turn::of(vec![Step::idle("resumed")]) });
    }
    let recording = stage.install().play(Play { turns, ..Play::default() });

    assert_eq!(
        ["TENANTWORD", "PROJECTWORD", "SUMMARYWORD", "BODYWORD"].map(|word| recording.first().count(word)),
        [1, 1, 1, 0]
    );
    assert!(!recording.first().has("typed-1") && recording.next("read").has("BODYWORD"));
    let mut later = vec![recording.done("end")];
    if has_subagents(host) {
        later.push(recording.in_subagent("inner"));
    }
    if can_resume(host) {
        later.push(recording.after(1, Role::Main, "resumed").next().unwrap());
    }
    for request in later {
        assert_eq!(
            ["TENANTWORD", "PROJECTWORD", "Decision migrations", "===\nTYPEDWORD always"]
                .map(|word| request.count(word)),
            [1; 4],
            "after {}",
            request.after
        );
    }
    assert!(recording.done("end").is_compacted() && !recording.ever("OTHERWORD") && !recording.ever("PROPOSEDWORD"));
    let typed: serde_json::Value = serde_json::from_str(&stage.inforce(&["rule", "keep", "--json"])).unwrap();
    assert_eq!(crate::support::column(&typed["typed"], "text"), ["TYPEDWORD always"]);
}

in_hosts!(a_guard_refuses_a_write_and_lets_another_pass, and opencode2);
fn a_guard_refuses_a_write_and_lets_another_pass(host: &str) {
    let stage = Stage::new(host, &[("gen/old.txt", "old\n")]);
    stage.inforce(&[
        "rule",
        "add",
        "generated",
        "--path",
        "gen/**",
        "--write",
        "deny",
        "--description",
        "Generated",
        "DENYWORD",
    ]);
    stage.inforce(&["rule", "add", "locks", "--path", "*.lock", "--write", "ask", "--description", "Locks", "ASKWORD"]);
    let recording = stage.install().steps(vec![
        stage.create("create", "gen/new.txt"),
        stage.create("again", "gen/new.txt"),
        shell("shell", "cd gen && rm ../gen/old.txt"),
        Step::delegate("subagent", None, vec![stage.create("inner", "gen/inner.txt")]),
        stage.create("ask", "deps.lock"),
        stage.create("free", "free.txt"),
    ]);
    assert!(recording.next("create").has("DENYWORD") && recording.next("ask").has("ASKWORD"));
    if has_subagents(host) {
        assert!(recording.in_subagent("inner").has("DENYWORD"));
    }
    assert_eq!(
        ["gen/new.txt", "gen/inner.txt", "deps.lock", "gen/old.txt"].map(|name| stage.text(name)),
        [None, None, None, Some("old\n".to_owned())]
    );
    assert_eq!(stage.text("free.txt").unwrap().trim(), "New.");
}

in_hosts!(an_on_demand_skill_is_listed_once_and_a_manual_one_not_at_all, and opencode2);
fn an_on_demand_skill_is_listed_once_and_a_manual_one_not_at_all(host: &str) {
    let skill = |name: &str, more: &str| format!("---\nname: {name}\ndescription: Some steps\n{more}---\nBODYWORD\n");
    let stage = Stage::new(host, &[]);
    // Each host lists one of these two folders at the most.
    stage.write(".claude/skills/first-skill/SKILL.md", skill("first-skill", ""));
    stage.write(".qwen/skills/second-skill/SKILL.md", skill("second-skill", ""));
    stage.write(".cursor/skills/manual-skill/SKILL.md", skill("manual-skill", "disable-model-invocation: true\n"));
    let ours = |request: &Request, name: &str| request.count(&format!("- Skill {name} "));
    // A skill's name in its file's path, or in a drawing of the folders, is no listing.
    let hosts = |request: &Request, name: &str| {
        let lines = request.text.lines().filter(|line| !line.starts_with("- Skill ") && !line.contains("───"));
        // Gemini CLI names each listed skill twice more, in the schema of the tool that activates it.
        // OpenCode 2 gives each an id beside its name.
        let lines = lines.filter(|line| !["gemini", "opencode2"].contains(&host) || line.contains("<name>"));
        lines.filter(|line| line.replace(&format!("/{name}"), "").contains(name)).count()
    };
    stage.install();
    for is_synced in [false, true] {
        let recording = stage.steps(Vec::new());
        for name in ["first-skill", "second-skill"] {
            assert_eq!(
                ours(recording.first(), name) + hosts(recording.first(), name),
                1,
                "{name}, synced: {is_synced}"
            );
            assert!(!is_synced || ours(recording.first(), name) == 0);
        }
        // Cline CLI has no manual skills, and lists each one that is linked into its folders.
        let listed = usize::from(host == "cline" && is_synced);
        assert_eq!(hosts(recording.first(), "manual-skill"), listed, "synced: {is_synced}");
        assert!(ours(recording.first(), "manual-skill") == 0 && !recording.ever("BODYWORD"), "synced: {is_synced}");
        stage.inforce(&["skills", "sync"]);
    }
}
