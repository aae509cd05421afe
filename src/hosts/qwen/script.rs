//! Drives Qwen Code against a stand-in model.

use serde_json::{Value, json};

use super::about::ABOUT;
use crate::base::Result;
use crate::delivery::Moment;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, last_message, text_in, tool,
};

pub struct Qwen;

impl Script for Qwen {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::ChatCompletions,
            full_window: 190_000,
            silent_moments: &[Moment::Subagent, Moment::Compaction],
            variables: &[],
            own_file: "QWEN.md",
            path_rule: Some((".qwen/rules/path.md", "paths")),
            user_file: ".qwen/QWEN.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let keys = ["context.fileName", "contextFileName"];
        let base = json!({
            "security": { "auth": { "selectedType": "openai" } },
            "memory": { "enableManagedAutoMemory": false, "enableManagedAutoDream": false },
            "privacy": { "usageStatisticsEnabled": false },
            "model": { "skipLoopDetection": true },
        });
        stage.carry_home(".qwen/settings.json", base, |user| Some((ABOUT.home)(user)?.join("settings.json")), &keys)?;
        stage.carry_project(".qwen/settings.json", &keys)
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let url = format!("{}/v1", start.url);
        let variables = [
            ("OPENAI_BASE_URL", url.as_str()),
            ("OPENAI_API_KEY", "any"),
            ("OPENAI_MODEL", "any"),
            ("QWEN_CODE_NO_RELAUNCH", "1"),
        ];
        Invocation::new(
            &format!("--approval-mode yolo -p {{}} {}", if start.resumes { "--continue" } else { "" }),
            start.prompt,
            &variables,
        )
    }

    fn role(&self, request: &Value) -> Role {
        let first = text_in(&request["messages"][0]["content"]);
        let is_fork = || text_in(&request["messages"]).contains("<fork-boilerplate>");
        if [&first, &last_message(request)].iter().any(|text| text.contains("summarizes a conversation")) {
            Role::Summary
        } else if !has_tools(request) {
            Role::Side
        } else if first.contains("You are Qwen Code") && !is_fork() {
            Role::Main
        } else {
            Role::Subagent
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read_file", json!({ "file_path": file })),
            Action::Create(file, text) => tool("write_file", json!({ "file_path": file, "content": text })),
            Action::Edit(file, old, new) => {
                tool("edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
            }
            Action::Shell(command) => tool("run_shell_command", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("general-purpose");
                tool(
                    "agent",
                    json!({ "description": "Delegate", "prompt": prompt, "subagent_type": kind, "run_in_background": false }),
                )
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn summary_tokens(&self) -> u64 {
        self.dialect().full_window
    }

    fn summary(&self, text: &str) -> String {
        format!("<state_snapshot>{text}</state_snapshot>")
    }
}
