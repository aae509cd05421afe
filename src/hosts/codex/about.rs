//! Lists the basic facts about Codex.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "codex",
    title: "Codex",
    programs: &["codex"],
    signs: None,
    measured: Some(("@openai/codex", "0.177.3")),
    home: |user| user.folder_or("CODEX_HOME", ".codex"),
    capabilities: Capabilities {
        keeps_shells_open: true,
        rereads_for_subagent: true,
        may_swallow_denials: true,
        ..Capabilities::USUAL
    },
    start_variable: None,
    skill_folders: &[".agents/skills", ".codex/skills"],
    manual_flag: Some(Flag::Policy),
    unlisted_skill_types: &[],
    is_export_default: true,
};
