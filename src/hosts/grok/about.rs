//! Lists the basic facts about Grok.

use crate::delivery::Capabilities;
use crate::hosts::About;

pub static ABOUT: About = About {
    name: "claude",
    title: "Grok",
    programs: &["grok"],
    signs: None,
    measured: Some(("@xai-official/grok", "1.0.41")),
    home: |user| user.folder_or("GROK_HOME", ".grok"),
    capabilities: Capabilities::USUAL,
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    skill_folders: &[".agents/skills", ".claude/skills"],
    manual_flag: None,
    unlisted_skill_types: &[],
    is_export_default: false,
};
