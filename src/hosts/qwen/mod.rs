//! Adds support for Qwen Code.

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
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Qwen),
    majors: &[],
};
