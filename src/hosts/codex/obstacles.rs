//! Finds what prevents Codex 0.177 from running our hooks: the user's settings, the administrator's, or the start
//! folder.

use std::path::PathBuf;

use super::about::ABOUT;
use super::loads::Config;
use super::trust::{self, Handler};
use crate::base::{Error, parse};
use crate::hosts::shared::install::managed::Folder;
use crate::hosts::shared::install::obstacle::{self, Settings};
use crate::hosts::{Obstacle, Place};

/// The setting that enables hooks has two names. In `requirements.toml`, its table has two names too.
const FEATURES: [&str; 2] = ["features.hooks", "features.codex_hooks"];
pub const REQUIRED_FEATURES: [&str; 4] =
    ["features.hooks", "features.codex_hooks", "feature_requirements.hooks", "feature_requirements.codex_hooks"];

pub const SYSTEM_FOLDER: Folder =
    Folder { linux: "/etc/codex", macos: "/etc/codex", windows: Some("C:/ProgramData/OpenAI/Codex") };

fn system_folder() -> PathBuf {
    SYSTEM_FOLDER.here().unwrap_or_default()
}

fn system_file(name: &str) -> Settings {
    obstacle::read_settings([system_folder().join(name)])
}

/// Checks whether the administrator has pinned hooks on, which overrides a user's settings and options.
pub fn are_hooks_required() -> bool {
    let requirements = system_file("requirements.toml");
    REQUIRED_FEATURES.iter().any(|key| obstacle::last_flag(&requirements, key).is_some_and(|(_, is_on)| is_on))
}

pub fn find(place: Place<'_>) -> Vec<Obstacle> {
    let own = Config::read(place).files;
    let (defaults, managed) = (system_file("config.toml"), system_file("managed_config.toml"));
    let requirements = system_file("requirements.toml");

    // A requirement overrides every setting, whether it turns hooks on or off.
    let is_required = REQUIRED_FEATURES.iter().any(|key| obstacle::last_flag(&requirements, key).is_some());
    let settings = [defaults.clone(), own.clone(), managed.clone()].concat();
    let (deciding, keys) =
        if is_required { (&requirements, &REQUIRED_FEATURES[..]) } else { (&settings, &FEATURES[..]) };
    let mut obstacles: Vec<Obstacle> =
        keys.iter().filter_map(|key| Obstacle::of_setting(deciding, key, false)).collect();

    let administrators = [defaults, managed, requirements.clone(), system_file("hooks.json")].concat();
    if !obstacle::hold_our_hooks(&administrators, ABOUT.name) {
        obstacles.extend(Obstacle::of_managed_only(&requirements, "allow_managed_hooks_only", ABOUT.name));
    }
    obstacles.extend(disabled_handler(&own));
    obstacles.into_iter().map(|obstacle| obstacle.for_administrator_in(&system_folder())).collect()
}

fn disabled_handler(settings: &Settings) -> Option<Obstacle> {
    let (users_file, users) = &settings[0];
    let hooks = users_file.with_file_name("hooks.json");
    let is_off = |handler: &Handler| handler.is_ours && users["hooks"]["state"][&handler.key]["enabled"] == false;
    if !trust::handlers(&hooks, &parse::settings(&hooks)["hooks"]).iter().any(is_off) {
        return None;
    }
    let message = "one of inforce's hooks has `enabled = false`";
    Some(Obstacle::in_file(users_file, message, "remove that line").sparing_runs())
}

/// Returns an error if Codex does not read the root's `.codex/` from this start folder.
pub fn root_unseen(place: Place<'_>) -> Option<Error> {
    let taken = Config::read(place).layers.into_iter().next()?;
    if taken == place.project.root {
        return None;
    }
    let error = Error::new("Codex takes this folder for the project's root, so the project's hooks do not run");
    Some(error.in_file(taken).help("change `project_root_markers`, or run `inforce install codex`"))
}
