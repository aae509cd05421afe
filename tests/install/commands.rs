//! These tests cover the command lines that we install.

use inforce::testing::hosts::program::{Program, Shell};

use super::*;

const AWKWARD: &str = "my tools/it's \"$HOME\" `a` \\ é";

fn commands(value: &Value) -> Vec<String> {
    match value {
        Value::String(line) if line.contains(" hook ") && !line.starts_with("try {") => vec![line.clone()],
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(members) => members.values().flat_map(commands).collect(),
        _ => Vec::new(),
    }
}

/// Installs from `binary`, and returns every command of every host.
fn installed(scratch: &Scratch, binary: &Path) -> Vec<String> {
    let of_target = |target: Target| {
        target.run_with(scratch, binary, &["install", "--mcp"]).exits(0);
        let found = commands(&settings(scratch, target.hooks));
        assert!(found.len() >= 4 || target.is_plugin(), "{target:?}");
        found
    };
    TARGETS.into_iter().flat_map(of_target).collect()
}

fn run(scratch: &Scratch, shell: &str, line: &str, input: &str) -> Ran {
    let mut command = scratch.command(shell);
    command.args(["-c", line]);
    scratch.finish(command, input.as_bytes())
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn with_the_binary_gone_every_command_is_silent_and_succeeds() {
    let scratch = Scratch::new();
    let binary = binary_in(&scratch, AWKWARD);
    let lines = installed(&scratch, &binary);
    fs::remove_file(binary).unwrap();
    for (line, shell) in lines.iter().flat_map(|line| [(line, "sh"), (line, "bash")]) {
        assert_eq!(run(&scratch, shell, line, "{}").screen(), "[exit 0]", "{line}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_path_with_spaces_quotes_and_a_dollar_is_called_and_recognised() {
    let scratch = Scratch::with(&[(".inforce/rules/a.md", "Use tabs.\n")]);
    let (before, binary) = (everything(&scratch), binary_in(&scratch, AWKWARD));
    let lines = installed(&scratch, &binary);
    let path = json!(binary);
    assert_eq!(settings(&scratch, "~/.codex/config.toml")["mcp_servers"]["inforce"]["command"], path);
    assert!(scratch.read(TARGETS[4].hooks).contains(&format!("const PROGRAM = {path}")));
    for scope in ["user", "project"] {
        scratch.run(&["uninstall", "--scope", scope]).exits(0);
    }
    assert_eq!(everything(&scratch), before);
    let start =
        json!({ "session_id": "a", "cwd": scratch.root, "hook_event_name": "SessionStart", "source": "startup" });
    assert!(run(&scratch, "sh", &lines[0], &start.to_string()).out.contains("Use tabs."));
}

#[test]
fn a_programs_path_is_quoted_as_in_the_entries_that_users_have_installed() {
    for (path, quoted) in [("/josé/a=b,c%/inforce", "/josé/a=b,c%/inforce"), ("/it's/inforce", r"'/it'\''s/inforce'")]
    {
        let line = Program(path.to_owned()).hook(Shell::Posix, "codex Stop");
        assert!(line.starts_with(&format!("{quoted} hook codex Stop")), "{line}");
    }
}

#[test]
fn a_line_for_each_shell_is_read_back_to_its_program() {
    let program = Program("C:/Program Files/it's/inforce.exe".to_owned());
    for shell in [Shell::Posix, Shell::PowerShell, Shell::Cmd] {
        let line = program.hook(shell, "qwen PreToolUse");
        assert_eq!(Program::of_hook(&line, "qwen").as_ref(), Some(&program));
        assert_eq!(Program::of_hook(&line, "claude"), None);
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_projects_lines_for_any_shell_outlast_an_install_on_another_system() {
    let has_lists = |target: &Target| target.scope == "project" && !target.is_plugin() && target.host != "copilot";
    for target in TARGETS.into_iter().filter(has_lists) {
        let scratch = Scratch::new();
        scratch.program("inforce", "");
        target.run(&scratch, &["install"]);
        let ending = if target.host == "cursor" { " --shared" } else { " ; exit 0" };
        let ungrouped = scratch.read(target.hooks).replace("\"{ inforce", "\"inforce").replace("true; }", "true");
        let from_windows = ungrouped.replace(" 2>/dev/null || true", ending);
        assert!(from_windows.contains(ending), "{target:?}");
        scratch.write(target.hooks, &from_windows);

        assert!(!scratch.run(&["status"]).screen().contains("out of date"), "{target:?}");
        target.run(&scratch, &["install"]);
        assert_eq!(scratch.read(target.hooks), from_windows, "{target:?}");
        target.run(&scratch, &["uninstall"]);
        assert_eq!(everything(&scratch), BTreeMap::new(), "{target:?}");
    }
}
