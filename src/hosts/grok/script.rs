//! Drives Grok against a stand-in model.

use serde_json::{Value, json};

use crate::base::Result;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tool, last_message, tool,
};

pub struct Grok;

impl Script for Grok {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 1_000_000,
            silent_moments: &[],
            variables: &[],
            own_file: "AGENTS.md",
            path_rule: None,
            user_file: ".grok/AGENTS.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, _stage: &Stage<'_>) -> Result<()> {
        Ok(())
    }

    fn provider_file(&self, start: &Start<'_>) -> Option<(&'static str, Value)> {
        let model = json!({ "model": "m", "base_url": format!("{}/v1", start.url), "api_key": "any" });
        Some((".grok/config.toml", json!({ "model": { "lab": model } })))
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let resume = if start.resumes { "--continue" } else { "" };
        Invocation::new(&format!("{resume} --always-approve --trust -m lab -p {{}}"), start.prompt, &[])
    }

    /// Classifies a request. After a turn, Grok requests a line for its dashboard, and that request offers the usual
    /// tools too.
    fn role(&self, request: &Value) -> Role {
        if !has_tool(request, "read_file") || last_message(request).contains("ultra-short dashboard line") {
            Role::Side
        } else if has_tool(request, "spawn_subagent") {
            Role::Main
        } else {
            Role::Subagent
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read_file", json!({ "target_file": file })),
            Action::Create(file, text) => tool("write", json!({ "file_path": file, "content": text })),
            Action::Edit(file, old, new) => {
                tool("search_replace", json!({ "file_path": file, "old_string": old, "new_string": new }))
            }
            Action::Shell(command) => tool("run_terminal_command", json!({ "command": command, "description": "Run" })),
            Action::Delegate { prompt, .. } => {
                tool("spawn_subagent", json!({ "prompt": prompt, "description": "Delegate", "background": false }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }
}
