//! Lists the basic facts about Qwen Code.

use crate::delivery::{Capabilities, Kept, OncePer};
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "qwen",
    title: "Qwen Code",
    programs: &["qwen"],
    signs: None,
    measured: Some(("@qwen-code/qwen-code", "0.24.4")),
    home: |user| user.folder_or("QWEN_HOME", ".qwen"),
    capabilities: Capabilities {
        resume_keeps: Kept::AllButTheStart,
        escapes_results: true,
        loads_on_touch: OncePer::Session,
        ..Capabilities::USUAL
    },
    start_variable: Some("QWEN_PROJECT_DIR"),
    skill_folders: &[".agents/skills", ".qwen/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &[],
    is_export_default: false,
};
