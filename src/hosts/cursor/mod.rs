//! Adds support for Cursor. It needs an account, so all of this follows its documentation and has not been measured.

mod about;
mod hooks;
mod loads;
mod setup;
mod tools;

use super::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: None,
    majors: &[],
};
