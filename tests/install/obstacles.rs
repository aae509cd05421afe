//! These tests cover what keeps installed hooks from running, and how `status` and `install` report it.

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::*;

/// Sets up a machine on which the host is installed for the user, and trusts the project.
fn installed(host: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("~/.gemini/trustedFolders.json", json!({ scratch.root.to_str().unwrap(): "TRUST_FOLDER" }).to_string());
    scratch.run(&["install", host]).exits(0);
    scratch
}

/// Returns the warnings of `install` in a folder, with these variables. `status` must agree that something is in the
/// way.
#[track_caller]
fn warnings(scratch: &Scratch, folder: &str, install: &[&str], variables: &[(&str, &str)]) -> String {
    let run = |words: &[&str]| {
        let mut command = scratch.command(BINARY);
        command.args(["-C", folder]).args(words).envs(variables.iter().copied());
        scratch.finish(command, b"").exits(0)
    };
    let warnings = run(&[&["install"], install].concat()).err;
    let status = run(&["status", "--json"]).json();
    let host = status["hosts"].as_array().unwrap().iter().find(|host| host["host"] == install[0]).unwrap();
    assert_eq!(host["disabled"], !warnings.is_empty(), "{install:?}: {warnings}");
    warnings
}

#[test]
fn a_variable_that_turns_hooks_off_is_named() {
    for (host, variable) in [
        ("claude", "CLAUDE_CODE_SIMPLE"),
        ("claude", "CLAUDE_CODE_SAFE_MODE"),
        ("qwen", "QWEN_CODE_SIMPLE"),
        ("qwen", "QWEN_CODE_SAFE_MODE"),
        ("opencode", "OPENCODE_PURE"),
    ] {
        let scratch = installed(host);
        assert!(warnings(&scratch, ".", &[host], &[(variable, "1")]).contains(variable));
        assert_eq!(warnings(&scratch, ".", &[host], &[(variable, "0")]), "");
    }
}

#[test]
fn claude_codes_settings_can_set_such_a_variable_but_not_an_administrators_key() {
    let scratch = installed("claude");
    scratch.write(".claude/settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_eq!(warnings(&scratch, ".", &["claude"], &[]), "");
    scratch.write(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#);
    assert!(warnings(&scratch, ".", &["claude"], &[]).contains("`env` sets CLAUDE_CODE_SIMPLE"));
}

#[test]
fn system_settings_win_over_the_users_and_system_defaults_lose() {
    let scratch = installed("qwen");
    let system = scratch.path("~/system/settings.json");
    let variables = [("QWEN_CODE_SYSTEM_SETTINGS_PATH", system.to_str().unwrap())];
    let warnings = || warnings(&scratch, ".", &["qwen"], &variables);
    scratch.write("~/system/system-defaults.json", r#"{"disableAllHooks": true}"#);
    assert!(warnings().contains("system-defaults.json"));
    scratch.write(".qwen/settings.json", r#"{"disableAllHooks": false}"#);
    assert_eq!(warnings(), "");
    scratch.write("~/system/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(warnings().contains("system/settings.json"));
}

#[cfg(unix)]
#[test]
fn geminis_system_settings_count_only_if_they_are_roots_alone() {
    let scratch = installed("gemini");
    let system = scratch.path("~/system.json");
    scratch.write("~/system.json", r#"{"hooksConfig": {"enabled": false}}"#);
    let is_named = |mode: u32| {
        fs::set_permissions(&system, fs::Permissions::from_mode(mode)).unwrap();
        let variables = [("GEMINI_CLI_SYSTEM_SETTINGS_PATH", system.to_str().unwrap())];
        warnings(&scratch, ".", &["gemini"], &variables).contains("system.json")
    };
    assert_eq!(is_named(0o644), system.metadata().unwrap().uid() == 0);
    assert!(!is_named(0o666));
}

#[test]
fn geminis_list_of_disabled_hooks_counts_if_it_has_one_of_ours() {
    let scratch = installed("gemini");
    let ours = settings(&scratch, "~/.gemini/settings.json")["hooks"]["BeforeModel"][0]["hooks"][0]["command"].take();
    for (listed, is_ours) in [(json!("lint"), false), (ours, true)] {
        scratch.write(".gemini/settings.json", json!({ "hooksConfig": { "disabled": [listed] } }).to_string());
        assert_eq!(warnings(&scratch, ".", &["gemini"], &[]).contains("`hooksConfig.disabled`"), is_ours);
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_projects_entries_that_the_host_would_skip_are_named_until_the_user_has_some() {
    for (host, folder, words) in [("codex", ".", "does not trust this folder"), ("claude", "src", "the project's root")]
    {
        let scratch = Scratch::with(&[("src/a.ts", "")]);
        scratch.program("inforce", "");
        assert!(warnings(&scratch, folder, &[host, "--scope", "project"], &[]).contains(words), "{host}");
        assert_eq!(warnings(&scratch, folder, &[host], &[]), "", "{host}");
    }
}
