//! This module simulates an agent in Claude Code. Its calls really run, between the hooks that the host would fire.

#![cfg_attr(windows, allow(dead_code))]

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::session::{Said, Session};
use super::support::Scratch;

pub struct Agent<'a> {
    pub session: Session<'a>,
}

/// A response holds what the hooks said before and after one call.
#[derive(Debug, Default)]
pub struct Response {
    /// This is `deny` or `ask` if the call was stopped, in which case it did not run.
    pub decision: String,
    /// This holds everything that the model was told.
    pub text: String,
    /// The person sees this line.
    pub notice: String,
}

impl Response {
    fn of(printed: &str) -> Self {
        let Said { text, decision } = Said::of(printed);
        let reply: Value = serde_json::from_str(printed).unwrap_or_default();
        Self { decision, text, notice: reply["systemMessage"].as_str().unwrap_or_default().to_owned() }
    }

    pub fn has(&self, words: &str) -> bool {
        self.text.contains(words)
    }

    pub fn is_stopped(&self) -> bool {
        !self.decision.is_empty()
    }
}

/// The hook before this call has already run.
pub struct Started<'a> {
    agent: &'a Agent<'a>,
    call: Value,
    pub before: Response,
}

impl Started<'_> {
    pub fn ends(self, status: i32) -> Response {
        if status == 0 {
            return self.reports("PostToolUse", json!({ "tool_response": { "stdout": "" } }));
        }
        self.reports("PostToolUseFailure", json!({ "error": format!("Exit code {status}") }))
    }

    pub fn reports(mut self, event: &str, mut fields: Value) -> Response {
        self.call.as_object_mut().unwrap().append(fields.as_object_mut().unwrap());
        Response::of(&self.agent.session.raw(event, self.call))
    }
}

impl<'a> Agent<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self::named(scratch, "one")
    }

    pub fn named(scratch: &'a Scratch, id: &'static str) -> Self {
        let session = Session { id, ..Session::new(scratch, "claude") };
        session.start();
        Self { session }
    }

    /// Makes a call. If that is held for its rules, it makes it again, as a model would.
    pub fn starts(&self, tool: &str, input: Value) -> Started<'_> {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let id = format!("call-{}", CALLS.fetch_add(1, Ordering::Relaxed));
        let call = json!({ "tool_name": tool, "tool_input": input, "tool_use_id": id });
        let before = Response::of(&self.session.raw("PreToolUse", call.clone()));
        if before.has("inforce held this call") {
            self.session.answered();
            return self.starts(tool, input);
        }
        Started { agent: self, call, before }
    }

    pub fn starts_line(&self, line: &str) -> Started<'_> {
        self.starts("Bash", json!({ "command": line }))
    }

    pub fn starts_write(&self, path: &str, text: &str) -> Started<'_> {
        self.starts("Write", json!({ "file_path": self.session.scratch.path(path), "content": text }))
    }

    /// Plays one answer with one call. `work` does what the call does, and returns its status.
    fn answers(&self, started: Started<'_>, work: impl FnOnce() -> i32) -> Response {
        let mut response = if started.before.is_stopped() { started.before } else { started.ends(work()) };
        response.text += &self.session.answered().text;
        response
    }

    pub fn runs(&self, line: &str) -> Response {
        self.answers(self.starts_line(line), || super::status_of(self.session.scratch, line).code)
    }

    pub fn writes(&self, path: &str, text: &str) -> Response {
        self.answers(self.starts_write(path, text), || {
            self.session.scratch.write(path, text);
            0
        })
    }

    /// Runs a script whose line says nothing of what it does.
    pub fn script(&self, work: impl FnOnce()) -> Response {
        self.answers(self.starts_line("python3 script.py"), || {
            work();
            0
        })
    }

    /// Returns what the hook says before a line, which is then not run.
    pub fn tries(&self, line: &str) -> Response {
        let response = self.starts_line(line).before;
        self.session.answered();
        response
    }

    /// Tries to end the turn, and returns the reason if that fails.
    pub fn sent_back(&self) -> Option<String> {
        Some(self.session.stop()["reason"].as_str()?.to_owned())
    }

    #[track_caller]
    pub fn may(&self, lines: &[&str]) {
        let responses = lines.iter().map(|line| (line, self.tries(line)));
        let stopped: Vec<_> = responses.filter(|(_, response)| response.is_stopped()).collect();
        assert!(stopped.is_empty(), "{stopped:#?}");
    }

    #[track_caller]
    pub fn may_not(&self, lines: &[&str]) {
        let passed: Vec<_> = lines.iter().filter(|line| !self.tries(line).has("inforce refused")).collect();
        assert!(passed.is_empty(), "{passed:#?}");
    }
}
