//! `status` reports each problem with the command that fixes it.

use serde_json::Value;

use crate::session::{ALWAYS, DB, Session};
use crate::support::{BINARY, Scratch, column};

fn machine() -> Scratch {
    let scratch = Scratch::with(&[ALWAYS, DB, ("AGENTS.md", "Run the tests.\n")]);
    scratch.program("claude", "echo '2.1.358 (Claude Code)'");
    scratch.program("codex", "echo 'codex-cli 0.200.0'");
    scratch
}

fn status(scratch: &Scratch) -> Value {
    scratch.run(&["status", "--json"]).exits(0).json()
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_bare_inforce_says_what_each_host_would_miss() {
    let scratch = machine();
    scratch.run(&["install", "claude"]).exits(0);
    insta::assert_snapshot!(scratch.run(&[]).screen());
    scratch.run(&["status", "--strict"]).exits(1);
    scratch.run(&["install"]).exits(0);
    scratch.run(&["status", "--strict"]).exits(0);
    Session::new(&scratch, "codex").start();
    let hosts = &status(&scratch)["hosts"];
    assert!(hosts[0]["last_delivery"].is_null() && hosts[1]["last_delivery"].is_u64());
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn each_broken_install_is_found_and_its_fix_mends_it() {
    type Fault = fn(&Scratch);
    let faults: [(&str, Fault); 3] = [
        ("does not trust", |scratch| scratch.write("~/.codex/config.toml", "")),
        ("missing or out of date", |scratch| {
            scratch.write(
                "~/.claude/settings.json",
                scratch.read("~/.claude/settings.json").replace("PreCompact", "Other"),
            )
        }),
        ("which does not exist", |scratch| {
            scratch.write(
                "~/.claude/settings.json",
                scratch.read("~/.claude/settings.json").replace(BINARY, "/gone/inforce"),
            )
        }),
    ];
    for (message, fault) in faults {
        let scratch = machine();
        scratch.run(&["install"]).exits(0);
        fault(&scratch);
        let problems = &status(&scratch)["problems"];
        assert!(
            column(problems, "message").len() == 1 && column(problems, "message")[0].contains(message),
            "{problems}"
        );
        let command: Vec<&str> = column(problems, "fix")[0].split('`').nth(1).unwrap().split(' ').skip(1).collect();
        scratch.run(&command).exits(0);
        scratch.run(&["status", "--strict"]).exits(0);
    }
}

#[test]
fn a_setting_that_disables_hooks_is_named() {
    let settings = [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("copilot", ".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        ("qwen", ".qwen/settings.json", r#"{"disableAllHooks": true}"#),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n"),
        ("kimi", "~/.kimi-code/config.toml", "[[hooks]]\nevent = \"Stop\"\ncommand = \"x\"\nname = \"mine\"\n"),
    ];
    for (host, file, text) in settings {
        let scratch = Scratch::with(&[(file, text)]);
        scratch.run(&["install", host]).exits(0);
        let status = status(&scratch);
        assert!(
            status["hosts"].as_array().unwrap().iter().any(|found| found["host"] == host && found["disabled"] == true),
            "{host}"
        );
        assert!(
            column(&status["problems"], "file").iter().any(|named| named.ends_with(file.trim_start_matches('~'))),
            "{host}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_host_that_hangs_on_its_version_does_not_hang_us() {
    let scratch = Scratch::new();
    scratch.program("claude", "exec sleep 600");
    let claude = &status(&scratch)["hosts"][0];
    assert!(claude["found"] == true && claude["version"].is_null());
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_file_that_our_settings_cannot_keep_from_a_host_is_named() {
    for settings in ["ignore = [\"AGENTS.md\"]", "only = { \"AGENTS.md\" = [\"gemini\"] }"] {
        let scratch = machine();
        assert!(!scratch.run(&[]).out.contains("cannot stop"));
        scratch.write(".inforce/config.toml", settings);
        assert!(scratch.run(&[]).out.contains("codex loads AGENTS.md by itself"));
        assert_eq!(
            ["codex", "gemini"].map(|host| scratch.run(&["resolve", "--host", host]).err.contains("cannot stop")),
            [true, false]
        );
    }
}

#[test]
fn what_a_host_loses_of_its_own_files_counts_as_missed() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "Be brief.\n"),
        ("GEMINI.md", "Mail @example.org only.\n"),
        (".agents/skills/ship/SKILL.md", "\u{feff}---\nname: ship\ndescription: Ships\n---\nTag it.\n"),
    ]);
    std::fs::create_dir_all(scratch.path("pkg/.git")).unwrap();
    let misses = |folder: &str, host: &str, kind: &str, name: &str| {
        let status = scratch.run(&["-C", folder, "status", "--json"]).json();
        let host = status["hosts"].as_array().unwrap().iter().find(|found| found["host"] == host).unwrap();
        host["misses"][kind].as_array().unwrap().contains(&name.into())
    };
    assert!(misses("pkg", "codex", "at_start", "AGENTS.md") && !misses(".", "codex", "at_start", "AGENTS.md"));
    assert!(misses(".", "gemini", "at_start", "GEMINI.md"));
    assert!(misses(".", "codex", "skills", "ship") && !misses(".", "gemini", "skills", "ship"));
}
