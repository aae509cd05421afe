//! Installs our plugin in the host's folder, or names it in an environment variable for one run.

use std::path::Path;

use serde_json::{Value, json};

use super::about::FLAVOR;
use super::flavor::Flavor;
use super::source;
use crate::base::{Error, Result, parse};
use crate::hosts::shared::install::launch::{Launch, Launched};
use crate::hosts::shared::install::managed::{self, Folder, Format, Managed};
use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::install::setup::{ProjectHooks, Setup};
use crate::hosts::shared::plugin;
use crate::hosts::{Installer, Obstacle};

pub static INSTALLER: Installer = Installer {
    register: |setup| register(&FLAVOR, setup),
    project_hooks: Some(ProjectHooks::ALWAYS),
    obstacles: |place| Obstacle::of_variables(place.user, &["OPENCODE_PURE"]),
    launch: |this| launch(&FLAVOR, this),
    launch_reach: |_| None,
};

/// Version 1 scans no folder of the administrator's for plugins, and version 2 takes only a folder from a config.
pub static MANAGED: Managed = Managed {
    moved_by: &["OPENCODE_TEST_MANAGED_CONFIG_DIR"],
    ..Managed::new(
        Folder {
            linux: "/etc/opencode",
            macos: "/Library/Application Support/opencode",
            windows: Some("C:/ProgramData/opencode"),
        },
        "opencode.json",
        Format::Plugin { source: |program| source::text(FLAVOR.about.name, program), program_of: plugin::program_of },
    )
};

pub fn register(flavor: &Flavor, setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("plugins/inforce.js", &format!("{}/plugins/inforce.js", flavor.folders[0]))?;
    setup.own_file(&file, |program| source::text(flavor.about.name, program), plugin::program_of)?;
    let plain = setup.file(flavor.configs[0], flavor.configs[0])?;
    let commented = setup.file(flavor.configs[1], flavor.configs[1])?;
    // The server is added to one of these files, but removed from both.
    let configs = match setup.program {
        None => vec![plain, commented],
        Some(_) if commented.exists() && !plain.exists() => vec![commented],
        Some(_) => vec![plain],
    };
    let server = |program: &Program| json!({ "type": "local", "command": [program.0, "mcp"] });
    configs.iter().try_for_each(|config| setup.mcp_member(config, true, "mcp", server))
}

pub fn launch(flavor: &Flavor, launch: &Launch<'_>) -> Result<Launched> {
    launch.check_options(&["--pure"])?;
    let file = launch.write("inforce.js", source::text(flavor.about.name, launch.program))?;
    with_plugin(flavor, launch, &file)
}

/// Adds a plugin to the config in the host's variable, and keeps what the user has put there.
pub(super) fn with_plugin(flavor: &Flavor, launch: &Launch<'_>, plugin: &Path) -> Result<Launched> {
    let variable = flavor.content_variable;
    let theirs = launch.place.user.variable(variable).unwrap_or_else(|| "{}".into());
    let broken = || Error::new(format!("{variable} is not a JSON object")).help("correct or unset it");
    let mut config = parse::jsonc(&theirs.to_string_lossy()).ok().filter(Value::is_object).ok_or_else(broken)?;
    let key = managed::plugin_list(&config);
    let mut plugins = config[key].as_array().cloned().unwrap_or_default();
    plugins.push(json!(plugin));
    config[key] = plugins.into();
    let variables = vec![(variable, config.to_string().into())];
    Ok(Launched { arguments: launch.after([]), variables, ..Launched::default() })
}
