//! Installs the same plugin file for OpenCode 2 as for version 1. The versions differ in how a run is launched, and in
//! how a plugin can be switched off.

use super::about::FLAVOR;
use crate::base::{Error, Result, parse};
use crate::hosts::opencode::{setup, source};
use crate::hosts::shared::install::launch::{self, Launch, Launched};
use crate::hosts::shared::install::setup::ProjectHooks;
use crate::hosts::{Installer, Obstacle, Place};
use crate::rules::glob;

pub static INSTALLER: Installer = Installer {
    register: |this| setup::register(&FLAVOR, this),
    project_hooks: Some(ProjectHooks::ALWAYS),
    obstacles,
    launch,
    launch_reach: |_| None,
};

/// Checks whether a config switches our plugin off. An item `-ID` in a list of plugins disables the plugins that it
/// matches, and a later `ID` enables them again.
fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let mut obstacle = None;
    for file in FLAVOR.config_files(place.user, &place.project.chain()) {
        let config = parse::settings(&file);
        for item in [&config["plugin"], &config["plugins"]].into_iter().flat_map(parse::strings) {
            let pattern = item.strip_prefix('-').unwrap_or(&item);
            if !glob::matches_name(pattern, "inforce", false) {
                continue;
            }
            obstacle = item.starts_with('-').then(|| {
                let message = format!("the list of plugins has `{item}`, so no hook of inforce runs");
                Obstacle::in_file(&file, message, format!("remove `{item}` from that list"))
            });
        }
    }
    Vec::from_iter(obstacle)
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    if launch::has_any(launch.arguments, &["--server"]) {
        let error = Error::new("inforce cannot add its plugin to a server that is already running");
        return Err(error.help("leave out `--server`"));
    }
    // A config must name a plugin's folder, and not its file.
    launch.write("plugin/index.js", source::text(FLAVOR.about.name, launch.program))?;
    let mut launched = setup::with_plugin(&FLAVOR, launch, &launch.folder.join("plugin"))?;
    // Without this option the session runs in a background service, which never sees our variables.
    // The two commands that are servers themselves do not take it.
    let is_server = launch.arguments.first().is_some_and(|command| ["acp", "serve"].contains(&command.as_str()));
    if !is_server && !launch::has_any(launch.arguments, &["--standalone"]) {
        launched.arguments.insert(0, "--standalone".to_owned());
    }
    Ok(launched)
}
