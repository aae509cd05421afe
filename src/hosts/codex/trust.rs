//! Records Codex's trust of our hooks. Codex runs a hook only if the user's `config.toml` holds its hash, keyed by the
//! hook's position in its file.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::about::ABOUT;
use crate::base::{Result, digest};
use crate::hosts::shared::install::edit::Toml;
use crate::hosts::shared::install::entries::program_of;
use crate::hosts::shared::install::setup::merged;

/// Describes one handler of a hooks file.
#[derive(Debug, PartialEq, Eq)]
pub struct Handler {
    pub key: String,
    pub hash: String,
    pub is_ours: bool,
}

/// Returns the handlers of a `hooks` object that is in `file`.
pub fn handlers(file: &Path, hooks: &Value) -> Vec<Handler> {
    // On Windows, Codex writes the file's path with backslashes only.
    let file: PathBuf = file.components().collect();
    let mut found = Vec::new();
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        let event = snake_case(event);
        for (group_at, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (at, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                let key = format!("{}:{event}:{group_at}:{at}", file.display());
                found.push(Handler {
                    key,
                    hash: hash(&event, group, handler),
                    is_ours: program_of(handler, ABOUT.name).is_some(),
                });
            }
        }
    }
    found
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    name
}

/// Computes a handler's hash as Codex 0.177 does, for the keys that we write.
fn hash(event: &str, group: &Value, handler: &Value) -> String {
    let mut identity = json!({ "event_name": event, "hooks": [merged(json!({ "async": false }), handler)] });
    if !group["matcher"].is_null() {
        identity["matcher"] = group["matcher"].clone();
    }
    identity.sort_all_objects();
    digest::sha256(identity.to_string())
}

/// Strips the position from a key, which leaves the file and the event.
fn list_of(key: &str) -> Option<&str> {
    key.rsplitn(3, ':').nth(2)
}

/// Returns the path at which the config stores a handler's state.
fn state(key: &str) -> [&str; 3] {
    ["hooks", "state", key]
}

fn trusted_hash<'a>(config: &'a Toml, key: &str) -> Option<&'a str> {
    config.get(&state(key))?.get("trusted_hash")?.as_str()
}

/// Trusts our handlers and no others. A handler of the user's that moved up in its list keeps the trust that it had.
pub fn update(config: &mut Toml, before: &[Handler], after: &[Handler]) -> Result<()> {
    for old in before.iter().rev().filter(|old| old.is_ours && !after.contains(old)) {
        config.remove(&state(&old.key), None)?;
    }
    // Someone may have put a hook before ours, which leaves our hash under its old position.
    for key in config.keys(&["hooks", "state"]).into_iter().rev() {
        let Some(hash) = trusted_hash(config, &key) else { continue };
        let was_ours = before.iter().any(|old| old.is_ours && old.hash == hash && list_of(&old.key) == list_of(&key));
        let is_in_use = after.iter().any(|new| new.is_ours && new.hash == hash && new.key == key);
        if was_ours && !is_in_use {
            config.remove(&state(&key), None)?;
        }
    }
    let is_theirs = |handler: &&Handler| !handler.is_ours;
    for (old, new) in before.iter().filter(is_theirs).zip(after.iter().filter(is_theirs)) {
        if config.get(&state(&new.key)).is_none() {
            config.rename(&state(&old.key), &new.key)?;
        }
    }
    for new in after.iter().filter(|new| new.is_ours) {
        if trusted_hash(config, &new.key) != Some(&new.hash) {
            config.remove(&state(&new.key), None)?;
            config.push(&state(&new.key), false, &json!({ "trusted_hash": new.hash }))?;
        }
    }
    Ok(())
}
