//! Lists the basic facts about OpenCode 2.

use crate::delivery::Capabilities;
use crate::hosts::About;
use crate::hosts::opencode::about as version_1;
use crate::hosts::opencode::flavor::Flavor;

pub static ABOUT: About = About {
    measured: Some(("@opencode/cli", "2.2.5")),
    // The host tells the model about an edit once its file watcher has seen it. Each request shows whether that has
    // happened.
    capabilities: Capabilities { rereads_on_resume: false, has_request_channel: true, ..Capabilities::USUAL },
    ..version_1::ABOUT
};

pub static FLAVOR: Flavor =
    Flavor { about: &ABOUT, instruction_files: &["AGENTS.md"], reads_attachments: false, ..version_1::FLAVOR };
