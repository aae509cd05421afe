//! Reads Claude Code's settings files, and finds the settings that prevent hooks from running.

use std::path::PathBuf;

use super::about::ABOUT;
use crate::base::{Error, Result};
use crate::hosts::Place;
use crate::hosts::shared::hooks::payload::text_of;
use crate::hosts::shared::install::managed::Folder;
use crate::hosts::shared::install::obstacle::{self, Obstacle, Settings};

/// The options `--bare` and `--safe-mode` set these variables, which stop all hooks.
const STOPPING_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// Returns the settings files that apply here, the user's first. The root's shared `settings.json` does not apply when
/// the host starts in a subfolder.
pub fn settings(place: Place<'_>) -> Settings {
    let root = place.project.root.join(".claude");
    let start = place.project.start_folder().join(".claude");
    obstacle::read_settings([
        (ABOUT.home)(place.user).unwrap_or_default().join("settings.json"),
        start.join("settings.json"),
        root.join("settings.local.json"),
        start.join("settings.local.json"),
    ])
}

pub const MANAGED_FOLDER: Folder = Folder {
    linux: "/etc/claude-code",
    macos: "/Library/Application Support/ClaudeCode",
    windows: Some("C:/Program Files/ClaudeCode"),
};

fn managed_folder() -> PathBuf {
    MANAGED_FOLDER.here().unwrap_or_default()
}

/// Returns the administrator's settings, which override all others.
fn managed() -> Settings {
    let folder = managed_folder();
    let drop_ins = obstacle::drop_ins(&folder.join("managed-settings.d"));
    obstacle::read_settings([folder.join("managed-settings.json")].into_iter().chain(drop_ins))
}

/// Checks whether the administrator has installed our hooks. No user setting can stop those.
pub fn has_managed_hooks() -> bool {
    obstacle::hold_our_hooks(&managed(), ABOUT.name)
}

const NO_SIDELOADING: &str = "disableSideloadFlags";

/// Checks whether the administrator forbids `--plugin-dir`.
pub fn forbids_sideloading() -> bool {
    obstacle::last_flag(&managed(), NO_SIDELOADING).is_some_and(|(_, is_set)| is_set)
}

/// Fails if a run needs `--plugin-dir` and may not use it. The host would exit with an error that does not say that
/// inforce passed the option. A run needs no plugin if the administrator has installed our hooks.
pub fn check_sideloading() -> Result<()> {
    let managed = managed();
    let Some((file, true)) = obstacle::last_flag(&managed, NO_SIDELOADING) else { return Ok(()) };
    if obstacle::hold_our_hooks(&managed, ABOUT.name) {
        return Ok(());
    }
    let error = Error::new("`disableSideloadFlags` forbids the plugin through which `inforce run` gives its hooks");
    Err(error.in_file(file).help("run `inforce install claude`, and start Claude Code directly"))
}

pub fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let managed = managed();
    let obstacles = if obstacle::hold_our_hooks(&managed, ABOUT.name) {
        Vec::from_iter(Obstacle::of_setting(&managed, "disableAllHooks", true))
    } else {
        obstacles_of_own_hooks(place, &managed)
    };
    obstacles.into_iter().map(|obstacle| obstacle.for_administrator_in(&managed_folder())).collect()
}

fn obstacles_of_own_hooks(place: Place<'_>, managed: &Settings) -> Vec<Obstacle> {
    let all = [settings(place), managed.clone()].concat();
    let mut obstacles = Obstacle::of_variables(place.user, &STOPPING_VARIABLES);
    obstacles.extend(Obstacle::of_setting(&all, "disableAllHooks", true));
    let managed_only = Obstacle::of_managed_only(managed, "allowManagedHooksOnly", ABOUT.name);
    obstacles.extend(managed_only.or_else(|| Obstacle::of_plugins_only(managed, ABOUT.name)));
    for (file, content) in &all {
        for name in STOPPING_VARIABLES {
            if obstacle::is_on(text_of(&content["env"][name])) {
                let message = format!("`env` sets {name}, so no hook runs");
                obstacles.push(Obstacle::in_file(file, message, format!("remove `{name}` from that file")));
            }
        }
    }
    obstacles.dedup();
    obstacles
}
