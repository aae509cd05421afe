//! Installs our hooks in Cursor's `hooks.json`, or in a plugin for one run.

use serde_json::json;

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use crate::base::Result;
use crate::delivery::Reach;
use crate::hosts::shared::hooks::protocol::Hook;
use crate::hosts::shared::install::entries::{self, Items, Seed, TIMEOUT};
use crate::hosts::shared::install::launch::{Launch, Launched};
use crate::hosts::shared::install::managed::{Folder, Format, Managed};
use crate::hosts::shared::install::program::{Program, Shell};
use crate::hosts::shared::install::setup::{ProjectHooks, Setup};
use crate::hosts::{Installer, Obstacle, Place};

pub static INSTALLER: Installer = Installer {
    register,
    project_hooks: Some(ProjectHooks::ALWAYS),
    obstacles,
    launch,
    launch_reach: |_| Some(Reach::FirstPrompt),
};

pub static MANAGED: Managed = Managed::new(
    Folder {
        linux: "/etc/cursor",
        macos: "/Library/Application Support/Cursor",
        windows: Some("C:/ProgramData/Cursor"),
    },
    "hooks.json",
    Format::Json { comments: true, is_versioned: true, items },
);

/// These options of `agent` take a value, so the word after one of them is not the prompt.
const VALUED: [&str; 11] = [
    "--model",
    "-m",
    "--workspace",
    "--output-format",
    "--api-key",
    "--mode",
    "--plugin-dir",
    "--sandbox",
    "-H",
    "--header",
    "--resume",
];

fn items(program: &Program) -> Items {
    let command = |hook: &Hook| entries::command(program, Shell::PowerShell.on_windows(program), ABOUT.name, hook);
    PROTOCOL.hooks.iter().map(|hook| (hook.name, json!({ "command": command(hook), "timeout": TIMEOUT }))).collect()
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("hooks.json", ".cursor/hooks.json")?;
    setup.hook_lists(&file, true, Some(Seed { key: "version", value: json!(1) }), items)?;
    setup.note("Cursor is unmeasured: these hooks follow its documentation");
    setup.mcp_server(&setup.file("mcp.json", ".cursor/mcp.json")?, true)
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let file = (ABOUT.home)(place.user).unwrap_or_default().join("hooks.json");
    if !file.is_symlink() {
        return Vec::new();
    }
    let message = "Cursor's CLI is reported to ignore a linked hooks.json";
    vec![Obstacle::in_file(&file, message, "replace the link with the file").sparing_runs()]
}

/// Prepares one run. Cursor has no system channel, so our text goes in the trailing prompt argument, before the user's
/// own text.
fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let hooks = entries::hooks_object(items(launch.program));
    launch.write("plugin/.cursor-plugin/plugin.json", json!({ "name": "inforce" }))?;
    launch.write("plugin/hooks/hooks.json", json!({ "version": 1, "hooks": hooks }))?;
    let mut arguments = launch.after(["--plugin-dir".to_owned(), launch.folder.join("plugin").display().to_string()]);
    if !launch.text.is_empty() {
        let is_prompt = |at: &usize| !arguments[*at].starts_with('-') && !VALUED.contains(&arguments[*at - 1].as_str());
        let theirs = (1..arguments.len()).rfind(is_prompt).map(|at| arguments.remove(at)).unwrap_or_default();
        arguments.push(format!("{}\n\n{theirs}", launch.text).trim_end().to_owned());
    }
    Ok(Launched { arguments, ..Launched::default() })
}
