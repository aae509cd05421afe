//! Installs our plugin in Kilo's folder, or names it in an environment variable for one run.

use super::about::FLAVOR;
use crate::base::Result;
use crate::hosts::opencode::{setup, source};
use crate::hosts::shared::install::launch::{Launch, Launched};
use crate::hosts::shared::install::managed::{Folder, Format, Managed};
use crate::hosts::shared::install::setup::ProjectHooks;
use crate::hosts::shared::plugin;
use crate::hosts::{Installer, Obstacle};

pub static INSTALLER: Installer = Installer {
    register: |this| setup::register(&FLAVOR, this),
    project_hooks: Some(ProjectHooks::ALWAYS),
    obstacles: |place| Obstacle::of_variables(place.user, &["KILO_PURE"]),
    launch,
    launch_reach: |_| None,
};

pub static MANAGED: Managed = Managed {
    moved_by: &["KILO_TEST_MANAGED_CONFIG_DIR"],
    ..Managed::new(
        Folder { linux: "/etc/kilo", macos: "/Library/Application Support/kilo", windows: Some("C:/ProgramData/kilo") },
        "kilo.json",
        Format::Plugin { source: |program| source::text(FLAVOR.about.name, program), program_of: plugin::program_of },
    )
};

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let mut launched = setup::launch(&FLAVOR, launch)?;
    // A daemon that is already running would take the session, and it never sees our variables.
    launched.variables.push(("KILO_NO_DAEMON", "1".into()));
    Ok(launched)
}
