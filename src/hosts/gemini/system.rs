//! Reads the administrator's settings for Gemini CLI 0.72.

use std::path::PathBuf;

use super::about::ABOUT;
use crate::hosts::Place;
use crate::hosts::shared::install::managed::{Folder, access};
use crate::hosts::shared::install::obstacle::{self, Settings, SystemFiles};

pub const FOLDER: Folder = Folder {
    linux: "/etc/gemini-cli",
    macos: "/Library/Application Support/GeminiCli",
    windows: Some("C:/ProgramData/gemini-cli"),
};

pub fn folder() -> PathBuf {
    FOLDER.here().unwrap_or_default()
}

/// Returns all settings that apply, given those of the user and the project.
pub fn around(own: Settings, place: Place<'_>) -> Settings {
    let system = SystemFiles::find(place.user, "GEMINI_CLI", &folder());
    let files = [system.defaults.clone(), system.settings.clone()];
    let mut settings = system.around(own);
    // The host skips a system file that anyone but root could have written.
    settings.retain(|(file, _)| !files.contains(file) || access::is_only_roots(file));
    settings
}

/// Checks whether the host requires folders to be trusted. A project's own settings cannot change that.
pub fn asks_trust(place: Place<'_>) -> bool {
    let users = obstacle::read_settings((ABOUT.home)(place.user).map(|home| home.join("settings.json")));
    obstacle::last_flag(&around(users, place), "security.folderTrust.enabled").is_none_or(|(_, is_on)| is_on)
}
