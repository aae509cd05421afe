//! These tests replay, in real shells, the commands that Cursor builds around an entry. Cursor runs Claude Code's
//! entries too.

use std::fs;
use std::path::Path;

use inforce::testing::base::User;
use serde_json::json;

use super::windows::{GUARD, handler, place_program, run};
use crate::support::{BINARY, Ran, Scratch};

/// Each row has a host whose entries Cursor runs, its settings in the home or the project, and its event before a call.
const HOSTS: [(&str, &str, &str); 2] =
    [("cursor", ".cursor/hooks.json", "preToolUse"), ("claude", ".claude/settings.json", "PreToolUse")];

fn guarded_write(scratch: &Scratch) -> String {
    json!({
        "hook_event_name": "preToolUse", "conversation_id": "c1", "cursor_version": "3.20.17",
        "workspace_roots": [scratch.root], "tool_name": "Write",
        "tool_input": { "file_path": scratch.path("gén/a.ts"), "content": "it's $HOME `x`" },
    })
    .to_string()
}

/// Runs an entry as Cursor's editor does on Linux and macOS.
fn through_stdin(scratch: &Scratch, line: &str) -> Ran {
    run(scratch, Path::new("sh"), &["-c", line], &guarded_write(scratch))
}

/// Runs an entry as Cursor's CLI does.
fn with_here_document(scratch: &Scratch, line: &str) -> Ran {
    let command = format!("{line} <<'CURSOR_HOOK_EOF'\n{}\nCURSOR_HOOK_EOF", guarded_write(scratch));
    run(scratch, Path::new("sh"), &["-c", &command], "")
}

/// Runs an entry as the editor and the CLI do on Windows.
fn in_pipeline(scratch: &Scratch, line: &str) -> Ran {
    scratch.write("~/payload.json", guarded_write(scratch));
    let command = format!(
        "$OutputEncoding = [System.Text.Encoding]::UTF8; Get-Content -LiteralPath '{}' -Raw | & {{ $input | {line} }}",
        scratch.path("~/payload.json").display()
    );
    let pwsh = User::current().program("pwsh").expect("`scripts/test` puts pwsh on PATH");
    run(scratch, &pwsh, &["-NoProfile", "-NonInteractive", "-Command", &command], "")
}

fn installed_line(scratch: &Scratch, file: &str, event: &str) -> String {
    handler(scratch, file, event)["command"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_refuses(ran: Ran) {
    let reply = ran.exits(0).json();
    assert!(reply["permission"] == "deny" && reply["agent_message"].to_string().contains("GUARD→WORD"), "{reply}");
}

#[test]
fn an_entry_gets_its_payload_in_each_wrapper_and_is_silent_without_the_program() {
    type Wrapper = fn(&Scratch, &str) -> Ran;
    let systems: [(&str, &[Wrapper]); 2] =
        [("inforce", &[through_stdin, with_here_document]), ("inforce.exe", &[in_pipeline])];
    for (name, wrappers) in systems {
        let scratch = Scratch::with(&[GUARD]);
        let placed = place_program(&scratch);
        let program = placed.with_file_name(name);
        fs::rename(placed, &program).unwrap();
        let lines = HOSTS.map(|(host, file, event)| {
            run(&scratch, &program, &["install", host], "").exits(0);
            installed_line(&scratch, &format!("~/{file}"), event)
        });
        for wrapper in wrappers {
            lines.iter().for_each(|line| assert_refuses(wrapper(&scratch, line)));
        }
        fs::remove_file(&program).unwrap();
        for wrapper in wrappers {
            lines.iter().for_each(|line| assert_eq!(wrapper(&scratch, line).screen(), "[exit 0]", "{line}"));
        }
    }
}

#[test]
fn cursors_entry_for_a_team_on_several_systems_runs_in_every_wrapper() {
    let scratch = Scratch::with(&[GUARD]);
    scratch.link("../bin/inforce", BINARY);
    let (host, file, event) = HOSTS[0];
    let from_the_release = json!({ "command": "inforce hook cursor preToolUse ; exit 0", "timeout": 20 });
    scratch.write(file, json!({ "version": 1, "hooks": { event: [from_the_release] } }).to_string());
    scratch.run(&["install", host, "--scope", "project"]).exits(0);
    let line = installed_line(&scratch, file, event);
    assert_eq!(scratch.read(file).matches("hook cursor preToolUse").count(), 1);
    assert!(scratch.run(&["install", host, "--scope", "project"]).out.contains("already installed"));

    let wrappers = [through_stdin, with_here_document, in_pipeline];
    wrappers.iter().for_each(|wrapper| assert_refuses(wrapper(&scratch, &line)));
    fs::remove_file(scratch.path("../bin/inforce")).unwrap();
    for wrapper in wrappers {
        // Cursor stops a call for the status 2, and for output that is no reply.
        let ran = wrapper(&scratch, &line);
        assert!(ran.out.is_empty() && !ran.screen().contains("[exit 2]"), "{ran:?}");
    }
}
