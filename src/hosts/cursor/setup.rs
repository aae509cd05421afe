//! Our hooks in Cursor's `hooks.json`, or in a plugin for one run.

use serde_json::json;

use super::{ABOUT, Cursor};
use crate::base::{Error, Result};
use crate::hosts::launch::{Launch, Launched};
use crate::hosts::program::{Program, Shell};
use crate::hosts::setup::{self, Items, Setup, TIMEOUT};
use crate::hosts::{Host, Place};

const EVENTS: [&str; 7] =
    ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "preCompact", "subagentStart", "subagentStop"];

/// The options of `agent` that take a value, which is then not the prompt.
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
    let command = |event: &str| program.hook(Shell::PowerShell.on_windows(), &format!("{} {event}", ABOUT.name));
    EVENTS.into_iter().map(|event| (event, json!({ "command": command(event), "timeout": TIMEOUT }))).collect()
}

pub fn register(setup: &mut Setup<'_>) -> Result<()> {
    setup.hook_lists(&setup.file("hooks.json", ".cursor/hooks.json")?, true, Some(("version", json!(1))), items)?;
    setup.notes.extend(
        setup.program.is_some().then(|| "Cursor is unmeasured: these hooks follow its documentation".to_owned()),
    );
    setup.mcp_server(&setup.file("mcp.json", ".cursor/mcp.json")?, true)
}

pub fn obstacles(place: Place<'_>) -> Vec<Error> {
    let linked = Cursor.home(place.user).map(|home| home.join("hooks.json")).filter(|file| file.is_symlink());
    let obstacle = |file| {
        Error::new("Cursor's CLI is reported to ignore a linked hooks.json")
            .in_file(file)
            .help("replace the link with the file")
    };
    linked.map(obstacle).into_iter().collect()
}

/// Cursor has no system channel, so the text goes before the user's own, in the trailing prompt.
pub fn launch(launch: &Launch<'_>) -> Result<Launched> {
    launch.write("plugin/.cursor-plugin/plugin.json", json!({ "name": "inforce" }))?;
    launch.write(
        "plugin/hooks/hooks.json",
        json!({ "version": 1, "hooks": setup::hooks_object(items(launch.program)) }),
    )?;
    let mut arguments = launch.after(["--plugin-dir".to_owned(), launch.folder.join("plugin").display().to_string()]);
    if !launch.text.is_empty() {
        let is_word = |at: &usize| !arguments[*at].starts_with('-') && !VALUED.contains(&arguments[*at - 1].as_str());
        let theirs = (2..arguments.len()).rfind(is_word).map(|at| arguments.remove(at)).unwrap_or_default();
        arguments.push(format!("{}\n\n{theirs}", launch.text).trim_end().to_owned());
    }
    Ok(Launched { arguments, ..Launched::default() })
}
