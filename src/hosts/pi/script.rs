//! Drives Pi against a stand-in model.

use serde_json::{Value, json};

use super::trust;
use crate::base::Result;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, tool,
};

pub struct Pi;

impl Script for Pi {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 990_000,
            silent_moments: &[],
            variables: &[],
            own_file: "AGENTS.md",
            path_rule: None,
            user_file: ".pi/agent/AGENTS.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let trust = if stage.real.is_none_or(trust::is_trusted) { "always" } else { "never" };
        // By default Pi would keep the whole of such a short session, and summarise nothing.
        let settings = json!({ "defaultProjectTrust": trust, "compaction": { "keepRecentTokens": 1 } });
        stage.write(&stage.home.join(".pi/agent/settings.json"), &settings)
    }

    fn provider_file(&self, start: &Start<'_>) -> Option<(&'static str, Value)> {
        let provider = json!({
            "baseUrl": format!("{}/v1", start.url), "api": "openai-completions", "apiKey": "any",
            "models": [{ "id": "m", "contextWindow": 1_000_000 }],
        });
        Some((".pi/agent/models.json", json!({ "providers": { "local": provider } })))
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let resume = if start.resumes { "--continue" } else { "" };
        Invocation::new(&format!("--provider local --model m {resume} -p {{}}"), start.prompt, &[("PI_OFFLINE", "1")])
    }

    fn role(&self, request: &Value) -> Role {
        if has_tools(request) { Role::Main } else { Role::Summary }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read", json!({ "path": file })),
            Action::Create(file, text) => tool("write", json!({ "path": file, "content": text })),
            Action::Edit(file, old, new) => {
                tool("edit", json!({ "path": file, "edits": [{ "oldText": old, "newText": new }] }))
            }
            Action::Shell(command) => tool("bash", json!({ "command": command })),
            Action::Delegate { .. } => tool("bash", json!({ "command": "echo no-subagents" })),
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn has_subagents(&self) -> bool {
        false
    }
}
