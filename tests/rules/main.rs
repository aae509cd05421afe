//! These tests read rules through the real binary. They cover the formats, the layers, libraries, the record and
//! search.

#[path = "../support/mod.rs"]
mod support;

mod case;
mod clones;
mod commands;
mod conflicts;
mod discovery;
mod encodings;
mod formats;
mod git;
mod globs;
mod imports;
mod libraries;
mod limits;
mod properties;
mod record;
mod search;
mod settings;
mod stages;
mod stored;
mod untrusted;

use inforce::testing::repo::Project;
use inforce::testing::stack::{Request, Stack};
use serde_json::{Value, json};

use support::{Scratch, column};

const CONFIG: &str = ".inforce/config.toml";
const USER_CONFIG: &str = "~/.config/inforce/config.toml";
const GUARD: &str = "---\npaths: src/gen/**\nwrite: deny\n---\nGenerated.\n";
const NONE: [&str; 0] = [];

impl Scratch {
    /// Returns the `rules` that a command prints as JSON.
    #[track_caller]
    fn rules(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--json"]].concat()).exits(0).json()["rules"].take()
    }

    #[track_caller]
    fn ids(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.rules(arguments), "id").into_iter().map(str::to_owned).collect()
    }

    #[track_caller]
    fn texts(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.rules(arguments), "text").into_iter().map(str::to_owned).collect()
    }

    /// Returns each fault of the whole stack as `code file`, with the notes that only `status` shows.
    fn findings(&self) -> Vec<String> {
        let user = self.user();
        let stack = Stack::load(&Project::find(&self.root), &user, &Request { everything: true, ..Request::default() });
        stack.faults.iter().map(|fault| format!("{} {}", fault.code, fault.file)).collect()
    }

    /// Checks whether a guard refuses a write by Claude Code to this file. A hold does not count, since the retry
    /// passes it.
    #[track_caller]
    fn refuses(&self, file: &str) -> bool {
        self.refuses_with(&[], file)
    }

    #[track_caller]
    fn refuses_with(&self, variables: &[(&str, &str)], file: &str) -> bool {
        let payload = json!({
            "hook_event_name": "PreToolUse", "session_id": "one", "cwd": self.root, "tool_name": "Write",
            "tool_input": { "file_path": self.path(file), "content": "" },
        });
        self.run(&["switch", "off", "hold"]).exits(0);
        let mut hook = self.command(support::BINARY);
        hook.args(["hook", "claude", "PreToolUse"]).envs(variables.iter().copied());
        self.finish(hook, payload.to_string().as_bytes()).exits(0).out.contains("\"deny\"")
    }

    /// Returns what `list` prints on stderr.
    #[track_caller]
    fn faults(&self) -> String {
        self.run(&["list"]).exits(0).err
    }
}

#[track_caller]
fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// Returns a rule file with these keys.
fn rule(keys: &str) -> String {
    format!("---\n{keys}\n---\nText.\n")
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}
