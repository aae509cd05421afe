//! Our hooks in Gemini CLI's settings, or in an extension of a stand-in home for one run.

use serde_json::json;

use super::{ABOUT, Gemini};
use crate::base::{Error, Result, files, user};
use crate::hosts::launch::{Launch, Launched, StandIn};
use crate::hosts::program::{Program, Shell};
use crate::hosts::setup::{self, Hook, Items, Setup, TIMEOUT, merged};
use crate::hosts::{Host, Place, loads};

const HOOKS: [Hook; 4] = [
    Hook::on("BeforeAgent"),
    Hook::on("BeforeModel"),
    Hook::on("BeforeTool"),
    Hook { matcher: Some("invoke_agent"), ..Hook::on("AfterTool") },
];

fn items(program: &Program) -> Items {
    let item = |hook: &Hook| {
        let group =
            hook.group(program, Shell::PowerShell.on_windows(), ABOUT.name, &json!({ "timeout": TIMEOUT * 1000 }));
        // Of two hooks that rewrite a request side by side, only the last counts.
        if hook.event == "BeforeModel" { merged(group, &json!({ "sequential": true })) } else { group }
    };
    HOOKS.iter().map(|hook| (hook.event, item(hook))).collect()
}

pub fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("settings.json", ".gemini/settings.json")?;
    setup.hook_lists(&file, true, None, items)?;
    setup.mcp_server(&file, true)
}

pub fn obstacles(place: Place<'_>) -> Vec<Error> {
    let settings = super::loads::settings(place);
    let mut obstacles = setup::disabled_by(&settings, "hooksConfig.enabled", false);
    let asks_trust = settings.first().is_none_or(|(_, users)| users["security"]["folderTrust"]["enabled"] != false);
    if asks_trust
        && !place.user.flag("GEMINI_CLI_TRUST_WORKSPACE")
        && loads::folder_trust(Gemini.home(place.user), place) != Some(true)
    {
        obstacles.push(
            Error::new("Gemini CLI does not trust this folder, so no hook runs here")
                .help("run `gemini` here and trust the folder"),
        );
    }
    obstacles
}

pub fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let (real, home) = (user::needed(Gemini.home(launch.place.user))?, launch.folder.join("home"));
    let homes = vec![
        StandIn::new(&real, &home.join(".gemini"), &["extensions"], &["tmp", "history"])?,
        StandIn::new(&real.join("extensions"), &home.join(".gemini/extensions"), &["inforce"], &[])?,
    ];
    for name in [".agents", ".env"].into_iter().filter(|name| real.with_file_name(name).exists()) {
        files::link(&real.with_file_name(name), &home.join(name))?;
    }
    launch.write(
        "home/.gemini/extensions/inforce/gemini-extension.json",
        json!({ "name": "inforce", "version": "1.0.0" }),
    )?;
    launch.write(
        "home/.gemini/extensions/inforce/hooks/hooks.json",
        json!({ "hooks": setup::hooks_object(items(launch.program)) }),
    )?;
    Ok(Launched { arguments: launch.after([]), variables: vec![("GEMINI_CLI_HOME", home.into())], homes })
}
