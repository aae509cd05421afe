//! Adds support for Cline CLI. Its hook files cannot refuse a call without ending the run, so a plugin forwards its
//! events.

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
    script: Some(&script::Cline),
    majors: &[],
};
