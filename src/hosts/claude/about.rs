//! Lists the basic facts about Claude Code.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "claude",
    title: "Claude Code",
    programs: &["claude"],
    signs: None,
    measured: Some(("@anthropic-ai/claude-code", "2.1.358")),
    home: |user| user.folder_or("CLAUDE_CONFIG_DIR", ".claude"),
    capabilities: Capabilities {
        rereads_after_compaction: true,
        is_shell_read: super::printing::only_prints,
        ..Capabilities::USUAL
    },
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    skill_folders: &[".claude/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: true,
};
