//! Reads the settings that Gemini CLI and its fork, Qwen Code, have in common.

use std::path::PathBuf;

use serde_json::Value;

use crate::base::{files, parse};
use crate::hosts::Place;

/// Returns the user's `settings.json`, followed by the one in the start folder's subfolder `folder`.
pub fn two_settings(home: Option<PathBuf>, folder: &str, place: Place<'_>) -> Vec<(PathBuf, Value)> {
    let folders = home.into_iter().chain([place.project.start_folder().join(folder)]);
    let files = folders.map(|folder| folder.join("settings.json"));
    files.map(|file| (file.clone(), parse::settings(&file))).collect()
}

/// Returns the names of the instruction files, from the last of these settings that gives any.
pub fn context_names(settings: &[(PathBuf, Value)]) -> Vec<String> {
    for (_, settings) in settings.iter().rev() {
        for key in [&settings["context"]["fileName"], &settings["contextFileName"]] {
            let names = parse::strings(key);
            if !names.is_empty() {
                return names;
            }
        }
    }
    Vec::new()
}

/// Returns whether `trustedFolders.json` trusts the start folder. The longest matching entry wins.
pub fn folder_trust(home: Option<PathBuf>, place: Place<'_>) -> Option<bool> {
    let entries = parse::settings(&home?.join("trustedFolders.json"));
    let start = place.project.start_folder();
    let covering = entries.as_object()?.iter().filter(|(path, level)| {
        let mut folder = files::resolve(path.as_ref());
        if *level == "TRUST_PARENT" {
            folder.pop();
        }
        start.starts_with(folder)
    });
    let (_, level) = covering.max_by_key(|(path, _)| path.len())?;
    Some(level != "DO_NOT_TRUST")
}
