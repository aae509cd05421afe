//! Drives Copilot CLI against a stand-in model.

use serde_json::{Value, json};

use crate::base::Result;
use crate::delivery::Moment;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, text_in, tool,
};

pub struct Copilot;

impl Script for Copilot {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 1_100_000,
            silent_moments: &[Moment::Compaction],
            variables: &[],
            own_file: ".github/copilot-instructions.md",
            path_rule: Some((".github/instructions/path.instructions.md", "applyTo")),
            user_file: ".copilot/copilot-instructions.md",
            compaction_note: Some("it compacts in the background; read in the first request that carries the summary"),
        }
    }

    fn prepare(&self, _stage: &Stage<'_>) -> Result<()> {
        Ok(())
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let url = format!("{}/v1", start.url);
        let cache = start.cache.to_string_lossy();
        let mut variables = vec![
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_ALLOW_ALL", "true"),
            ("COPILOT_PROVIDER_BASE_URL", &url),
            ("COPILOT_MODEL", "any"),
            ("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "1000000"),
            ("COPILOT_PKG_CACHE_HOME", &cache),
        ];
        if start.patches {
            variables.push(("COPILOT_PROVIDER_MODEL_ID", "gpt-5.4"));
        }
        let line = format!("-p {{}} --allow-all-paths {}", if start.resumes { "--continue" } else { "" });
        Invocation::new(&line, start.prompt, &variables)
    }

    fn role(&self, request: &Value) -> Role {
        if request["tool_choice"] == "none" {
            Role::Summary
        } else if text_in(&request["messages"][0]["content"]).contains("You are the GitHub Copilot CLI") {
            Role::Main
        } else if has_tools(request) {
            Role::Subagent
        } else {
            Role::Side
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("view", json!({ "path": file })),
            Action::Create(file, text) => tool("create", json!({ "path": file, "file_text": text })),
            Action::Edit(file, old, new) => tool("edit", json!({ "path": file, "old_str": old, "new_str": new })),
            Action::Shell(command) => tool("bash", json!({ "command": command, "description": "Run" })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("general-purpose");
                tool(
                    "task",
                    json!({ "agent_type": kind, "name": "helper", "description": "Delegate", "prompt": prompt, "mode": "sync" }),
                )
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }
}
