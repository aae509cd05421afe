//! Installs our hooks in Gemini CLI's settings, or in an extension in a stand-in home for one run.

use serde_json::json;

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use super::loads::Loads;
use super::system;
use crate::base::{Error, Result, files, parse, user};
use crate::delivery::Native;
use crate::hosts::shared::hooks::protocol::Meaning;
use crate::hosts::shared::install::entries::{self, Items, TIMEOUT};
use crate::hosts::shared::install::launch::{Launch, Launched, StandIn};
use crate::hosts::shared::install::managed::{Format, Managed, Switch};
use crate::hosts::shared::install::obstacle::{Hindrance, Obstacle};
use crate::hosts::shared::install::program::{Program, Shell};
use crate::hosts::shared::install::setup::{ProjectHooks, Setup};
use crate::hosts::shared::loads;
use crate::hosts::{Installer, Place};

pub static INSTALLER: Installer = Installer {
    register,
    // In a folder that Gemini CLI does not trust, the user's hooks do not run either.
    project_hooks: Some(ProjectHooks { run_below_root: false, ..ProjectHooks::ALWAYS }),
    obstacles,
    launch,
    launch_reach: |_| None,
};

/// No hook runs in a folder that the user does not trust. Folder trust is the administrator's policy, so we leave it.
pub static MANAGED: Managed = Managed {
    switch: Some(Switch {
        keys: &["hooksConfig.enabled"],
        on: true,
        files: &["system-defaults.json", "settings.json"],
        is_pinned: true,
    }),
    checks_owner: true,
    moved_by: &["GEMINI_CLI_SYSTEM_SETTINGS_PATH"],
    ..Managed::new(system::FOLDER, "settings.json", Format::Json { comments: true, is_versioned: false, items })
};

fn items(program: &Program) -> Items {
    entries::groups(&PROTOCOL, program, Shell::PowerShell.on_windows(program), ABOUT.name, |hook, group| {
        // This host measures timeouts in milliseconds.
        group["hooks"][0]["timeout"] = (TIMEOUT * 1000).into();
        // If two hooks rewrite a request in parallel, only the last one takes effect.
        if hook.meaning == Meaning::Request {
            group["sequential"] = true.into();
        }
    })
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("settings.json", ".gemini/settings.json")?;
    setup.hook_lists(&file, true, None, items)?;
    setup.mcp_server(&file, true)
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let settings = system::around(super::loads::settings(place), place);
    let mut obstacles = Vec::from_iter(Obstacle::of_setting(&settings, "hooksConfig.enabled", false));
    // The lists of all files are combined. They name a hook by its command.
    for (file, content) in &settings {
        let disabled = parse::strings(&content["hooksConfig"]["disabled"]);
        if disabled.iter().any(|command| Program::of_hook(command, ABOUT.name).is_some()) {
            let message = "`hooksConfig.disabled` names a hook of inforce, so that does not run";
            obstacles.push(Obstacle::in_file(file, message, "take inforce's commands out of that list"));
        }
    }
    let is_trusted = place.user.flag("GEMINI_CLI_TRUST_WORKSPACE")
        || loads::folder_trust((ABOUT.home)(place.user), place) == Some(true);
    if !is_trusted && system::asks_trust(place) {
        let error = Error::new("Gemini CLI does not trust this folder, so no hook runs here");
        let error = error.help("run `gemini` here and trust the folder");
        obstacles.push(Obstacle { cause: Hindrance::UntrustedFolder, error });
    }
    obstacles.into_iter().map(|obstacle| obstacle.for_administrator_in(&system::folder())).collect()
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    // In an unknown folder, the host asks for trust or exits. In a distrusted folder, it would run without hooks.
    if Loads::new(launch.place).withholds_project() {
        let error = Error::new("Gemini CLI is told not to trust this folder, so no hook runs here");
        launch.without_hooks(error.help("run `gemini` here and trust the folder"))?;
    }
    let real = user::needed((ABOUT.home)(launch.place.user))?;
    let home = launch.folder.join("home");
    let homes = vec![
        StandIn::new(&real, &home.join(".gemini"), &["extensions"], &["tmp", "history"])?,
        StandIn::new(&real.join("extensions"), &home.join(".gemini/extensions"), &["inforce"], &[])?,
    ];
    for name in [".agents", ".env"] {
        if real.with_file_name(name).exists() {
            files::link(&real.with_file_name(name), &home.join(name))?;
        }
    }
    let extension = "home/.gemini/extensions/inforce";
    let hooks = entries::hooks_object(items(launch.program));
    launch.write(&format!("{extension}/gemini-extension.json"), json!({ "name": "inforce", "version": "1.0.0" }))?;
    launch.write(&format!("{extension}/hooks/hooks.json"), json!({ "hooks": hooks }))?;
    Ok(Launched { arguments: launch.after([]), variables: vec![("GEMINI_CLI_HOME", home.into())], homes })
}
