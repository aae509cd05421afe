//! Our hooks in a file of their own for Copilot CLI, or in a plugin for one run.

use serde_json::{Value, json};

use super::{ABOUT, Copilot};
use crate::base::{Error, Result, parse};
use crate::delivery::Reach;
use crate::hosts::launch::{self, Launch, Launched};
use crate::hosts::program::{Program, Shell};
use crate::hosts::setup::{self, Items, Setup, TIMEOUT};
use crate::hosts::{Host, Place};

const EVENTS: [&str; 5] = ["sessionStart", "subagentStart", "userPromptSubmitted", "preToolUse", "preCompact"];

fn items(program: &Program) -> Items {
    let item = |event: &str| -> Value {
        let command = |shell| program.hook(shell, &format!("{} {event}", ABOUT.name));
        json!({ "type": "command", "bash": command(Shell::Posix), "powershell": command(Shell::PowerShell), "timeoutSec": TIMEOUT })
    };
    EVENTS.into_iter().map(|event| (event, item(event))).collect()
}

pub fn register(setup: &mut Setup<'_>) -> Result<()> {
    setup.hook_lists(
        &setup.file("hooks/inforce.json", ".github/hooks/inforce.json")?,
        false,
        Some(("version", json!(1))),
        items,
    )?;
    setup.mcp_server(&setup.file("mcp-config.json", ".mcp.json")?, true)
}

pub fn obstacles(place: Place<'_>) -> Vec<Error> {
    let names = [
        ".claude/settings.json",
        ".claude/settings.local.json",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ];
    let files = Copilot
        .home(place.user)
        .map(|home| home.join("settings.json"))
        .into_iter()
        .chain(names.map(|name| place.project.root.join(name)));
    setup::disabled_by(
        &files.map(|file| (file.clone(), parse::settings(&file))).collect::<Vec<_>>(),
        "disableAllHooks",
        true,
    )
}

pub fn launch_reach(arguments: &[String]) -> Option<Reach> {
    (!launch::has_any(arguments, &["--no-custom-instructions"])).then_some(Reach::StartFiles)
}

pub fn launch(launch: &Launch<'_>) -> Result<Launched> {
    const VARIABLE: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
    launch.write("plugin/plugin.json", json!({ "name": "inforce" }))?;
    launch.write("plugin/hooks.json", json!({ "version": 1, "hooks": setup::hooks_object(items(launch.program)) }))?;
    let arguments = launch.after(["--plugin-dir".to_owned(), launch.folder.join("plugin").display().to_string()]);
    let mut launched = Launched { arguments, ..Launched::default() };
    if !launch.text.is_empty() {
        launch.write("instructions/inforce.instructions.md", launch.text)?;
        let mut folders = launch.place.user.variable(VARIABLE).unwrap_or_default();
        folders.push(if folders.is_empty() { "" } else { "," });
        folders.push(launch.folder.join("instructions"));
        launched.variables.push((VARIABLE, folders));
    }
    Ok(launched)
}
