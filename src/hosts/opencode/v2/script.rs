//! Drives OpenCode 2 against a stand-in model. It takes the same config and variables as version 1.

use std::time::Duration;

use serde_json::{Value, json};

use super::about::FLAVOR;
use crate::base::Result;
use crate::hosts::opencode::script::{DIALECT, Scripted};
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, has_tool, has_tools, last_message, tool,
};

static VERSION_1: Scripted = Scripted(&FLAVOR, &DIALECT);

pub struct OpenCode2;

impl Script for OpenCode2 {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        VERSION_1.prepare(stage)
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let mut invocation = VERSION_1.invocation(start);
        invocation.arguments.insert(0, "--standalone".to_owned());
        invocation
    }

    /// Classifies a request. A summary is recognised by its text, because that request offers the usual tools too.
    fn role(&self, request: &Value) -> Role {
        if last_message(request).contains("Return only the structured summary") {
            Role::Summary
        } else if !has_tools(request) {
            Role::Side
        } else if has_tool(request, "subagent") {
            Role::Main
        } else {
            Role::Subagent
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read", json!({ "path": file })),
            Action::Create(file, text) => tool("write", json!({ "path": file, "content": text })),
            Action::Edit(file, old, new) => tool("edit", json!({ "path": file, "oldString": old, "newString": new })),
            Action::Shell(command) => tool("shell", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                let kind = kind.as_deref().unwrap_or("general");
                tool("subagent", json!({ "agent": kind, "description": "Delegate", "prompt": prompt }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn time_to_notice_edit(&self) -> Duration {
        Duration::from_millis(1500)
    }

    /// The host refuses a summary that has none of its template's headings.
    fn summary(&self, text: &str) -> String {
        format!("## Objective\n{text}")
    }
}
