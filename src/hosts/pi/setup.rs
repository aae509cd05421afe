//! Installs our extension in Pi's folder, or names it in an option for one run.

use super::trust;
use crate::base::Result;
use crate::hosts::Installer;
use crate::hosts::shared::install::launch::{Launch, Launched};
use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::install::setup::{ProjectHooks, Setup};
use crate::hosts::shared::plugin;

pub static INSTALLER: Installer = Installer {
    register,
    project_hooks: Some(ProjectHooks { run_below_root: false, is_trusted: trust::is_trusted, ..ProjectHooks::ALWAYS }),
    obstacles: |_| Vec::new(),
    launch,
    launch_reach: |_| None,
};

fn extension(program: &Program) -> String {
    plugin::calling(include_str!("extension.js"), program)
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("extensions/inforce.js", ".pi/extensions/inforce.js")?;
    setup.own_file(&file, extension, plugin::program_of)?;
    setup.mcp_server(&setup.file("mcp.json", ".pi/mcp.json")?, false)
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let file = launch.write("inforce.js", extension(launch.program))?;
    let arguments = launch.after(["--extension".to_owned(), file.display().to_string()]);
    Ok(Launched { arguments, ..Launched::default() })
}
