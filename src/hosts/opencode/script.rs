//! OpenCode against a stand-in model.

use serde_json::{Value, json};

use super::about::ABOUT;
use super::loads::CONFIGS;
use crate::base::Result;
use crate::hosts::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, text_in, tool,
};

pub struct OpenCode;

impl Script for OpenCode {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 1_100_000,
            silent_moments: &[],
            variables: &[
                "OPENCODE_DISABLE_CLAUDE_CODE",
                "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT",
                "OPENCODE_DISABLE_PROJECT_CONFIG",
            ],
            own_file: "AGENTS.md",
            path_rule: None,
            user_file: ".config/opencode/AGENTS.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let keys = ["instructions", "permission.skill"];
        for name in CONFIGS {
            stage.carry_home(
                &format!(".config/opencode/{name}"),
                json!({}),
                |user| Some((ABOUT.home)(user)?.join(name)),
                &keys,
            )?;
            stage.carry_project(name, &keys)?;
            stage.carry_project(&format!(".opencode/{name}"), &keys)?;
        }
        Ok(())
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let model = if start.patches { "gpt-5" } else { "m" };
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{}/v1", start.url), "apiKey": "any" },
            "models": { model: { "limit": { "context": 1_000_000, "output": 8000 } } },
        });
        let config = json!({
            "model": format!("local/{model}"), "enabled_providers": ["local"], "share": "disabled", "snapshot": false,
            "provider": { "local": provider }, "permission": { "external_directory": "allow" },
        });
        let config = config.to_string();
        let folder = start.folder.to_string_lossy();
        let variables = [
            ("OPENCODE_CONFIG_CONTENT", config.as_str()),
            ("PWD", &folder),
            ("npm_config_offline", "true"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_LSP_DOWNLOAD", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
        ];
        Invocation::new(
            if start.resumes { "run --continue {}" } else { "run --title any {}" },
            start.prompt,
            &variables,
        )
    }

    fn role(&self, request: &Value) -> Role {
        if !has_tools(request) {
            let is_summary = text_in(&request["messages"][0]).contains("summarization");
            return if is_summary { Role::Summary } else { Role::Side };
        }
        // Only the main agent may start a subagent.
        let has_task = request["tools"].as_array().into_iter().flatten().any(|tool| tool["function"]["name"] == "task");
        if has_task { Role::Main } else { Role::Subagent }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read", json!({ "filePath": file })),
            Action::Create(file, text) => tool("write", json!({ "filePath": file, "content": text })),
            Action::Edit(file, old, new) => {
                tool("edit", json!({ "filePath": file, "oldString": old, "newString": new }))
            }
            Action::Shell(command) => tool("bash", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("general");
                tool("task", json!({ "subagent_type": kind, "description": "Delegate", "prompt": prompt }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }
}
