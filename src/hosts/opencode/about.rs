//! Lists the basic facts about OpenCode.

use super::flavor::Flavor;
use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "opencode",
    title: "OpenCode",
    programs: &["opencode"],
    signs: None,
    measured: Some(("opencode-ai", "1.19.5")),
    home: |user| Some(user.folder_or("XDG_CONFIG_HOME", ".config")?.join("opencode")),
    capabilities: Capabilities { rereads_for_each_request: true, has_request_channel: true, ..Capabilities::USUAL },
    start_variable: None,
    skill_folders: &[".agents/skills", ".opencode/skills", ".claude/skills"],
    manual_flag: Some(Flag::Permission),
    unlisted_skill_types: &[],
    is_export_default: false,
};

pub static FLAVOR: Flavor = Flavor {
    about: &ABOUT,
    configs: &["opencode.json", "opencode.jsonc"],
    folders: &[".opencode"],
    instruction_files: &["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    reads_attachments: true,
    prefix: "OPENCODE",
    content_variable: "OPENCODE_CONFIG_CONTENT",
};
