//! Adds support for OpenCode 2. Its plugin API and tools differ from those of version 1, and it reads only files called
//! `AGENTS.md`.

mod about;
mod hooks;
mod instructions;
mod script;
mod setup;
mod tools;

use super::loads::Loads;
use crate::hosts::Host;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&super::setup::MANAGED),
    model: |place| Box::new(Loads::new(&about::FLAVOR, place)),
    script: Some(&script::OpenCode2),
    majors: &[],
};
