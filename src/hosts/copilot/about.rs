//! Lists the basic facts about Copilot CLI.

use crate::delivery::{Capabilities, Kept, OncePer};
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "copilot",
    title: "Copilot CLI",
    programs: &["copilot"],
    signs: None,
    measured: Some(("@github/copilot", "1.0.102")),
    home: |user| user.folder_or("COPILOT_HOME", ".copilot"),
    capabilities: Capabilities { resume_keeps: Kept::Nothing, loads_on_touch: OncePer::Agent, ..Capabilities::USUAL },
    start_variable: None,
    skill_folders: &[".agents/skills", ".github/skills", ".claude/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: true,
};
