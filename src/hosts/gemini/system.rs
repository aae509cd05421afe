//! Reads the administrator's settings for Gemini CLI 0.72.

use std::path::{Path, PathBuf};

use super::about::ABOUT;
use crate::hosts::Place;
use crate::hosts::shared::install::obstacle::{self, Settings, SystemFiles};

pub fn folder() -> PathBuf {
    obstacle::system_folder("/etc/gemini-cli", "/Library/Application Support/GeminiCli", r"C:\ProgramData\gemini-cli")
}

/// Returns all settings that apply, given those of the user and the project.
pub fn around(own: Settings, place: Place<'_>) -> Settings {
    let system = SystemFiles::find(place.user, "GEMINI_CLI", &folder());
    let files = [system.defaults.clone(), system.settings.clone()];
    let mut settings = system.around(own);
    settings.retain(|(file, _)| !files.contains(file) || is_administrators(file));
    settings
}

/// Checks whether the host requires folders to be trusted. A project's own settings cannot change that.
pub fn asks_trust(place: Place<'_>) -> bool {
    let users = obstacle::read_settings((ABOUT.home)(place.user).map(|home| home.join("settings.json")));
    obstacle::last_flag(&around(users, place), "security.folderTrust.enabled").is_none_or(|(_, is_on)| is_on)
}

/// The host skips a system file that anyone but root could have written.
#[cfg(unix)]
fn is_administrators(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|about| about.uid() == 0 && about.mode() & 0o022 == 0)
}

#[cfg(not(unix))]
fn is_administrators(_file: &Path) -> bool {
    true
}
