//! Our hooks in Qwen Code's settings, or in a defaults file for one run.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{ABOUT, loads};
use crate::base::{Error, Result, parse};
use crate::hosts::Place;
use crate::hosts::launch::{Launch, Launched};
use crate::hosts::program::{Program, Shell};
use crate::hosts::setup::{self, Hook, Items, Setup, merged};

const EVENTS: [&str; 7] = [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
];

fn items(program: &Program) -> Items {
    EVENTS
        .into_iter()
        .map(|event| (event, Hook::on(event).group(program, Shell::Cmd.on_windows(), ABOUT.name, &Value::Null)))
        .collect()
}

pub fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("settings.json", ".qwen/settings.json")?;
    setup.hook_lists(&file, true, None, items)?;
    setup.mcp_server(&file, true)
}

pub fn obstacles(place: Place<'_>) -> Vec<Error> {
    setup::disabled_by(&loads::settings(place), "disableAllHooks", true)
}

pub fn launch(launch: &Launch<'_>) -> Result<Launched> {
    const VARIABLE: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
    let theirs = launch
        .place
        .user
        .variable(VARIABLE)
        .map_or_else(|| "/etc/qwen-code/system-defaults.json".into(), PathBuf::from);
    let mut defaults = merged(json!({}), &parse::settings(&theirs));
    for (event, item) in items(launch.program) {
        let list = [defaults["hooks"][event].as_array().cloned().unwrap_or_default(), vec![item]].concat();
        defaults = merged(defaults, &json!({ "hooks": { event: list } }));
    }
    // A context file is the one channel that reaches a subagent's first request.
    let mut ours = Vec::new();
    if !launch.text.is_empty() {
        let name = loads::names(launch.place)
            .into_iter()
            .find(|name| !name.contains(['/', '\\']))
            .unwrap_or_else(|| "QWEN.md".to_owned());
        launch.write(&format!("context/{name}"), launch.text)?;
        defaults = merged(defaults, &json!({ "context": { "loadFromIncludeDirectories": true } }));
        ours.push(format!("--include-directories={}", launch.folder.join("context").display()));
    }
    let variables = vec![(VARIABLE, launch.write("defaults.json", defaults)?.into())];
    // The option takes a list, so it must not stand before a prompt.
    let end = launch.arguments.iter().position(|word| word == "--").unwrap_or(launch.arguments.len());
    let arguments = [&launch.arguments[..end], &ours, &launch.arguments[end..]].concat();
    Ok(Launched { arguments, variables, ..Launched::default() })
}
