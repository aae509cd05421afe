//! These tests cover behaviour that every host shares, beyond the mixed session.

use crate::stage::*;

const DB_RULE: (&str, &str) = (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n");
const ALWAYS_RULE: (&str, &str) = (".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nALWAYSWORD\n");

in_hosts!(long_rules_and_angle_brackets_arrive_whole, and opencode2);
fn long_rules_and_angle_brackets_arrive_whole(host: &str) {
    let ((always, always_parts), (scoped, scoped_parts)) = (long_rule("always", 35_000), long_rule("scoped", 35_000));
    let stage = Stage::new(host, &[("src/a.rs", "text\n"), ("lib/a.rs", "text\n")]);
    stage.write(".cursorrules", format!("{always}Start with Vec<T> & \"x\"."));
    stage.write(".cursor/rules/long.mdc", format!("---\nglobs: src/**\n---\n{scoped}"));
    stage.write(".cursor/rules/code.mdc", "---\nglobs: lib/**\n---\nTouch with Vec<T> & \"x\".");
    let recording = stage.install().steps(vec![stage.read("long", "src/a.rs"), stage.read("code", "lib/a.rs")]);
    assert!(always_parts.iter().all(|part| recording.first().count(part) == 1));
    assert!(scoped_parts.iter().all(|part| recording.next("long").count(part) == 1));
    assert!(recording.next("code").has("Touch with Vec<T> & \"x\"."));
    // Qwen Code has no unescaped channel at the start, so the model is told how to read it.
    let start = if host == "qwen" { "Start with Vec&lt;T&gt; & \"x\"." } else { "Start with Vec<T> & \"x\"." };
    assert!(recording.first().has(start));
    assert_eq!(recording.first().has("read them as the brackets"), host == "qwen");
}

in_hosts!(with_the_binary_deleted_a_host_works_as_before, and opencode2);
fn with_the_binary_deleted_a_host_works_as_before(host: &str) {
    let stage = Stage::new(host, &[DB_RULE, ALWAYS_RULE, ("db/old.sql", "OLDTEXT\n")]);
    let gone = stage.binary.with_file_name("inforce with a space");
    std::fs::hard_link(&stage.binary, &gone).unwrap();
    stage.exec(&gone, &["install", stage.rig.host.name()]);
    // Copilot CLI also runs what a teammate committed for Claude Code.
    stage.exec(&gone, &["install", "claude", "--scope", "project"]);
    std::fs::remove_file(&gone).unwrap();
    let recording = stage.steps(vec![stage.read("read", "db/old.sql"), stage.create("create", "db/new.sql")]);
    assert!(recording.next("read").has("OLDTEXT"));
    assert_eq!(stage.text("db/new.sql").unwrap().trim(), "New.");
    assert!(!recording.ever("DBWORD") && !recording.ever("ALWAYSWORD") && !recording.ever("inforce with a space"));
}

in_hosts!(a_second_write_in_one_answer_does_not_slip_past_a_hold, and opencode2);
fn a_second_write_in_one_answer_does_not_slip_past_a_hold(host: &str) {
    let stage = Stage::new(
        host,
        &[DB_RULE, ("db/old.sql", "text\n"), ("api/AGENTS.md", "APIWORD\n"), ("api/old.ts", "text\n")],
    );
    let both = |tag: &str, first: Step, second: Step| Step {
        actions: [first.actions, second.actions].concat(),
        ..Step::idle(tag)
    };
    let steps = vec![
        both("writes", stage.create("", "db/a.sql"), stage.create("", "db/b.sql")),
        both("read and write", shell("", "grep text api/old.ts"), stage.create("", "api/new.ts")),
    ];
    let watched = ["db/a.sql", "db/b.sql", "api/new.ts"].map(|name| stage.path(name)).to_vec();
    let recording = stage.install().play(Play { watched, ..Play::of(steps) });
    assert_eq!(
        (recording.next("writes").count("DBWORD"), &recording.next("writes").watched[..2]),
        (1, &[None, None][..])
    );
    assert_eq!(recording.next("read and write").count("APIWORD"), 1);
    // After its first answer, this is best effort in Kimi Code.
    assert!(host == "kimi" || recording.next("read and write").watched[2].is_none());
    assert!(recording.last().watched.iter().all(Option::is_some));
}

in_hosts!(a_write_through_the_shell_is_held: claude codex);
fn a_write_through_the_shell_is_held(host: &str) {
    let commands = [
        ("redirect", "echo new > redirect/a"),
        ("sed", "cd sed && sed -i s/old/new/ a"),
        ("tee", "echo new | tee tee/a"),
        ("heredoc", "cat > heredoc/a <<'END'\nnew\nEND\n"),
        ("mv", "mv moved mv/a"),
        ("cp", "cp copied cp/a"),
    ];
    for installed in [false, true] {
        let stage = Stage::new(host, &[("moved", "new\n"), ("copied", "new\n")]);
        for (name, _) in commands {
            stage.write(&format!("{name}/a"), "old\n");
            stage.write(&format!(".cursor/rules/{name}.mdc"), format!("---\nglobs: /{name}/**\n---\nRULE-{name}.\n"));
        }
        if installed {
            stage.install();
        }
        let steps = commands.map(|(name, command)| shell(name, &format!("({command})"))).to_vec();
        let recording = stage.play(Play {
            watched: commands.map(|(name, _)| stage.path(&format!("{name}/a"))).to_vec(),
            ..Play::of(steps)
        });
        for (at, (name, _)) in commands.iter().enumerate() {
            let is_in_time = |request: &Request| {
                request.has(&format!("RULE-{name}.")) && request.watched[at].as_deref() == Some("old\n")
            };
            assert_eq!(recording.requests.iter().any(is_in_time), installed, "{name}");
            assert_eq!(recording.last().watched[at].as_deref(), Some("new\n"), "{name}");
        }
    }
}

in_hosts!(a_patch_of_many_files_is_held: codex opencode opencode2 copilot);
fn a_patch_of_many_files_is_held(host: &str) {
    let patch = "*** Begin Patch\n*** Add File: free.txt\n+x\n*** Add File: db/a.sql\n+x\n*** Add File: api/a.ts\n+x\n*** End Patch\n";
    let call = match host {
        "codex" => Action::Tool("exec".into(), format!("text(await tools.apply_patch({patch:?}))").into()),
        "opencode" => Action::Tool("apply_patch".into(), serde_json::json!({ "patchText": patch })),
        "opencode2" => Action::Tool("patch".into(), serde_json::json!({ "patchText": patch })),
        _ => Action::Tool("apply_patch".into(), patch.into()),
    };
    for installed in [false, true] {
        let stage = Stage::new(host, &[DB_RULE, ("api/AGENTS.md", "APIWORD\n")]);
        if installed {
            stage.install();
        }
        let recording = stage.play(Play {
            patches: true,
            watched: vec![stage.path("db/a.sql")],
            ..Play::of(vec![Step::new("patch", call.clone())])
        });
        let next = recording.next("patch");
        assert_eq!([next.has("DBWORD"), next.has("APIWORD"), next.watched[0].is_none()], [installed; 3]);
        assert!(stage.text("db/a.sql").is_some() && stage.text("api/a.ts").is_some());
    }
}

in_hosts!(a_subfolder_and_a_worktree_get_only_their_own_rules: claude codex);
fn a_subfolder_and_a_worktree_get_only_their_own_rules(host: &str) {
    let stage = Stage::new(
        host,
        &[
            (".cursorrules", "COMMITTEDWORD\n"),
            ("pkg/GEMINI.md", "PKGWORD\n"),
            ("other/GEMINI.md", "SIBLINGWORD\n"),
            DB_RULE,
        ],
    );
    stage.commit();
    let (inside, beside) = (stage.path("trees/inside"), stage.rig.root.with_file_name("beside"));
    for tree in [&inside, &beside] {
        stage.exec("git", &["worktree", "add", "-q", "--detach", tree.to_str().unwrap()]);
        stage.rig.write(tree.join(".cursorrules"), "TREEWORD\n").unwrap();
    }
    let from =
        |folder: &std::path::Path, steps| stage.play(Play { folder: Some(folder.to_owned()), ..Play::of(steps) });
    assert!(!from(&inside, Vec::new()).ever("TREEWORD"));
    stage.install();

    let below = from(
        &stage.path("pkg"),
        vec![shell("touch", "cat ../db/a.sql"), shell("tree", "cat ../trees/inside/pkg/a.txt")],
    );
    assert_eq!(["COMMITTEDWORD", "PKGWORD", "DBWORD"].map(|word| below.first().count(word)), [1, 1, 0]);
    assert!(below.next("touch").has("DBWORD") && !below.ever("SIBLINGWORD"));
    // A worktree's own rule comes only once a file in it is touched.
    assert_eq!(["touch", "tree"].map(|tag| below.next(tag).count("TREEWORD")), [0, 1]);
    for tree in [&inside, &beside] {
        let recording = from(tree, Vec::new());
        assert_eq!(["TREEWORD", "COMMITTEDWORD", "PKGWORD"].map(|word| recording.most(word)), [1, 0, 0]);
    }
}
