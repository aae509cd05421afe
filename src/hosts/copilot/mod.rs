//! Adds support for GitHub Copilot CLI. It reads most other hosts' files, and also runs a project's Claude Code hooks.

mod about;
mod hooks;
mod loads;
mod review;
mod script;
mod setup;
mod tools;

use super::Host;
use super::recipients::Recipient;

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: &setup::INSTALLER,
    managed: Some(&setup::MANAGED),
    model: |place| Box::new(loads::Loads::new(place)),
    script: Some(&script::Copilot),
    majors: &[],
};

pub const REVIEW_BOT: Recipient = Recipient {
    name: "copilot-review",
    title: "Copilot code review",
    host: &HOST,
    model: |place| Box::new(review::Loads { place }),
    is_default: false,
};
