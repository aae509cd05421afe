//! Lists the basic facts about Pi.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "pi",
    title: "Pi",
    programs: &["pi"],
    signs: None,
    measured: Some(("@earendil-works/pi-coding-agent", "1.11.0")),
    home: |user| user.folder_or("PI_CODING_AGENT_DIR", ".pi/agent"),
    capabilities: Capabilities { has_request_channel: true, ..Capabilities::USUAL },
    start_variable: None,
    skill_folders: &[".agents/skills", ".pi/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: false,
};
