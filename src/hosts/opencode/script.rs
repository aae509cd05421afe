//! Drives OpenCode 1 and Kilo against a stand-in model.

use serde_json::{Value, json};

use super::flavor::Flavor;
use crate::base::Result;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tool, has_tools, text_in, tool,
};

pub static DIALECT: Dialect = Dialect {
    wire: Wire::ChatCompletions,
    full_window: 1_100_000,
    silent_moments: &[],
    variables: &[
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "OPENCODE_CONFIG_PROJECT_DISABLE",
    ],
    own_file: "AGENTS.md",
    path_rule: None,
    user_file: ".config/opencode/AGENTS.md",
    compaction_note: None,
};

pub struct Scripted(pub &'static Flavor, pub &'static Dialect);

impl Script for Scripted {
    fn dialect(&self) -> &'static Dialect {
        self.1
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let Self(flavor, _) = self;
        let keys = ["instructions", "permission.skill"];
        for name in flavor.configs {
            stage.carry_home(
                &format!(".config/{}/{name}", flavor.about.name),
                json!({}),
                |user| Some((flavor.about.home)(user)?.join(name)),
                &keys,
            )?;
            stage.carry_project(name, &keys)?;
            for folder in flavor.folders {
                stage.carry_project(&format!("{folder}/{name}"), &keys)?;
            }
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
        let variables = [(self.0.content_variable, config.as_str()), ("PWD", &folder), ("npm_config_offline", "true")];
        let line = if start.resumes { "run --auto --continue {}" } else { "run --auto --title any {}" };
        let mut invocation = Invocation::new(line, start.prompt, &variables);
        for name in ["DISABLE_AUTOUPDATE", "DISABLE_MODELS_FETCH", "DISABLE_LSP_DOWNLOAD", "DISABLE_DEFAULT_PLUGINS"] {
            invocation.variables.push((self.0.variable(name), "1".to_owned()));
        }
        invocation
    }

    fn role(&self, request: &Value) -> Role {
        if !has_tools(request) {
            let is_summary = text_in(&request["messages"][0]).contains("summarization");
            return if is_summary { Role::Summary } else { Role::Side };
        }
        // Only the main agent may start a subagent.
        if has_tool(request, "task") { Role::Main } else { Role::Subagent }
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
