//! Reads `SKILL.md`. A skill is on-demand, unless any host's flag says that only a person may call it.

pub use super::plain::SKILL_FOLDERS as FOLDERS;
use super::{Format, Layout};
use crate::rules::Mode;

/// Codex looks for the manual-only flag in this file, relative to the skill's folder.
pub const CODEX_POLICY: &str = "agents/openai.yaml";

pub static SKILL: Format = Format {
    layout: Layout::Skills(&FOLDERS),
    keys: &["name", "description", "disable-model-invocation", "whenToUse", "when_to_use", "type"],
    read: Some(|rule, _| {
        let is_manual =
            rule.front.flag("disable-model-invocation")? == Some(true) || rule.front.text("type") == Some("flow");
        rule.mode = if is_manual { Mode::Manual } else { Mode::OnDemand };
        let parts: Vec<String> = rule.description.take().into_iter().chain(rule.front.prose("whenToUse")).collect();
        if !parts.is_empty() {
            rule.description = Some(parts.join(" "));
        }
        Ok(())
    }),
    ..Format::PLAIN
};

/// Checks whether the text of a [`CODEX_POLICY`] file makes its skill manual.
pub fn policy_is_manual(yaml: &str) -> bool {
    yaml.lines()
        .filter_map(|line| line.split('#').next()?.split_once("allow_implicit_invocation:"))
        .any(|(_, value)| value.trim_start().to_lowercase().starts_with("false"))
}
