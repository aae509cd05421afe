//! Installs our plugin in Cline's folder, or in a stand-in for that folder for one run.

use std::path::{Path, PathBuf};

use super::about::ABOUT;
use crate::base::{Error, Result, User, files, parse, user};
use crate::hosts::shared::install::launch::{Launch, Launched, StandIn};
use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::install::setup::{Level, ProjectHooks, Setup};
use crate::hosts::shared::plugin;
use crate::hosts::{Installer, Obstacle, Place};

pub static INSTALLER: Installer =
    Installer { register, project_hooks: Some(ProjectHooks::ALWAYS), obstacles, launch, launch_reach: |_| None };

const NAME: &str = "inforce.js";

fn source(program: &Program) -> String {
    plugin::calling(include_str!("plugin.js"), program)
}

/// Returns the folder in which Cline keeps its settings and sessions.
fn data_folder(user: &User) -> Option<PathBuf> {
    user.folder("CLINE_DATA_DIR").or_else(|| Some((ABOUT.home)(user)?.join("data")))
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file(&format!("plugins/{NAME}"), &format!(".cline/plugins/{NAME}"))?;
    setup.own_file(&file, source, plugin::program_of)?;
    if setup.level == Level::User {
        let data = user::needed(data_folder(setup.place.user))?;
        setup.plan.reach_into(data.clone());
        return setup.mcp_server(&data.join("settings/cline_mcp_settings.json"), false);
    }
    if setup.mcp {
        setup.note("it reads no MCP servers from a project; for the server, run `inforce install cline --mcp`");
    }
    Ok(())
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let Some(data) = data_folder(place.user) else { return Vec::new() };
    let file = data.join("settings/global-settings.json");
    let mut ours = vec![place.project.root.join(".cline/plugins").join(NAME)];
    ours.extend((ABOUT.home)(place.user).map(|home| home.join("plugins").join(NAME)));
    ours.retain(|plugin| plugin.exists());

    let disabled = parse::strings(&parse::settings(&file)["disabledPlugins"]);
    let is_disabled = |plugin: &PathBuf| disabled.iter().any(|path| Path::new(path) == plugin);
    if ours.is_empty() || !ours.iter().all(is_disabled) {
        return Vec::new();
    }
    let message = "`disabledPlugins` lists the plugin of inforce, so no hook runs";
    vec![Obstacle::in_file(&file, message, "remove it from that list").sparing_runs()]
}

/// Prepares one run. Cline has no option that adds a plugin, and it skips a link to one. A stand-in for its folder
/// would therefore hide the user's own plugins, so we make one only if there are none.
fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let user = launch.place.user;
    let real = user::needed((ABOUT.home)(user))?;
    let plugins = real.join("plugins");
    // A session inside the host's daemon would have neither this run's variables nor its folder.
    let variables = vec![("CLINE_SESSION_BACKEND_MODE", "local".into())];
    let mut launched = Launched { arguments: launch.after([]), variables, ..Launched::default() };

    let has_others = files::entries(&plugins).iter().any(|(name, _)| name != NAME && !name.starts_with('.'));
    if has_others && plugins.join(NAME).exists() {
        return Ok(launched);
    }
    if has_others {
        let error = Error::new("Cline CLI cannot be given a plugin for one run without losing those in this folder");
        return Err(error.in_file(&plugins).help("run `inforce install cline` first"));
    }
    let home = launch.folder.join("home");
    launched.homes.push(StandIn::new(&real, &home, &["plugins"], &["data"])?);
    launch.write(&format!("home/plugins/{NAME}"), source(launch.program))?;
    launched.variables.push(("CLINE_DIR", home.into()));
    // The host's list of sessions stores their paths, which must stay valid after the stand-in is removed.
    launched.variables.push(("CLINE_DATA_DIR", user::needed(data_folder(user))?.into()));
    Ok(launched)
}
