//! These tests run guards through `inforce hook`. The shell lines here are only ever parsed.

#[path = "../support/mod.rs"]
mod support;

mod asking;
mod commands;
mod effects;
mod everyday;
mod limits;
mod predictions;
mod prompts;
mod shell;
mod tools;
mod ways;

use std::cell::Cell;
use std::ops::Deref;

use inforce::testing::base::hosts::NAMES as HOSTS;
use serde_json::{Value, json};
use support::Scratch;

const RULE: &str = "Never edit a migration that has shipped.";
const SHIPPED: &str = "db/migrations/001.sql";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passes,
    /// The guard on migrations refused the call, and gave its text.
    Refused,
    Asked,
    /// The call was refused with a message that a person must decide.
    LeftToAPerson,
}

/// This project's migrations are guarded. Holds are off, so that each denial is a guard's.
struct Guarded {
    scratch: Scratch,
    calls: Cell<usize>,
}

impl Deref for Guarded {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Guarded {
    fn new(write: &str) -> Self {
        let scratch = Scratch::with(&[
            (".inforce/rules/shipped.md", &guard("db/migrations/**", write)),
            (SHIPPED, "create table a;\n"),
            ("db/migrations/002.sql", "create table b;\n"),
            ("db/migrations.md", ""),
            ("db/seeds/a.sql", ""),
            ("src/a.ts", ""),
        ]);
        scratch.run(&["switch", "off", "hold"]).exits(0);
        Self { scratch, calls: Cell::new(0) }
    }

    /// Returns the event's name and the payload before a tool call, in a session of its own.
    fn payload(&self, host: &str, tool: &str, input: Value) -> (&'static str, Value) {
        self.calls.set(self.calls.get() + 1);
        let (session, cwd) = (format!("session-{}", self.calls.get()), &self.root);
        let event = match host {
            "copilot" | "cursor" => "preToolUse",
            "gemini" => "BeforeTool",
            "opencode" | "kilo" | "pi" | "cline" => "before",
            _ => "PreToolUse",
        };
        let payload = match host {
            "copilot" => {
                json!({ "sessionId": session, "timestamp": 1, "cwd": cwd, "toolName": tool, "toolArgs": input })
            }
            "opencode" | "kilo" | "pi" | "cline" => {
                json!({ "session_id": session, "cwd": cwd, "tool_name": tool, "tool_input": input })
            }
            "cursor" => json!({
                "conversation_id": session, "workspace_roots": [cwd], "hook_event_name": event, "tool_name": tool, "tool_input": input
            }),
            _ => {
                json!({ "session_id": session, "cwd": cwd, "hook_event_name": event, "tool_name": tool, "tool_input": input })
            }
        };
        (event, payload)
    }

    fn reply(&self, host: &str, tool: &str, input: Value) -> String {
        let (event, payload) = self.payload(host, tool, input);
        self.feed(&["hook", host, event], payload.to_string()).exits(0).out
    }

    fn call(&self, host: &str, tool: &str, input: Value) -> Verdict {
        verdict(&self.reply(host, tool, input))
    }

    /// Attempts a write with the host's own writing tool.
    fn write_with(&self, host: &str, path: &str) -> Verdict {
        let (tool, input) = match host {
            "codex" => ("apply_patch", json!({ "command": patch(&format!("*** Add File: {path}\n+x")) })),
            "opencode" | "kilo" => ("write", json!({ "filePath": path, "content": "x" })),
            "copilot" => ("create", json!({ "path": path, "file_text": "x" })),
            "gemini" | "qwen" => ("write_file", json!({ "file_path": path, "content": "x" })),
            "kimi" => ("Write", json!({ "path": path, "content": "x" })),
            "pi" => ("write", json!({ "path": path, "content": "x" })),
            "cline" => ("editor", json!({ "path": path, "new_text": "x" })),
            _ => ("Write", json!({ "file_path": path, "content": "x" })),
        };
        self.call(host, tool, input)
    }

    #[track_caller]
    fn expect_of_lines(&self, wanted: Verdict, lines: &[&str]) {
        let found = lines.iter().map(|line| (line, self.call("claude", "Bash", json!({ "command": line }))));
        let wrong: Vec<_> = found.filter(|(_, found)| *found != wanted).collect();
        assert!(wrong.is_empty(), "wanted {wanted:?}: {wrong:#?}");
    }
}

fn guard(glob: &str, write: &str) -> String {
    format!("---\npaths: [\"{glob}\"]\nwrite: {write}\n---\n{RULE}\n")
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch")
}

fn verdict(reply: &str) -> Verdict {
    match (reply.contains("\"deny\""), reply.contains("\"ask\"")) {
        (true, _) if reply.contains("a person must decide") => Verdict::LeftToAPerson,
        (true, _) => {
            assert!(reply.contains("inforce refused this call") && reply.contains(RULE), "{reply}");
            Verdict::Refused
        }
        (_, true) => Verdict::Asked,
        _ => Verdict::Passes,
    }
}
