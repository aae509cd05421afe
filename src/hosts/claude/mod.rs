//! Adds support for Claude Code.

mod about;
mod hooks;
mod loads;
mod printing;
mod script;
pub(super) mod settings;
mod setup;
mod tools;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Claude),
    majors: &[],
};
