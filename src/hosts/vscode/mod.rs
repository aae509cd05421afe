//! Adds support for VS Code's own agent. It runs the entries of Copilot CLI and of Claude Code, so nothing is installed
//! for it.
//!
//! It needs an account, so all of this follows its documentation and source, and has not been measured.

mod about;
mod hooks;
mod loads;
pub(super) mod policy;
mod tools;

use serde_json::Value;

use super::shared::hooks::payload::text_of;
use super::{Host, claude, copilot};

pub static HOST: Host = Host {
    about: &about::ABOUT,
    protocol: &hooks::PROTOCOL,
    installer: copilot::HOST.installer,
    managed: None,
    model: |place| Box::new(loads::Loads { place }),
    script: None,
    majors: &[],
};

/// Checks whether a payload that came to an entry of `named` was sent by VS Code.
pub fn recognises(named: &Host, payload: &Value) -> bool {
    let is_copilots_entry = named.name() == copilot::HOST.name();
    let is_borrowed = is_copilots_entry || named.name() == claude::HOST.name();
    if !is_borrowed || !payload["timestamp"].is_string() {
        return false;
    }
    // When Copilot CLI calls its own entries, it sends no event name, and its timestamp is a number.
    let names_event = payload["hook_event_name"].is_string() || payload["hookEventName"].is_string();
    let transcript = text_of(&payload["transcript_path"]).to_lowercase();
    (is_copilots_entry && names_event)
        || transcript.contains("github.copilot-chat")
        || text_of(&payload["tool_use_id"]).contains("__vscode")
        || tools::is_own(text_of(&payload["tool_name"]))
}
