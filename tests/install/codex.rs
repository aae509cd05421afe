//! These tests cover how Codex comes to trust hooks.

use inforce::testing::base::digest::sha256;

use super::*;

const CODEX: Target = TARGETS[2];
const THEIRS: &str = r#"{ "hooks": [{ "type": "command", "command": "lint" }] }"#;

/// Computes the hash independently of the product's code.
fn hash(event: &str, command: &str, timeout: u32, matcher: &str) -> String {
    let handler = format!(
        r#"{{"additionalContextLimit":0,"async":false,"command":"{command}","timeout":{timeout},"type":"command"}}"#
    );
    sha256(format!(r#"{{"event_name":"{event}","hooks":[{handler}]{matcher}}}"#))
}

fn our_hash() -> String {
    let command = if cfg!(windows) {
        format!("try {{ & '{}' hook codex PreToolUse 2>$null }} catch {{}}; exit 0", slashed(BINARY))
    } else {
        format!("{BINARY} hook codex PreToolUse 2>/dev/null || true")
    };
    hash("pre_tool_use", &command, 20, "")
}

fn key(scratch: &Scratch, file: &str, group: usize) -> String {
    let file = slashed(scratch.path(file)).replace('/', std::path::MAIN_SEPARATOR_STR);
    format!("{file}:pre_tool_use:{group}:0")
}

fn trust(scratch: &Scratch, group: usize) -> String {
    let quote = if cfg!(windows) { '\'' } else { '"' };
    format!("[hooks.state.{quote}{}{quote}]\ntrusted_hash = \"sha256:theirs\"\n", key(scratch, CODEX.hooks, group))
}

fn states(scratch: &Scratch) -> Value {
    settings(scratch, "~/.codex/config.toml")["hooks"]["state"].take()
}

#[test]
fn the_recipe_gives_a_hash_that_codex_gave() {
    assert_eq!(
        hash("pre_tool_use", "$HOME/hook", 10, r#","matcher":"Bash|apply_patch""#),
        "sha256:497858421311d5e9597587fd66f0bc045b7a5fad3d7a23b5bd7b6b82008057db"
    );
}

#[test]
fn only_our_hooks_are_trusted_and_install_says_so() {
    let disguised =
        r#"{ "hooks": [{ "type": "command", "command": "./inforce hook codex x; evil 2>/dev/null || true" }] }"#;
    for target in [TARGETS[2], TARGETS[3]] {
        let text = format!(r#"{{ "hooks": {{ "PreToolUse": [{THEIRS}], "Stop": [{THEIRS}, {disguised}] }} }}"#);
        let scratch = Scratch::with(&[(target.hooks, &text)]);
        assert!(target.run(&scratch, &["install"]).out.contains("recorded Codex's trust"));
        let states = states(&scratch);
        assert_eq!(states[key(&scratch, target.hooks, 1)], json!({ "trusted_hash": our_hash() }));
        assert_eq!(states[key(&scratch, target.hooks, 0)], Value::Null);
        assert_eq!(states.as_object().unwrap().len(), 8);
        assert_eq!(settings(&scratch, target.hooks)["hooks"]["Stop"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn the_trust_of_a_hook_before_ours_stays() {
    let scratch = Scratch::with(&[(CODEX.hooks, &format!(r#"{{ "hooks": {{ "PreToolUse": [{THEIRS}] }} }}"#))]);
    scratch.write(CODEX.servers, trust(&scratch, 0));
    assert!(CODEX.round_trip(&scratch)[1].starts_with(&trust(&scratch, 0)));
}

#[test]
fn the_trust_of_a_hook_after_ours_moves_up_with_it() {
    let scratch = Scratch::new();
    CODEX.run(&scratch, &["install"]);
    edit(&scratch, CODEX.hooks, "\n    ],\n    \"PostToolUse\"", &format!(", {THEIRS}\n    ],\n    \"PostToolUse\""));
    scratch.write(CODEX.servers, scratch.read(CODEX.servers) + "\n" + &trust(&scratch, 1));
    CODEX.run(&scratch, &["uninstall"]);
    assert_eq!(scratch.read(CODEX.servers), trust(&scratch, 0));
}

#[test]
fn our_trust_follows_a_hook_that_was_pushed_down() {
    let scratch = Scratch::new();
    CODEX.run(&scratch, &["install"]);
    edit(&scratch, CODEX.hooks, "\"PreToolUse\": [", &format!("\"PreToolUse\": [{THEIRS},"));
    CODEX.run(&scratch, &["install"]);
    assert_eq!(states(&scratch)[key(&scratch, CODEX.hooks, 1)]["trusted_hash"], our_hash());
    CODEX.run(&scratch, &["uninstall"]);
    assert!(!scratch.path(CODEX.servers).exists());
}

#[test]
fn uninstalling_one_scope_leaves_the_trust_of_the_other() {
    let scratch = Scratch::new();
    TARGETS[3].run(&scratch, &["install"]);
    CODEX.round_trip(&scratch);
    assert_eq!(states(&scratch)[key(&scratch, TARGETS[3].hooks, 0)]["trusted_hash"], our_hash());
}
