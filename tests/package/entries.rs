//! Reads an installed hook entry back, and runs it as its host would.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};

pub const COPY: &str = "~/.local/share/inforce/bin/inforce";
pub const USER_SETTINGS: &str = "~/.claude/settings.json";
pub const PROJECT_SETTINGS: &str = ".claude/settings.json";

/// Creates a project with a rule that Claude Code does not load by itself.
pub fn project() -> Scratch {
    Scratch::with(&[(".inforce/rules/money.md", "Amounts are integer cents.\n")])
}

pub fn line(scratch: &Scratch, settings: &str) -> String {
    let settings: Value = serde_json::from_str(&scratch.read(settings)).unwrap();
    settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

pub fn program(scratch: &Scratch, settings: &str) -> PathBuf {
    // The line is a group in braces.
    shlex::split(&line(scratch, settings)).unwrap().remove(1).into()
}

#[track_caller]
pub fn assert_is_native(program: &Path) {
    assert!(fs::read(program).unwrap() == fs::read(BINARY).unwrap(), "{} is not the program", program.display());
}

/// The user's entry names the program itself, and brings the rule with nothing on `PATH`.
#[track_caller]
pub fn assert_delivers(scratch: &Scratch) {
    assert_is_native(&program(scratch, USER_SETTINGS));
    let payload =
        json!({ "hook_event_name": "SessionStart", "source": "startup", "session_id": "one", "cwd": scratch.root });
    let mut shell = scratch.command("/bin/sh");
    shell.args(["-c", &line(scratch, USER_SETTINGS)]).env("PATH", "/nowhere");
    let reply = scratch.finish(shell, payload.to_string().as_bytes()).exits(0);
    assert!(reply.out.contains("Amounts are integer cents."), "{reply:?}");
}

/// Deletes all that a runner may have left in the home and the temporary folder, and then runs the entry.
#[track_caller]
pub fn assert_outlives_caches(scratch: &Scratch) {
    assert_eq!(program(scratch, USER_SETTINGS), scratch.path(COPY));
    for folder in ["~/.npm", "~/.cache", "~/.bun", "~/.local/share/pnpm", "~/.local/share/pipx", "../tmp"] {
        let _ = fs::remove_dir_all(scratch.path(folder));
    }
    assert_delivers(scratch);
}
