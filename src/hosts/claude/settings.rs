//! Reads Claude Code's settings files, and finds the settings that prevent hooks from running.

use std::path::PathBuf;

use super::about::ABOUT;
use crate::base::{Error, Result};
use crate::hosts::Place;
use crate::hosts::shared::hooks::payload::text_of;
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

fn managed_folder() -> PathBuf {
    obstacle::system_folder(
        "/etc/claude-code",
        "/Library/Application Support/ClaudeCode",
        r"C:\Program Files\ClaudeCode",
    )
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

/// Fails if the administrator forbids `--plugin-dir`. The host would exit with an error that does not say that inforce
/// passed the option.
pub fn check_sideloading() -> Result<()> {
    let managed = managed();
    let Some((file, true)) = obstacle::last_flag(&managed, "disableSideloadFlags") else { return Ok(()) };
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
    let managed_only = Obstacle::of_managed_only(managed, "allowManagedHooksOnly");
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
