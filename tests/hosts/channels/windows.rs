//! These tests take the lines that `install` writes on Windows, and run them in a real PowerShell. A program whose name
//! ends in `.exe` installs them on any system. Kimi Code's line is for `cmd`, which only Windows has.

use std::fs;
use std::path::{Path, PathBuf};

use inforce::testing::base::{User, parse};
use inforce::testing::hosts::program::{Program, Shell};
use serde_json::{Value, json};

use crate::support::{BINARY, Ran, Scratch};

pub const GUARD: (&str, &str) = (".inforce/rules/gen.md", "---\npaths: [gén/**]\nwrite: deny\n---\nGUARD→WORD\n");

/// Each row has a host, its settings, and its event before a call.
const HOSTS: [(&str, &str, &str); 6] = [
    ("claude", "~/.claude/settings.json", "PreToolUse"),
    ("codex", "~/.codex/hooks.json", "PreToolUse"),
    ("copilot", "~/.copilot/hooks/inforce.json", "preToolUse"),
    ("gemini", "~/.gemini/settings.json", "BeforeTool"),
    ("qwen", "~/.qwen/settings.json", "PreToolUse"),
    ("cursor", "~/.cursor/hooks.json", "preToolUse"),
];

pub fn place_program(scratch: &Scratch) -> PathBuf {
    let program = scratch.top.join("O'Neil’s $tools (x86)/inforce.exe");
    fs::create_dir(program.parent().unwrap()).unwrap();
    let mut copy = scratch.command("cp");
    copy.arg(BINARY).arg(&program);
    scratch.finish(copy, b"").exits(0);
    program
}

pub fn run(scratch: &Scratch, program: &Path, arguments: &[&str], input: &str) -> Ran {
    let mut command = scratch.command(program);
    command.args(arguments).env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    scratch.finish(command, input.as_bytes())
}

fn guarded_write(scratch: &Scratch) -> String {
    let input = json!({ "file_path": scratch.path("gén/a.ts"), "content": "x" });
    json!({ "session_id": "s1", "cwd": scratch.root, "tool_name": "Write", "tool_input": input }).to_string()
}

fn in_powershell(scratch: &Scratch, line: &str) -> Ran {
    let pwsh = User::current().program("pwsh").expect("`scripts/test` puts pwsh on PATH");
    let line = ["-NoProfile", "-NonInteractive", "-Command", line];
    run(scratch, &pwsh, &line, &guarded_write(scratch))
}

pub fn handler(scratch: &Scratch, file: &str, event: &str) -> Value {
    let item = &parse::settings(&scratch.path(file))["hooks"][event][0];
    item["hooks"].get(0).unwrap_or(item).clone()
}

#[test]
fn each_hosts_line_passes_the_payload_on_and_is_silent_without_the_program() {
    let scratch = Scratch::with(&[GUARD]);
    let program = place_program(&scratch);
    let mut lines = Vec::new();
    for (host, file, event) in HOSTS {
        run(&scratch, &program, &["install", host], "");
        let handler = handler(&scratch, file, event);
        assert_eq!(handler["shell"] == "powershell", ["claude", "qwen"].contains(&host), "{handler}");
        let line = handler["powershell"].as_str().or(handler["command"].as_str()).unwrap().to_owned();
        assert!(run(&scratch, &program, &["install", host], "").out.contains("already installed"), "{line}");
        let ran = in_powershell(&scratch, &line).exits(0);
        assert!(ran.out.contains("deny") && ran.out.contains("GUARD→WORD"), "{line}: {ran:?}");
        lines.push(line);
    }
    fs::remove_file(&program).unwrap();
    for line in lines {
        assert_eq!(in_powershell(&scratch, &line).screen(), "[exit 0]", "{line}");
    }
}

#[test]
fn a_shared_line_runs_in_both_kinds_of_shell() {
    let scratch = Scratch::with(&[GUARD]);
    let line = Program::on_path().hook(Shell::Any, "claude PreToolUse");
    assert_eq!(Program::of_hook(&line, "claude"), Some(Program::on_path()));
    let in_sh = || run(&scratch, Path::new("sh"), &["-c", &line], &guarded_write(&scratch));
    for ran in [in_sh(), in_powershell(&scratch, &line)] {
        assert_eq!(ran.exits(0).out, "");
    }
    scratch.link("../bin/inforce", BINARY);
    // The last is what `cmd` makes of the line.
    let in_cmd = scratch.feed(&line.split(' ').skip(1).collect::<Vec<_>>(), guarded_write(&scratch));
    for ran in [in_sh(), in_powershell(&scratch, &line), in_cmd] {
        assert!(ran.exits(0).out.contains("GUARD→WORD"));
    }
}

#[test]
fn a_released_line_for_another_shell_is_replaced_or_removed() {
    let scratch = Scratch::new();
    let program = place_program(&scratch);
    for (host, file, released) in [
        ("claude", "~/.claude/settings.json", "C:/bin/inforce.exe hook claude PreToolUse 2>/dev/null || true"),
        ("codex", "~/.codex/hooks.json", r#""C:/bin/inforce.exe" hook codex PreToolUse 2>NUL || exit /b 0"#),
        ("qwen", "~/.qwen/settings.json", r#""C:/bin/inforce.exe" hook qwen PreToolUse 2>NUL || exit /b 0"#),
    ] {
        for (command, entries) in [("install", 1), ("uninstall", 0)] {
            let group = json!({ "hooks": [{ "type": "command", "command": released, "timeout": 20 }] });
            scratch.write(file, json!({ "hooks": { "PreToolUse": [group] } }).to_string());
            run(&scratch, &program, &[command, host], "");
            let settings = parse::settings(&scratch.path(file));
            assert_eq!(settings["hooks"]["PreToolUse"].as_array().map_or(0, Vec::len), entries, "{settings}");
            assert!(!settings.to_string().contains("C:/bin"), "{settings}");
        }
    }
}
