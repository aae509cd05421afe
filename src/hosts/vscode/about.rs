//! Lists the basic facts about VS Code.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    // VS Code's agent is Copilot, so a rule or a guard with `hosts: [copilot]` applies here too.
    name: "copilot",
    title: "VS Code",
    programs: &[],
    signs: None,
    measured: None,
    home: |_| None,
    capabilities: Capabilities::USUAL,
    start_variable: None,
    skill_folders: &[".agents/skills", ".github/skills", ".claude/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: false,
};
