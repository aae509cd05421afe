//! Adds support for Grok. It runs Claude Code's entries by default, so it uses that host's name. Only its
//! administrator's file gets entries of its own.

mod about;
mod hooks;
mod loads;
pub(super) mod managed;
mod script;
mod tools;

use serde_json::Value;

use super::{Host, claude};

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: claude::HOST.installer,
    managed: Some(&managed::MANAGED),
    model: |place| Box::new(loads::Loads { place }),
    script: Some(&script::Grok),
    majors: &[],
};

/// Checks whether a payload is Grok's. Grok sends its own field names in addition to those of Claude Code.
pub fn recognises(payload: &Value) -> bool {
    ["hookEventName", "sessionId", "workspaceRoot"].iter().all(|key| payload[key].is_string())
}
