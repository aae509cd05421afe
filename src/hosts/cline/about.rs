//! Lists the basic facts about Cline CLI.

use crate::delivery::Capabilities;
use crate::hosts::About;

pub static ABOUT: About = About {
    name: "cline",
    title: "Cline CLI",
    programs: &["cline"],
    signs: None,
    measured: Some(("cline", "3.0.76")),
    home: |user| user.folder_or("CLINE_DIR", ".cline"),
    // Each request includes the system prompt, so we can see there whether the host has read a file again.
    capabilities: Capabilities { rereads_on_resume: false, has_request_channel: true, ..Capabilities::USUAL },
    start_variable: None,
    // Cline also lists manual skills. If its folders were named here, `skills sync` would link no manual skill into the
    // shared folder.
    skill_folders: &[],
    manual_flag: None,
    unlisted_skill_types: &[],
    is_export_default: false,
};
