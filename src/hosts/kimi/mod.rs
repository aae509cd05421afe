//! Adds support for Kimi Code. A hook can send text to its model only at a prompt, or by denying a tool call.

mod about;
mod hooks;
mod loads;
mod script;
mod setup;
mod tools;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: None,
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Kimi),
    majors: &[],
};
