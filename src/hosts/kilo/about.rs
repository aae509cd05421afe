//! Lists the basic facts about Kilo.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::opencode::flavor::Flavor;
use crate::hosts::shared::skill_flags::Flag;

pub static ABOUT: About = About {
    name: "kilo",
    title: "Kilo",
    programs: &["kilo", "kilocode"],
    signs: None,
    measured: Some(("@kilocode/cli", "7.7.7")),
    home: |user| Some(user.folder_or("XDG_CONFIG_HOME", ".config")?.join("kilo")),
    capabilities: Capabilities { rereads_for_each_request: true, has_request_channel: true, ..Capabilities::USUAL },
    start_variable: None,
    skill_folders: &[".agents/skills", ".claude/skills", ".kilo/skills", ".kilocode/skills"],
    // Kilo reads a project's `opencode.json` too.
    manual_flag: Some(Flag::Permission),
    unlisted_skill_types: &[],
    is_export_default: false,
};

pub static FLAVOR: Flavor = Flavor {
    about: &ABOUT,
    configs: &["kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc"],
    folders: &[".kilo", ".kilocode"],
    instruction_files: &["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
    reads_attachments: true,
    prefix: "KILO",
    content_variable: "KILO_CONFIG_CONTENT",
};
