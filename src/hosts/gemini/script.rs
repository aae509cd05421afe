//! Drives Gemini CLI against a stand-in model.

use serde_json::{Value, json};

use super::about::ABOUT;
use crate::base::Result;
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, text_in, tool,
};

pub struct Gemini;

impl Script for Gemini {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::Gemini,
            full_window: 700_000,
            silent_moments: &[],
            variables: &[],
            own_file: "GEMINI.md",
            path_rule: None,
            user_file: ".gemini/GEMINI.md",
            compaction_note: Some(
                "in a session that was never resumed, with `model.skipNextSpeakerCheck` off so that a second turn starts",
            ),
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let keys = ["context.fileName", "contextFileName"];
        let base = json!({
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "model": { "skipNextSpeakerCheck": false, "disableLoopDetection": true },
            "privacy": { "usageStatisticsEnabled": false },
        });
        stage.carry_home(
            ".gemini/settings.json",
            base,
            |user| Some((ABOUT.home)(user)?.join("settings.json")),
            &keys,
        )?;
        stage.write(
            &stage.home.join(".gemini/trustedFolders.json"),
            &json!({ stage.root.display().to_string(): "TRUST_FOLDER" }),
        )?;
        stage.carry_project(".gemini/settings.json", &keys)
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let line = format!(
            "--model gemini-2.5-pro --approval-mode yolo -p {{}} {}",
            if start.resumes { "--resume latest" } else { "" }
        );
        Invocation::new(
            &line,
            start.prompt,
            &[("GOOGLE_GEMINI_BASE_URL", start.url), ("GEMINI_API_KEY", "any"), ("GEMINI_CLI_NO_RELAUNCH", "1")],
        )
    }

    fn role(&self, request: &Value) -> Role {
        let declared = request["tools"][0]["functionDeclarations"].as_array();
        match declared.filter(|declared| !declared.is_empty()) {
            Some(declared) if declared.iter().any(|tool| tool["name"] == "complete_task") => Role::Subagent,
            Some(_) => Role::Main,
            None if text_in(&request["systemInstruction"]).contains("<state_snapshot>") => Role::Summary,
            None => Role::Side,
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let call = |action: &Action| match action {
            Action::Read(file) => tool("read_file", json!({ "file_path": file })),
            Action::Create(file, text) => tool("write_file", json!({ "file_path": file, "content": text })),
            Action::Edit(file, old, new) => tool(
                "replace",
                json!({ "file_path": file, "instruction": "Edit", "old_string": old, "new_string": new }),
            ),
            Action::Shell(command) => tool("run_shell_command", json!({ "command": command })),
            Action::Delegate { kind, prompt } => {
                tool("invoke_agent", json!({ "agent_name": kind.as_deref().unwrap_or("generalist"), "prompt": prompt }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn end_of_subagent(&self) -> Option<ToolCall> {
        Some(tool("complete_task", json!({ "result": { "response": "Done." } })))
    }

    fn summary(&self, text: &str) -> String {
        format!("<state_snapshot>{text}</state_snapshot>")
    }

    fn compacts_between_turns(&self) -> bool {
        true
    }

    fn side_answer(&self, goes_on: bool) -> &'static str {
        if goes_on {
            r#"{"reasoning":"More to do.","next_speaker":"model"}"#
        } else {
            r#"{"reasoning":"Done.","next_speaker":"user"}"#
        }
    }
}
