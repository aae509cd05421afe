//! Codex runs a hook only if the user's `config.toml` holds its hash, under its position in its file.

use std::path::Path;

use serde_json::{Value, json};

use super::ABOUT;
use crate::base::{Result, digest};
use crate::hosts::edit::Toml;
use crate::hosts::setup::program_of;

/// One handler of a hooks file.
#[derive(Debug, PartialEq, Eq)]
pub struct Handler {
    pub key: String,
    pub hash: String,
    pub is_ours: bool,
}

/// The handlers of a `hooks` object that is in `file`.
pub fn handlers(file: &Path, hooks: &Value) -> Vec<Handler> {
    let mut found = Vec::new();
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        let event: String = event
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()))
            .skip(1)
            .collect();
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

/// As Codex 0.177 works it out, for the keys that we write.
fn hash(event: &str, group: &Value, handler: &Value) -> String {
    let mut identity =
        json!({ "event_name": event, "hooks": [crate::hosts::setup::merged(json!({ "async": false }), handler)] });
    if !group["matcher"].is_null() {
        identity["matcher"] = group["matcher"].clone();
    }
    identity.sort_all_objects();
    digest::sha256(identity.to_string())
}

/// A key without the position: the file and the event.
fn list_of(key: &str) -> Option<&str> {
    key.rsplitn(3, ':').nth(2)
}

/// Trusts our handlers and no others. One of the user's that moved up keeps the trust that it had.
pub fn update(config: &mut Toml, before: &[Handler], after: &[Handler]) -> Result<()> {
    fn path(handler: &Handler) -> [&str; 3] {
        ["hooks", "state", &handler.key]
    }
    let is_trusted = |config: &Toml, handler: &Handler| {
        config.get(&path(handler)).and_then(|state| state.get("trusted_hash")?.as_str()) == Some(&handler.hash)
    };
    for old in before.iter().rev().filter(|old| old.is_ours && !after.contains(old)) {
        config.remove(&path(old), None)?;
    }
    // Someone may have put a hook before ours, which leaves our hash under its old position.
    for key in config.keys(&["hooks", "state"]).into_iter().rev() {
        let is_left = |old: &Handler| {
            let stale = Handler { key: key.clone(), hash: old.hash.clone(), is_ours: true };
            old.is_ours && list_of(&old.key) == list_of(&key) && is_trusted(config, &stale) && !after.contains(&stale)
        };
        if before.iter().any(is_left) {
            config.remove(&["hooks", "state", &key], None)?;
        }
    }
    let theirs =
        |handlers: &'_ [Handler]| -> Vec<usize> { (0..handlers.len()).filter(|at| !handlers[*at].is_ours).collect() };
    for (old, new) in theirs(before).into_iter().zip(theirs(after)).map(|(old, new)| (&before[old], &after[new])) {
        if config.get(&path(new)).is_none() {
            config.rename(&path(old), &new.key)?;
        }
    }
    for new in after.iter().filter(|new| new.is_ours) {
        if !is_trusted(config, new) {
            config.remove(&path(new), None)?;
            config.push(&path(new), false, &json!({ "trusted_hash": new.hash }))?;
        }
    }
    Ok(())
}
