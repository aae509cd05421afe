//! The settings that Gemini CLI and its fork, Qwen Code, read in the same way.

use std::path::PathBuf;

use serde_json::Value;

use crate::base::{files, parse};
use crate::hosts::Place;

/// The user's `settings.json`, and then that in `folder` of the start folder.
pub fn two_settings(home: Option<PathBuf>, folder: &str, place: Place<'_>) -> Vec<(PathBuf, Value)> {
    let folders = home.into_iter().chain([place.project.start_folder().join(folder)]);
    let files = folders.map(|folder| folder.join("settings.json"));
    files.map(|file| (file.clone(), parse::settings(&file))).collect()
}

/// The names of the instruction files, from the last of these settings to give any.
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

/// What a `trustedFolders.json` says of the start folder. The longest entry counts.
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
