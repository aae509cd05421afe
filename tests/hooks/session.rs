//! Plays a host's side of a session.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::Scratch;

pub struct Session<'a> {
    pub scratch: &'a Scratch,
    pub host: &'static str,
    pub id: &'static str,
    /// This holds a subagent's id and type.
    pub agent: Option<(&'static str, &'static str)>,
}

/// This holds all the text of a reply, and its decision.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub text: String,
    pub decision: String,
}

impl Said {
    pub fn of(printed: &str) -> Self {
        let output = &serde_json::from_str::<Value>(printed).unwrap_or_default()["hookSpecificOutput"];
        let field = |key: &str| output[key].as_str().unwrap_or_default().to_owned();
        Self {
            text: field("permissionDecisionReason") + &field("additionalContext"),
            decision: field("permissionDecision"),
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.text.contains(word)
    }

    pub fn is_denied(&self) -> bool {
        self.decision == "deny"
    }
}

pub const SILENT: Said = Said { text: String::new(), decision: String::new() };

impl<'a> Session<'a> {
    pub fn new(scratch: &'a Scratch, host: &'static str) -> Self {
        Self { scratch, host, id: "one", agent: None }
    }

    pub fn subagent(&self, id: &'static str, kind: &'static str) -> Self {
        Self { agent: Some((id, kind)), ..*self }
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> String {
        (fields["hook_event_name"], fields["session_id"]) = (event.into(), self.id.into());
        fields["cwd"] = fields.get("cwd").cloned().unwrap_or(json!(self.scratch.root));
        if let Some((id, kind)) = self.agent {
            (fields["agent_id"], fields["agent_type"]) = (id.into(), kind.into());
        }
        fields.to_string()
    }

    pub fn raw(&self, event: &str, fields: Value) -> String {
        self.scratch.feed(&["hook", self.host], self.payload(event, fields)).exits(0).out
    }

    pub fn send(&self, event: &str, fields: Value) -> Said {
        Said::of(&self.raw(event, fields))
    }

    pub fn open(&self, source: &str) -> Said {
        self.send("SessionStart", json!({ "source": source }))
    }

    pub fn start(&self) -> Said {
        self.open("startup")
    }

    pub fn compact(&self) -> Said {
        self.send("PreCompact", json!({}));
        self.open("compact")
    }

    pub fn prompt(&self, prompt: &str) -> Said {
        self.send("UserPromptSubmit", json!({ "prompt": prompt, "submitted_prompt": prompt }))
    }

    pub fn tool(&self, name: &str, input: Value) -> Said {
        self.send("PreToolUse", json!({ "tool_name": name, "tool_input": input }))
    }

    pub fn read(&self, path: &str) -> Said {
        self.tool("Read", json!({ "file_path": self.scratch.path(path) }))
    }

    pub fn write(&self, path: &str) -> Said {
        self.tool("Write", json!({ "file_path": self.scratch.path(path), "content": "New." }))
    }

    pub fn shell(&self, command: &str) -> Said {
        self.tool("Bash", json!({ "command": command }))
    }

    /// Plays a shell call from start to end, as Claude Code reports it. `work` stands for the command.
    /// Returns what was said before the call if that stopped it, and else what was said after.
    pub fn run(&self, command: &str, succeeds: bool, work: impl FnOnce()) -> Said {
        let before = self.shell(command);
        if before.is_denied() {
            return before;
        }
        work();
        self.ran(command, succeeds)
    }

    pub fn ran(&self, command: &str, succeeds: bool) -> Said {
        let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        if succeeds {
            call["tool_response"] = json!({ "stdout": "" });
            return self.send("PostToolUse", call);
        }
        call["error"] = json!("Exit code 1");
        self.send("PostToolUseFailure", call)
    }

    /// Plays a script that writes one file.
    pub fn script(&self, path: &str, text: &str) -> Said {
        self.run("python3 script.py", true, || self.scratch.write(path, text))
    }

    /// Returns the whole reply to the end of a turn.
    pub fn stop(&self) -> Value {
        let event = if self.agent.is_some() { "SubagentStop" } else { "Stop" };
        static ENDS: AtomicUsize = AtomicUsize::new(0);
        let last_words = format!("Done {}.", ENDS.fetch_add(1, Ordering::Relaxed));
        serde_json::from_str(&self.raw(event, json!({ "last_assistant_message": last_words }))).unwrap_or_default()
    }

    /// Sends Claude Code's event for the end of an answer.
    pub fn answered(&self) -> Said {
        self.send("PostToolBatch", json!({}))
    }
}

pub const ALWAYS: (&str, &str) = ("GEMINI.md", "ALWAYSWORD\n");
pub const DB: (&str, &str) = (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nDBWORD\n");
