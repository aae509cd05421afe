//! The plain facts about Claude Code.

use crate::delivery::Habits;
use crate::hosts::About;
use crate::hosts::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "claude",
    title: "Claude Code",
    programs: &["claude"],
    signs: None,
    measured: Some(("@anthropic-ai/claude-code", "2.1.358")),
    home: |user| user.folder_or("CLAUDE_CONFIG_DIR", ".claude"),
    habits: Habits { rereads_after_compaction: true, ..Habits::USUAL },
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    skill_folders: &[".claude/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: true,
};
