//! Our plugin in OpenCode's folder, or named by a variable for one run.

use serde_json::{Value, json};

use super::loads::CONFIGS;
use crate::base::{Error, Result, parse};
use crate::hosts::launch::{Launch, Launched};
use crate::hosts::program::Program;
use crate::hosts::setup::Setup;

const PLUGIN: &str = include_str!("plugin.js");
const NAMING: &str = "const PROGRAM = ";

fn plugin(program: &Program) -> String {
    PLUGIN.replacen(&format!("{NAMING}\"inforce\""), &format!("{NAMING}{}", json!(program.0)), 1)
}

fn program_of(plugin: &str) -> Option<Program> {
    let named =
        plugin.lines().find_map(|line| line.strip_prefix(NAMING)).filter(|_| plugin.contains("`inforce install`"))?;
    serde_json::from_str(named.trim().trim_end_matches(';')).ok().map(Program)
}

pub fn register(setup: &mut Setup<'_>) -> Result<()> {
    setup.own_file(&setup.file("plugins/inforce.js", ".opencode/plugins/inforce.js")?, plugin, program_of)?;
    let configs = [setup.file(CONFIGS[0], CONFIGS[0])?, setup.file(CONFIGS[1], CONFIGS[1])?];
    let chosen = usize::from(!configs[0].exists() && configs[1].exists());
    for (at, config) in configs.iter().enumerate() {
        if at == chosen || setup.program.is_none() {
            setup.mcp_member(
                config,
                true,
                "mcp",
                |program| json!({ "type": "local", "command": [program.0, "mcp"] }),
            )?;
        }
    }
    Ok(())
}

pub fn launch(launch: &Launch<'_>) -> Result<Launched> {
    const VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
    let theirs =
        launch.place.user.variable(VARIABLE).map_or(Ok(json!({})), |text| parse::jsonc(&text.to_string_lossy()));
    let broken = || Error::new(format!("{VARIABLE} is not a JSON object")).help("correct or unset it");
    let mut config = theirs.ok().filter(Value::is_object).ok_or_else(broken)?;
    let mut plugins = config["plugin"].as_array().cloned().unwrap_or_default();
    plugins.push(json!(launch.write("inforce.js", plugin(launch.program))?));
    config["plugin"] = plugins.into();
    Ok(Launched {
        arguments: launch.after([]),
        variables: vec![(VARIABLE, config.to_string().into())],
        ..Launched::default()
    })
}
