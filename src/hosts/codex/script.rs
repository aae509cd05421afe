//! Drives Codex against a stand-in model. Its default model calls tools from a JavaScript program.

use serde_json::{Value, json};

use super::about::ABOUT;
use super::loads::Config;
use crate::base::{Digest, Result, text};
use crate::hosts::shared::script::{
    Action, Dialect, Invocation, Role, Script, Stage, Start, ToolCall, Wire, patch, tool,
};

pub struct Codex;

impl Script for Codex {
    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            wire: Wire::Responses,
            full_window: 1_000_000,
            silent_moments: &[],
            variables: &[],
            own_file: "AGENTS.md",
            path_rule: None,
            user_file: ".codex/AGENTS.md",
            compaction_note: None,
        }
    }

    fn prepare(&self, stage: &Stage<'_>) -> Result<()> {
        let keys = ["project_doc_max_bytes", "project_doc_fallback_filenames"];
        let trust = stage.real.map_or(Some("trusted".to_owned()), |place| Config::read(place).trust);
        let base = match trust {
            Some(level) => json!({ "projects": { stage.root.display().to_string(): { "trust_level": level } } }),
            None => json!({}),
        };
        stage.carry_home(".codex/config.toml", base, |user| Some((ABOUT.home)(user)?.join("config.toml")), &keys)?;
        stage.carry_project(".codex/config.toml", &keys)
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation {
        let provider =
            format!(r#"{{name="s",base_url="{}/v1",env_key="STAND_IN_KEY",wire_api="responses"}}"#, start.url);
        let resume = if start.resumes { "resume --last" } else { "" };
        let model = format!(r#"-c model_provider="s" -c model_providers.s={provider}"#);
        let permissions = r#"-c approval_policy="never" -c sandbox_mode="danger-full-access""#;
        let line = format!("exec {resume} --skip-git-repo-check {model} {permissions} {{}}");
        Invocation::new(&line, start.prompt, &[("STAND_IN_KEY", "any")])
    }

    fn role(&self, request: &Value) -> Role {
        let metadata = request["client_metadata"]["x-codex-turn-metadata"].as_str().unwrap_or_default();
        let about: Value = serde_json::from_str(metadata).unwrap_or_default();
        match (about["request_kind"].as_str(), about["thread_source"].as_str()) {
            (Some("compaction"), _) => Role::Summary,
            (Some("turn") | None, Some("subagent")) => Role::Subagent,
            (Some("turn") | None, _) => Role::Main,
            _ => Role::Side,
        }
    }

    fn calls(&self, actions: &[Action]) -> Vec<ToolCall> {
        let program = |call: String| tool("exec", format!("text(await tools.{call})").into());
        let shell = |command: &str| program(format!("exec_command({})", json!({ "cmd": command })));
        let call = |action: &Action| match action {
            Action::Read(file) => shell(&format!("cat {}", text::shell_word(&file.to_string_lossy()))),
            Action::Shell(command) => shell(command),
            Action::Create(..) | Action::Edit(..) => program(format!("apply_patch({})", json!(patch(action)))),
            Action::Delegate { kind, prompt } => {
                let name = format!("task_{}", &Digest::of(prompt).to_string()[..8]);
                let turns = if kind.as_deref() == Some("fork") { "all" } else { "none" };
                tool("collaboration.spawn_agent", json!({ "task_name": name, "message": prompt, "fork_turns": turns }))
            }
            Action::Tool(name, input) => tool(name, input.clone()),
        };
        actions.iter().map(call).collect()
    }

    fn wait_for_subagent(&self) -> Option<ToolCall> {
        Some(tool("collaboration.wait_agent", json!({ "timeout_ms": 120_000 })))
    }
}
