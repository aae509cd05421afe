//! Drives Kimi Code against a stand-in model.

use serde_json::{Value, json};

use crate::base::Result;
use crate::delivery::Moment;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, last_message, text_in, tool,
};

pub struct Kimi;

impl Script for Kimi {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 250_000,
            silent_moments: &[Moment::Subagent, Moment::Compaction],
            variables: &[],
            own_file: ".kimi-code/AGENTS.md",
            path_rule: None,
            user_file: ".kimi-code/AGENTS.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, _stage: &Stage<'_>) -> Result<()> {
        Ok(())
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let url = format!("{}/v1", start.url);
        let variables = [
            ("KIMI_MODEL_NAME", "any"),
            ("KIMI_MODEL_PROVIDER_TYPE", "openai"),
            ("KIMI_MODEL_BASE_URL", &url),
            ("KIMI_MODEL_API_KEY", "any"),
            ("KIMI_MODEL_MAX_CONTEXT_SIZE", "262144"),
            ("KIMI_DISABLE_TELEMETRY", "1"),
            ("KIMI_CODE_NO_AUTO_UPDATE", "1"),
            ("KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START", "0"),
        ];
        Invocation::new(if start.resumes { "-p {} --continue" } else { "-p {}" }, start.prompt, &variables)
    }

    fn role(&self, request: &Value) -> Role {
        if last_message(request).contains("Create a handoff summary") {
            Role::Summary
        } else if !has_tools(request) {
            Role::Side
        } else if text_in(&request["messages"][0]).contains("You are now running as a subagent") {
            Role::Subagent
        } else {
            Role::Main
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("Read", json!({ "path": file })),
            Action::Create(file, text) => tool("Write", json!({ "path": file, "content": text })),
            Action::Edit(file, old, new) => tool("Edit", json!({ "path": file, "old_string": old, "new_string": new })),
            Action::Shell(command) => tool("Bash", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("coder");
                tool("Agent", json!({ "description": "Delegate", "prompt": prompt, "subagent_type": kind }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }
}
