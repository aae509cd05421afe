//! These tests cover what `run` passes through to a host, and its snapshot.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::Value;

use crate::eventually;
use crate::session::{ALWAYS, DB};
use crate::support::{BINARY, Scratch, column, tree};

/// Puts a script in a host's place.
pub fn fake(scratch: &Scratch, program: &str, script: &str) {
    scratch.program(program, &format!("[ \"$1\" = --version ] && echo 9.9.9 && exit\n{script}"));
}

pub fn snapshot(scratch: &Scratch, folder: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("{folder}/directives-received.json"))).unwrap()
}

#[test]
fn arguments_stdin_and_the_exit_code_pass_through_in_every_host() {
    for (host, program) in inforce::testing::hosts::ALL.map(|host| (host.name(), host.about.programs[0])) {
        let scratch = Scratch::with(&[ALWAYS]);
        assert!(scratch.run(&["run", host]).exits(2).err.contains("is not on PATH"));
        fake(&scratch, program, "printf '[%s]' \"$@\"; cat; exit 7");
        let before = tree(&scratch.root);
        let ran = scratch.feed(&["run", host, "--", "--json", "--model", "a 'b' $c"], "INPUTWORD").exits(7);
        assert!(
            ran.out.contains("[--json][--model][a 'b' $c]") && ran.out.ends_with("INPUTWORD"),
            "{host}: {}",
            ran.out
        );
        assert!(ran.err.contains("/.local/state/inforce/runs/") && tree(&scratch.root) == before);
        assert!(tree(&scratch.path("~/.local/state/inforce/work")).is_empty());
    }
}

#[test]
fn the_users_own_instructions_are_kept_beside_ours() {
    let scratch = Scratch::with(&[
        ("GEMINI.md", "Say \"ALWAYSWORD\" \\ it's\nso."),
        ("~/.codex/config.toml", "developer_instructions = \"MINEWORD\"\n"),
    ]);
    fake(
        &scratch,
        "claude",
        "while [ \"$1\" != --append-system-prompt-file ]; do shift; done; cat \"$2\"; shift; shift; echo \"[$*]\"",
    );
    let claude = scratch.run(&["run", "claude", "--", "--append-system-prompt", "MINEWORD", "-p", "Go"]).out;
    assert!(claude.starts_with("MINEWORD\n") && claude.contains("ALWAYSWORD") && claude.ends_with("[-p Go]\n"));

    fake(&scratch, "codex", "printf '%s\\n' \"$@\" | grep ^developer_instructions");
    let codex: Value = toml_edit::de::from_str(&scratch.run(&["run", "codex"]).out).unwrap();
    assert!(
        codex["developer_instructions"]
            .as_str()
            .is_some_and(|text| text.starts_with("MINEWORD\n") && text.contains("Say \"ALWAYSWORD\" \\ it's\nso."))
    );

    fake(&scratch, "cursor-agent", "for last; do :; done; echo \"$last\"");
    let cursor = scratch.run(&["run", "cursor", "--", "-p", "MINEWORD", "--model", "m"]).out;
    assert!(cursor.contains("ALWAYSWORD") && cursor.ends_with("\n\nMINEWORD\n"));
}

#[test]
fn a_signal_reaches_the_host_and_its_death_by_one_shows_in_the_exit_code() {
    for (script, code) in [
        ("trap 'exit 42' TERM; touch ../ready; while :; do sleep 0.05; done", 42),
        ("touch ../ready; exec sleep 600", 143),
    ] {
        let scratch = Scratch::new();
        fake(&scratch, "codex", script);
        let mut run = scratch.command(BINARY).args(["run", "codex"]).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| scratch.path("../ready").exists());
        scratch.command("sh").args(["-c", &format!("kill {}", run.id())]).status().unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn a_stand_in_home_links_the_sign_in_and_loses_nothing_that_the_host_writes() {
    for (host, real, stand_in) in
        [("kimi", "~/.kimi-code", "$KIMI_CODE_HOME"), ("gemini", "~/.gemini", "$GEMINI_CLI_HOME/.gemini")]
    {
        let scratch = Scratch::with(&[ALWAYS]);
        [("sign-in.json", "old"), ("config.toml", ""), ("projects.json", r#"{"a":1}"#)]
            .iter()
            .for_each(|(name, text)| scratch.write(&format!("{real}/{name}"), text));
        let script = "test -L sign-in.json && test -L config.toml && rm sign-in.json projects.json && printf new > sign-in.json \
            && echo '{\"b\":2}' > projects.json && mkdir -p logs/deep && printf log > logs/deep/a";
        fake(&scratch, host, &format!("cd \"{stand_in}\" && {script}"));
        scratch.run(&["run", host]).exits(0);
        assert_eq!(["sign-in.json", "logs/deep/a"].map(|name| scratch.read(&format!("{real}/{name}"))), ["new", "log"]);
        assert_eq!(
            serde_json::from_str::<Value>(&scratch.read(&format!("{real}/projects.json"))).unwrap(),
            serde_json::json!({ "a": 1, "b": 2 })
        );
        assert!(tree(&scratch.path(real)).values().all(|content| !content.contains("inforce")));
    }
}

#[test]
fn the_snapshot_comes_first_is_read_only_and_is_never_overwritten() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "```\nThe host's.\n```\n"),
        ALWAYS,
        DB,
        ("../library/rules/tone.md", "Be kind.\n"),
    ]);
    scratch.run(&["library", "add", "../library"]).exits(0);
    fake(&scratch, "codex", "test -s ../out/directives-received.md && echo Changed. > GEMINI.md && echo started");
    scratch.run(&["run", "codex", "--artifacts", "../out"]).exits(0);
    let taken = snapshot(&scratch, "../out");
    assert_eq!(column(&taken["rules"], "id"), ["tone", "GEMINI.md", ".cursor/rules/db.mdc", "AGENTS.md"]);
    assert_eq!(column(&taken["rules"], "by"), ["inforce", "inforce", "inforce", "host"]);
    assert_eq!([&taken["host_version"], &taken["rules"][1]["text"]], ["9.9.9", "ALWAYSWORD"]);
    insta::with_settings!({ filters => vec![(r"Started: .*", "Started: TIME"), (r"Folder: .*", "Folder: ROOT")] }, {
        insta::assert_snapshot!(scratch.read("../out/directives-received.md"));
    });
    let before = tree(&scratch.path("../out"));
    assert!(before.len() == 3 && before.keys().all(|file| file.metadata().unwrap().permissions().mode() & 0o222 == 0));
    let again = scratch.run(&["run", "codex", "--artifacts", "../out"]).exits(2);
    assert!(
        again.err.contains("already holds a snapshot")
            && again.out.is_empty()
            && tree(&scratch.path("../out")) == before
    );
}

#[test]
fn twenty_runs_at_once_do_not_meet() {
    let scratch = &Scratch::new();
    (0..20).for_each(|at| scratch.write(&format!("d{at}/GEMINI.md"), format!("RULE-{at}.")));
    let payload = r#"{\"hook_event_name\":\"PreToolUse\",\"session_id\":\"s$last\",\"cwd\":\"$PWD\",\"tool_name\":\"Read\",\"tool_input\":{\"path\":\"d$last/a\"}}"#;
    fake(scratch, "codex", &format!("for last; do :; done; echo \"{payload}\" | '{BINARY}' hook codex"));
    std::thread::scope(|scope| {
        for at in 0..20 {
            scope.spawn(move || {
                scratch.run(&["run", "codex", "--artifacts", &format!("../out{at}"), "--", &at.to_string()]).exits(0)
            });
        }
    });
    for at in 0..20 {
        let receipts: Value = serde_json::from_str(&scratch.read(&format!("../out{at}/receipts.json"))).unwrap();
        assert_eq!(column(&receipts["sessions"], "session"), [format!("s{at}")]);
        assert_eq!(receipts["sessions"][0]["contexts"][0]["events"][1]["rules"][0]["text"], format!("RULE-{at}."));
    }
}

#[test]
fn a_command_rule_is_recorded_as_waiting_for_its_command() {
    let scratch =
        Scratch::with(&[(".inforce/rules/commits.md", "---\ncommands: git commit\n---\n# Commits\n\nCOMMITWORD\n")]);
    fake(&scratch, "codex", "echo \"$@\"");
    let given = scratch.run(&["run", "codex", "--artifacts", "../out"]).exits(0).out;
    assert!(!given.contains("COMMITWORD"), "{given}");
    let rule = &snapshot(&scratch, "../out")["rules"][0];
    assert_eq!([&rule["when"], &rule["by"], &rule["commands"][0]], ["commands", "inforce", "git commit"]);
    assert_eq!([&rule["at_start"], &rule["offered"]], [false, false]);
    assert!(scratch.read("../out/directives-received.md").contains("Delivered by inforce, before `git commit`"));
}

#[test]
fn a_worker_whose_checks_would_be_off_is_not_started() {
    let guard = (".inforce/rules/gen.md", "---\npaths: [gen/**]\nwrite: deny\n---\nGenerated.\n");
    let off = r#"{"disableAllHooks": true}"#;
    let cases: [(&str, &str, &[&str], &str); 7] = [
        ("claude", ".claude/settings.json", &[], ".claude/settings.json"),
        ("claude", "off.json", &["--settings", "off.json"], "`--settings`"),
        ("claude", "off.json", &["--bare"], "`--bare`"),
        ("qwen", "off.json", &["--safe-mode"], "`--safe-mode`"),
        ("codex", "off.json", &["exec", "--disable", "hooks"], "`hooks` feature"),
        ("codex", "off.json", &["-c", "features.hooks=false"], "`hooks` feature"),
        ("copilot", ".github/copilot/settings.json", &[], "copilot/settings.json"),
    ];
    for (host, file, arguments, cause) in cases {
        let scratch = Scratch::with(&[ALWAYS, (file, off)]);
        fake(&scratch, host, "echo STARTED");
        let run = [&["run", host, "--artifacts", "out", "--"], arguments].concat();
        scratch.write(guard.0, guard.1);
        let refused = scratch.run(&run).exits(2);
        assert!(refused.err.contains("the checks of gen would be off") && refused.err.contains(cause), "{refused:?}");
        assert!(refused.out.is_empty() && !scratch.path("out").exists());

        // With no check to lose, the start text still gets there.
        std::fs::remove_file(scratch.path(guard.0)).unwrap();
        assert_eq!(scratch.run(&run).exits(0).out, "STARTED\n");
    }
}
