//! Grok. It runs Claude Code's entries unasked, so nothing is installed for it, and it goes by that host's name.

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

/// Whether a payload is Grok's. It sends its own names for the fields beside those of Claude Code.
pub fn recognises(payload: &Value) -> bool {
    ["hookEventName", "sessionId", "workspaceRoot"].iter().all(|key| payload[key].is_string())
}
