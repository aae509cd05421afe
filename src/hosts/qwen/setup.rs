//! Installs our hooks in Qwen Code's settings, or in a defaults file for one run.

use serde_json::json;

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use super::loads::{self, Loads, system_files, system_folder};
use crate::base::{Result, parse};
use crate::delivery::{Native, Reach};
use crate::hosts::shared::install::entries::{self, Items};
use crate::hosts::shared::install::launch::{self, Launch, Launched};
use crate::hosts::shared::install::managed::{Format, Managed, Switch};
use crate::hosts::shared::install::obstacle::Obstacle;
use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::install::setup::{ProjectHooks, Setup, merged};
use crate::hosts::{Installer, Place};

pub static INSTALLER: Installer = Installer {
    register,
    project_hooks: Some(ProjectHooks {
        run_below_root: false,
        is_trusted: |place| !Loads::new(place).withholds_project(),
        ..ProjectHooks::ALWAYS
    }),
    obstacles,
    launch,
    launch_reach: |_| Some(Reach::StartFiles),
};

pub static MANAGED: Managed = Managed {
    switch: Some(Switch {
        keys: &["disableAllHooks"],
        on: false,
        files: &["system-defaults.json", "settings.json"],
        is_pinned: true,
    }),
    moved_by: &["QWEN_CODE_SYSTEM_SETTINGS_PATH"],
    ..Managed::new(loads::SYSTEM_FOLDER, "settings.json", Format::Json { comments: true, is_versioned: false, items })
};

/// Builds entries that name their shell. Otherwise, on Windows, the host would choose `cmd` and quote the program in a
/// way that `cmd` cannot parse.
fn items(program: &Program) -> Items {
    entries::groups_naming_shell(&PROTOCOL, program, ABOUT.name)
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("settings.json", ".qwen/settings.json")?;
    setup.hook_lists(&file, true, None, items)?;
    setup.mcp_server(&file, true)
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let settings = system_files(place).around(loads::settings(place));
    let mut obstacles = Obstacle::of_variables(place.user, &["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"]);
    obstacles.extend(Obstacle::of_setting(&settings, "disableAllHooks", true));
    obstacles.into_iter().map(|obstacle| obstacle.for_administrator_in(&system_folder())).collect()
}

/// Prepares one run by adding our hooks to a copy of the administrator's defaults file.
fn launch(launch: &Launch<'_>) -> Result<Launched> {
    launch.check_options(&["--bare", "--safe-mode"])?;
    let mut defaults = merged(json!({}), &parse::settings(&system_files(launch.place).defaults));
    for (event, item) in items(launch.program) {
        let mut list = defaults["hooks"][event].as_array().cloned().unwrap_or_default();
        list.push(item);
        defaults = merged(defaults, &json!({ "hooks": { event: list } }));
    }
    // A context file is the only channel that reaches a subagent's first request.
    let mut ours = Vec::new();
    if !launch.text.is_empty() {
        let names = loads::names(launch.place);
        let name = names.iter().find(|name| !name.contains(['/', '\\'])).map_or("QWEN.md", String::as_str);
        launch.write(&format!("context/{name}"), launch.text)?;
        defaults = merged(defaults, &json!({ "context": { "loadFromIncludeDirectories": true } }));
        ours.push(format!("--include-directories={}", launch.folder.join("context").display()));
    }
    let variables = vec![("QWEN_CODE_SYSTEM_DEFAULTS_PATH", launch.write("defaults.json", defaults)?.into())];
    // The option takes a list, so it must not come before a prompt.
    let arguments = launch.around(launch::options(launch.arguments).len(), ours);
    Ok(Launched { arguments, variables, ..Launched::default() })
}
