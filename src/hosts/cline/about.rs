//! The plain facts about Cline CLI.

use crate::delivery::Capabilities;
use crate::hosts::About;

pub static ABOUT: About = About {
    name: "cline",
    title: "Cline CLI",
    programs: &["cline"],
    signs: None,
    measured: Some(("cline", "3.0.76")),
    home: |user| user.folder_or("CLINE_DIR", ".cline"),
    // Each request shows its system prompt, so a file that was read again is credited from that.
    capabilities: Capabilities { rereads_on_resume: false, has_request_channel: true, ..Capabilities::USUAL },
    start_variable: None,
    // It lists manual skills too. With its folders named here, `skills sync` would link none into the shared one.
    skill_folders: &[],
    manual_flag: None,
    unlisted_skill_types: &[],
    is_export_default: false,
};
