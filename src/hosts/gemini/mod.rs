//! Adds support for Gemini CLI.

mod about;
mod hooks;
mod loads;
mod paths;
mod script;
mod setup;
mod system;
mod tools;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Gemini),
    majors: &[],
};
