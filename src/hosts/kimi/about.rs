//! Lists the basic facts about Kimi Code.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "kimi",
    title: "Kimi Code",
    programs: &["kimi"],
    signs: None,
    measured: Some(("@moonshot-ai/kimi-code", "2.1.0")),
    home: |user| user.folder_or("KIMI_CODE_HOME", ".kimi-code"),
    capabilities: Capabilities {
        rereads_on_resume: false,
        only_denial_speaks: true,
        may_not_report_ends: true,
        ..Capabilities::USUAL
    },
    start_variable: None,
    skill_folders: &[".agents/skills", ".kimi-code/skills"],
    manual_flag: Some(Flag::Frontmatter),
    unlisted_skill_types: &["flow"],
    is_export_default: false,
};
