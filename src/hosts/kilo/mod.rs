//! Adds support for Kilo. It is a fork of OpenCode 1 with other names, and takes the same plugin.

mod about;
mod loads;
mod script;
mod setup;

use super::{Host, opencode};

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &opencode::hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::SCRIPT),
    majors: &[],
};
