//! Installs our hooks in Codex's `hooks.json`, or passes them in `-c` options for one run.

use std::path::Path;

use serde_json::{Value, json};

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use super::loads::Config;
use super::obstacles;
use super::trust::{self, Handler};
use crate::base::{Error, Result, files};
use crate::delivery::Reach;
use crate::hosts::Installer;
use crate::hosts::shared::install::edit::{Purpose, to_toml};
use crate::hosts::shared::install::entries::{self, Items};
use crate::hosts::shared::install::launch::{self, Launch, Launched};
use crate::hosts::shared::install::managed::{Format, Managed, Switch};
use crate::hosts::shared::install::program::{Program, Shell};
use crate::hosts::shared::install::setup::{self, Level, ProjectHooks, Setup};

pub static INSTALLER: Installer = Installer {
    register,
    project_hooks: Some(ProjectHooks {
        run_below_root: true,
        is_trusted: |place| Config::read(place).trust.as_deref() == Some("trusted"),
        root_unseen: obstacles::root_unseen,
    }),
    obstacles: obstacles::find,
    launch,
    launch_reach,
};

/// Managed hooks need no trust hash. Unlike `hooks.json`, this file is read on every system and can hold the pin.
pub static MANAGED: Managed = Managed {
    switch: Some(Switch {
        keys: &obstacles::REQUIRED_FEATURES,
        on: true,
        files: &["config.toml", "managed_config.toml", "requirements.toml"],
        is_pinned: true,
    }),
    hidden_by: Some(
        "Codex ranks its file below the requirements from your workspace's cloud settings or a profile \
         (com.openai.codex). If you use those, add the hooks there",
    ),
    ..Managed::new(obstacles::SYSTEM_FOLDER, "requirements.toml", Format::Toml { items })
};

/// Codex records its trust of hooks from `-c` options under this fictitious file. The Windows path was taken from
/// Codex's source.
const OPTIONS_FILE: &str =
    if cfg!(windows) { r"C:\<session-flags>\config.toml" } else { "/<session-flags>/config.toml" };

fn items(program: &Program) -> Items {
    entries::groups(&PROTOCOL, program, Shell::PowerShell.on_windows(program), ABOUT.name, |hook, group| {
        // Codex drops the limit from an event that cannot add context, and its hash would then differ from ours.
        if hook.say.is_some() {
            group["hooks"][0]["additionalContextLimit"] = 0.into();
        }
    })
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    // Codex names the file by its folder's real path only when CODEX_HOME is set.
    let is_moved = setup.place.user.folder("CODEX_HOME").is_some();
    let home = if is_moved { files::resolve(&setup.home()?) } else { setup.home()? };
    let config = home.join("config.toml");
    let mut file = home.join("hooks.json");
    if setup.level == Level::Project {
        // A linked worktree runs the main checkout's hooks.
        file = setup::inside(&setup.place.project.main_checkout(), ".codex/hooks.json")?;
        register_in_worktree(setup)?;
    }
    let before = planned_handlers(setup, &file)?;
    setup.hook_lists(&file, false, None, items)?;
    let after = planned_handlers(setup, &file)?;
    setup.plan.toml(&config, Purpose::Trust, |config| trust::update(config, &before, &after))?;
    setup.note("recorded Codex's trust of inforce's own hooks, and of no others, so there is no review dialog");
    if setup.level == Level::User {
        return register_server(setup, &config);
    }
    setup.note("Codex runs a project's hooks only once you trust the project, and each teammate has to review them");
    register_server(setup, &setup::inside(&setup.place.project.root, ".codex/config.toml")?)
}

/// Adds our entries to a linked worktree that has no `.codex/`, because without that folder it would not run the main
/// checkout's hooks. These are also the entries to commit from the worktree's branch.
fn register_in_worktree(setup: &mut Setup<'_>) -> Result<()> {
    let project = setup.place.project;
    let is_in_order = setup.program.is_some() && project.root.join(".codex").is_dir();
    if is_in_order || project.main_checkout() == project.root {
        return Ok(());
    }
    setup.hook_lists(&setup::inside(&project.root, ".codex/hooks.json")?, false, None, items)
}

/// Returns the handlers that a file will have after the changes planned so far.
fn planned_handlers(setup: &Setup<'_>, file: &Path) -> Result<Vec<Handler>> {
    let text = setup.plan.read(file)?.unwrap_or_default();
    let content: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    Ok(trust::handlers(file, &content["hooks"]))
}

fn register_server(setup: &mut Setup<'_>, file: &Path) -> Result<()> {
    const SERVER: [&str; 2] = ["mcp_servers", "inforce"];
    if !setup.concerns_mcp(file) {
        return Ok(());
    }
    setup.plan.toml(file, Purpose::Mcp, |config| {
        let Some(program) = &setup.program else { return config.remove(&SERVER, None) };
        let was_there = config.replace(&[SERVER[0], SERVER[1], "command"], &json!(program.0))?;
        if was_there || !setup.mcp {
            return Ok(());
        }
        config.remove(&SERVER, None)?;
        config.push(&SERVER, false, &json!({ "command": program.0, "args": ["mcp"] }))
    })
}

/// Returns `None` if we cannot pass a text at launch. A resumed session keeps its old instructions, and the user's own
/// option must take precedence.
fn launch_reach(arguments: &[String]) -> Option<Reach> {
    let is_taken = launch::has_any(arguments, &["resume", "fork", "--profile", "-p"])
        || arguments.iter().any(|word| word.contains("developer_instructions"));
    if is_taken { None } else { Some(Reach::StartFiles) }
}

fn check_options(launch: &Launch<'_>) -> Result<()> {
    let is_hooks = |feature: &str| feature == "hooks" || feature == "codex_hooks";
    let turns_them_off = |setting: &&str| {
        let setting = setting.replace(' ', "");
        setting.strip_prefix("features.").and_then(|rest| rest.strip_suffix("=false")).is_some_and(is_hooks)
    };
    let is_disabled = launch::values(launch.arguments, &["--disable"]).into_iter().any(is_hooks);
    if !is_disabled && !launch::values(launch.arguments, &["-c", "--config"]).iter().any(turns_them_off) {
        return Ok(());
    }
    launch.without_hooks(Error::new("an argument turns Codex's `hooks` feature off").help("leave it out"))
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    if !obstacles::are_hooks_required() {
        check_options(launch)?;
    }
    let mut ours = Vec::new();
    let mut set = |key: &str, value: &Value| ours.extend(["-c".to_owned(), format!("{key}={}", to_toml(value))]);
    let hooks = entries::hooks_object(items(launch.program));
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        set(&format!("hooks.{event}"), groups);
    }
    let handlers = trust::handlers(Path::new(OPTIONS_FILE), &hooks);
    let trusted = handlers.into_iter().map(|handler| (handler.key, json!({ "trusted_hash": handler.hash })));
    set("hooks.state", &trusted.collect());
    if !launch.text.is_empty() {
        let config = Config::read(launch.place).merged;
        let theirs = config["developer_instructions"].as_str().unwrap_or_default();
        set("developer_instructions", &format!("{theirs}\n\n{}", launch.text).trim_start().into());
    }
    // A subcommand's `-c` options replace those before it, so ours go next to the user's last one.
    let is_option = |word: &String| word == "--config" || word.starts_with("--config=") || word.starts_with("-c");
    let at = launch::options(launch.arguments).iter().rposition(is_option).unwrap_or(0);
    Ok(Launched { arguments: launch.around(at, ours), ..Launched::default() })
}
