//! Adds support for Grok. It runs Claude Code's entries by default, so nothing is installed for it, and it uses that
//! host's name.

mod about;
mod hooks;
mod loads;
mod script;
mod tools;

use serde_json::Value;

use super::{Host, claude};

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: claude::HOST.installer,
    model: |place| Box::new(loads::Loads { place }),
    script: Some(&script::Grok),
    majors: &[],
};

/// Checks whether a payload is Grok's. Grok sends its own field names in addition to those of Claude Code.
pub fn recognises(payload: &Value) -> bool {
    ["hookEventName", "sessionId", "workspaceRoot"].iter().all(|key| payload[key].is_string())
}
