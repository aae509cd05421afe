//! Adds support for Codex.

mod about;
mod hooks;
mod loads;
mod obstacles;
mod script;
mod setup;
mod tools;
mod trust;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Codex),
    majors: &[],
};
