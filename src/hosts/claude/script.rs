//! Drives Claude Code against a stand-in model.

use serde_json::{Value, json};

use super::about::ABOUT;
use crate::base::{Result, User};
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, has_tools, text_in, tool,
};

pub struct Claude;

impl Script for Claude {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::Messages,
            full_window: 990_000,
            silent_moments: &[],
            variables: &["CLAUDE_CODE_DISABLE_CLAUDE_MDS"],
            own_file: "CLAUDE.md",
            path_rule: Some((".claude/rules/path.md", "paths")),
            user_file: ".claude/CLAUDE.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let keys = ["claudeMdExcludes", "pluginConfigs.cc-plugin-agents-md@builtin", "pluginConfigs.agents-md@builtin"];
        let real = |user: &User| Some((ABOUT.home)(user)?.join("settings.json"));
        stage.carry_home(".claude/settings.json", json!({}), real, &keys)?;
        stage.carry_project(".claude/settings.json", &["claudeMdExcludes"])?;
        stage.carry_project(".claude/settings.local.json", &["claudeMdExcludes"])
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let resume = if start.resumes { "--continue" } else { "" };
        let line = format!("-p {{}} {resume} --allowedTools Bash,Read,Write,Edit,Agent,mcp__inforce");
        let variables = [
            ("ANTHROPIC_BASE_URL", start.url),
            ("ANTHROPIC_API_KEY", "any"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ];
        Invocation::new(&line, start.prompt, &variables)
    }

    fn role(&self, request: &Value) -> Role {
        let messages = request["messages"].as_array().into_iter().flatten();
        let last_of_user = messages.rev().find(|message| message["role"] == "user");
        if last_of_user.is_some_and(|message| text_in(message).contains("CRITICAL: Respond with TEXT ONLY")) {
            Role::Summary
        } else if !has_tools(request) {
            Role::Side
        } else if text_in(&request["system"][0]).contains("cc_is_subagent=true") {
            Role::Subagent
        } else {
            Role::Main
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("Read", json!({ "file_path": file })),
            Action::Create(file, text) => tool("Write", json!({ "file_path": file, "content": text })),
            Action::Edit(file, old, new) => {
                tool("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
            }
            Action::Shell(command) => tool("Bash", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("general-purpose");
                tool(
                    "Agent",
                    json!({ "description": "Delegate", "prompt": prompt, "subagent_type": kind, "run_in_background": false }),
                )
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn summary(&self, text: &str) -> String {
        format!("<summary>{text}</summary>")
    }
}
