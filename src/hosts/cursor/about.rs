//! Lists the basic facts about Cursor.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "cursor",
    title: "Cursor",
    programs: &["cursor-agent", "agent"],
    // Any program may be called `agent`.
    signs: Some(&["cursor-agent", "cursor"]),
    measured: None,
    home: |user| Some(user.home()?.join(".cursor")),
    capabilities: Capabilities::USUAL,
    start_variable: Some("CURSOR_PROJECT_DIR"),
    skill_folders: &[".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: true,
};
