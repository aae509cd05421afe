//! Installs our hooks in Claude Code's settings, or in a plugin for one run.

use serde_json::json;

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use super::settings;
use crate::base::{Error, Result, files, parse, user};
use crate::delivery::Reach;
use crate::hosts::Installer;
use crate::hosts::shared::install::entries::{self, Items};
use crate::hosts::shared::install::launch::{self, Launch, Launched};
use crate::hosts::shared::install::managed::{Format, Managed, Switch};
use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::install::setup::{self, Level, ProjectHooks, Setup};

pub static INSTALLER: Installer = Installer {
    register,
    project_hooks: Some(ProjectHooks { run_below_root: false, ..ProjectHooks::ALWAYS }),
    obstacles: settings::obstacles,
    launch,
    launch_reach,
};

/// No setting or option of a user stops managed hooks, so they need no pin.
pub static MANAGED: Managed = Managed {
    switch: Some(Switch {
        keys: &["disableAllHooks"],
        on: false,
        files: &["managed-settings.json", "managed-settings.d/"],
        is_pinned: false,
    }),
    hidden_by: Some(
        "Claude Code ignores its files if the claude.ai console, a profile (com.anthropic.claudecode) or the \
         registry has managed settings. In that case, add the hooks there",
    ),
    ..Managed::new(
        settings::MANAGED_FOLDER,
        "managed-settings.d/inforce.json",
        Format::Json { comments: false, is_versioned: false, items },
    )
};

const APPEND: &str = "--append-system-prompt";
const APPEND_FILE: &str = "--append-system-prompt-file";

/// Builds entries that name their shell. Otherwise, on Windows, the host would choose Git Bash if it is installed and
/// PowerShell if not.
fn items(program: &Program) -> Items {
    entries::groups_naming_shell(&PROTOCOL, program, ABOUT.name)
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    // A single comment makes the host ignore the whole file.
    setup.hook_lists(&setup.file("settings.json", ".claude/settings.json")?, false, None, items)?;
    let user = setup.place.user;
    let servers = if setup.level == Level::Project {
        setup::inside(&setup.place.project.root, ".mcp.json")?
    } else {
        user::needed(user.folder("CLAUDE_CONFIG_DIR").or(user.home()))?.join(".claude.json")
    };
    setup.mcp_server(&servers, false)
}

/// Returns `None` for a resumed session, because it keeps the system prompt that it had.
fn launch_reach(arguments: &[String]) -> Option<Reach> {
    if launch::has_any(arguments, &["--continue", "-c", "--resume", "-r"]) { None } else { Some(Reach::MainAgent) }
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    settings::check_sideloading()?;
    if !settings::has_managed_hooks() {
        launch.check_options(&["--bare", "--safe-mode"])?;
        check_settings_option(launch)?;
    }
    let mut ours = Vec::new();
    if !settings::forbids_sideloading() {
        launch.write("plugin/.claude-plugin/plugin.json", json!({ "name": "inforce" }))?;
        launch.write("plugin/hooks/hooks.json", json!({ "hooks": entries::hooks_object(items(launch.program)) }))?;
        ours.push(format!("--plugin-dir={}", launch.folder.join("plugin").display()));
    }
    if launch.text.is_empty() {
        return Ok(Launched { arguments: launch.after(ours), ..Launched::default() });
    }
    // The host uses only one option that appends to the system prompt, so we combine the user's text with ours.
    let (theirs, others) = take_appended_prompt(launch)?;
    let file = launch.write("system-prompt.md", format!("{theirs}\n\n{}", launch.text).trim_start())?;
    ours.extend([APPEND_FILE.to_owned(), file.display().to_string()]);
    Ok(Launched { arguments: [ours, others].concat(), ..Launched::default() })
}

/// Checks whether `--settings` turns hooks off. The option takes JSON or the name of a file.
fn check_settings_option(launch: &Launch<'_>) -> Result<()> {
    let Some(value) = launch::values(launch.arguments, &["--settings"]).pop() else { return Ok(()) };
    let in_file = |_| parse::settings(&launch.place.project.start_folder().join(value));
    if serde_json::from_str(value).unwrap_or_else(in_file)["disableAllHooks"] != true {
        return Ok(());
    }
    launch.without_hooks(Error::new("`--settings` sets `disableAllHooks`, so no hook runs").help("leave that key out"))
}

/// Splits the user's arguments into the text that they append to the system prompt, and all other arguments.
fn take_appended_prompt(launch: &Launch<'_>) -> Result<(String, Vec<String>)> {
    let mut appended = String::new();
    let mut others = Vec::new();
    let mut words = launch.arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let option = word.split('=').next().unwrap_or(word);
        if option != APPEND && option != APPEND_FILE {
            others.push(word.to_owned());
            continue;
        }
        let value = word.split_once('=').map(|(_, value)| value).or_else(|| words.next()).unwrap_or_default();
        if option == APPEND {
            value.clone_into(&mut appended);
        } else {
            let file = launch.place.project.start_folder().join(value);
            let missing = Error::new("there is no such file").in_file(&file).help(format!("check `{APPEND_FILE}`"));
            appended = files::read_text(&file)?.ok_or(missing)?;
        }
    }
    Ok((appended, others))
}
