//! Adds support for Pi. It has no command hooks, so a small extension forwards its events.

mod about;
mod hooks;
mod loads;
mod script;
mod setup;
mod tools;
mod trust;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: None,
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Pi),
    majors: &[],
};
