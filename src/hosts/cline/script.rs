//! Drives Cline CLI against a stand-in model.

use serde_json::{Value, json};

use crate::base::Result;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tool, has_tools, text_in, tool,
};

/// The stand-in model gives a subagent this system prompt.
const DELEGATE: &str = "You do delegated work.";

pub struct Cline;

impl Script for Cline {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 1_000_000,
            silent_moments: &[],
            variables: &[],
            own_file: ".clinerules/own.md",
            path_rule: None,
            user_file: ".cline/rules/user.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, _stage: &Stage<'_>) -> Result<()> {
        Ok(())
    }

    fn provider_file(&self, start: &Start<'_>) -> Option<(&'static str, Value)> {
        const PROVIDER: &str = "openai-compatible";
        // The host accepts a reported size only up to four times its own estimate, which starts near 8,000.
        let window = if start.compacts { 30_000 } else { 1_000_000 };
        let settings = json!({
            "provider": PROVIDER, "apiKey": "any", "model": "m", "baseUrl": format!("{}/v1", start.url), "contextWindow": window,
        });
        let provider =
            json!({ "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual", "settings": settings });
        let providers = json!({ "version": 1, "lastUsedProvider": PROVIDER, "providers": { PROVIDER: provider } });
        Some((".cline/data/settings/providers.json", providers))
    }

    /// Builds the command line. It ignores `resumes`, because Cline resumes a session only in its terminal interface.
    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let variables = [
            ("CLINE_NO_AUTO_UPDATE", "1"),
            ("CLINE_SESSION_BACKEND_MODE", "local"),
            // By default the host continues without plugins after four seconds, which is too short while a probe keeps
            // the machine busy.
            ("CLINE_PLUGIN_IMPORT_TIMEOUT_MS", "60000"),
        ];
        // By default the host ends the run after three answers in a row whose calls all fail or are refused. Without
        // `--act` it offers only three tools, and no subagents.
        Invocation::new("--act --retries 20 {}", start.prompt, &variables)
    }

    fn role(&self, request: &Value) -> Role {
        if !has_tools(request) {
            Role::Summary
        } else if text_in(&request["messages"][0]).contains(DELEGATE) {
            Role::Subagent
        } else {
            Role::Main
        }
    }

    fn end_of_run(&self, request: &Value) -> Option<ToolCall> {
        const SUBMIT: &str = "submit_and_exit";
        has_tool(request, SUBMIT).then(|| tool(SUBMIT, json!({ "summary": "The work is done.", "verified": true })))
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read_files", json!({ "files": [{ "path": file }] })),
            Action::Create(file, text) => tool("editor", json!({ "path": file, "new_text": text })),
            Action::Edit(file, old, new) => tool("editor", json!({ "path": file, "old_text": old, "new_text": new })),
            Action::Shell(command) => tool("run_commands", json!({ "commands": [command] })),
            Action::Delegate { prompt, .. } => tool("spawn_agent", json!({ "systemPrompt": DELEGATE, "task": prompt })),
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }
}
