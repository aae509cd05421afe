//! Adds support for OpenCode. It has no command hooks, so a small plugin forwards its events.
//!
//! The files here describe version 1, which Kilo shares, and `v2/` has what version 2 changed. Both versions are called
//! `opencode` and load the same plugin file, so users see them as one host.

mod about;
pub(super) mod flavor;
pub(super) mod hooks;
pub(super) mod loads;
pub(super) mod script;
pub(super) mod setup;
pub(super) mod source;
mod tools;
mod v2;

use super::Host;

pub static HOST: Host = Host { majors: &[&VERSION_1, &v2::HOST], ..VERSION_1 };

static VERSION_1: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(&about::FLAVOR, place)),
    script: Some(&script::Scripted(&about::FLAVOR, &script::DIALECT)),
    majors: &[],
};
