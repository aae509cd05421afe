//! Lists the basic facts about Gemini CLI.

use crate::delivery::{Capabilities, OncePer};
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "gemini",
    title: "Gemini CLI",
    programs: &["gemini"],
    signs: None,
    measured: Some(("@google/gemini-cli", "0.72.0")),
    home: |user| Some(user.folder("GEMINI_CLI_HOME").or(user.home())?.join(".gemini")),
    capabilities: Capabilities { has_request_channel: true, loads_on_touch: OncePer::Session, ..Capabilities::USUAL },
    start_variable: None,
    skill_folders: &[".agents/skills", ".gemini/skills"],
    manual_flag: Some(Flag::Disabled),
    unlisted_skill_types: &[],
    is_export_default: false,
};
