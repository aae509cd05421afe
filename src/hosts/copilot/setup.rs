//! Installs our hooks for Copilot CLI in a separate file, or in a plugin for one run.

use serde_json::json;

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use crate::base::Result;
use crate::delivery::Reach;
use crate::hosts::shared::hooks::protocol::Hook;
use crate::hosts::shared::install::entries::{self, Items, Seed, TIMEOUT};
use crate::hosts::shared::install::launch::{self, Launch, Launched};
use crate::hosts::shared::install::managed::{Folder, Format, Managed, access};
use crate::hosts::shared::install::obstacle::{self, Obstacle};
use crate::hosts::shared::install::program::{Program, Shell};
use crate::hosts::shared::install::setup::{ProjectHooks, Setup};
use crate::hosts::{Installer, Place};

pub static INSTALLER: Installer =
    Installer { register, project_hooks: Some(ProjectHooks::ALWAYS), obstacles, launch, launch_reach };

/// No setting of a user or a repository stops the hooks of a policy, so they need no pin.
pub static MANAGED: Managed = Managed {
    checks_owner: true,
    ..Managed::new(
        Folder {
            linux: "/etc/github-copilot",
            macos: "/etc/github-copilot",
            windows: Some("C:/ProgramData/GitHub/Copilot"),
        },
        "policy.d/inforce.json",
        Format::Json { comments: false, is_versioned: true, items },
    )
};

/// The administrator's other settings are in this folder.
const SETTINGS_FOLDER: Folder = Folder {
    linux: "/etc/github-copilot",
    macos: "/Library/Application Support/GitHubCopilot",
    windows: Some("C:/Program Files/GitHubCopilot"),
};

/// Copilot CLI reads Claude Code's two settings files as well as its own.
const PROJECT_SETTINGS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];

fn items(program: &Program) -> Items {
    let item = |hook: &Hook| {
        let command = |shell| entries::command(program, shell, ABOUT.name, hook);
        let mut item = json!({
            "type": "command",
            "bash": command(Shell::Posix),
            "powershell": command(Shell::PowerShell),
            "timeoutSec": TIMEOUT,
        });
        if let Some(matcher) = PROTOCOL.matcher(hook) {
            item["matcher"] = matcher.into();
        }
        (hook.name, item)
    };
    PROTOCOL.hooks.iter().map(item).collect()
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    let file = setup.file("hooks/inforce.json", ".github/hooks/inforce.json")?;
    setup.hook_lists(&file, false, Some(Seed { key: "version", value: json!(1) }), items)?;
    setup.mcp_server(&setup.file("mcp-config.json", ".mcp.json")?, true)
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let folder = SETTINGS_FOLDER.here().unwrap_or_default();
    let mut policies = obstacle::drop_ins(&MANAGED.folder.here().unwrap_or_default().join("policy.d"));
    policies.retain(|file| access::is_only_roots(file));
    // Nothing stops the hooks of a policy.
    if obstacle::hold_our_hooks(&obstacle::read_settings(policies), ABOUT.name) {
        return Vec::new();
    }

    // `disableAllHooks` stops our hooks only in a project's settings, not in the user's or the administrator's.
    let projects = obstacle::read_settings(PROJECT_SETTINGS.map(|name| place.project.root.join(name)));
    let mut obstacles = Vec::from_iter(Obstacle::of_setting(&projects, "disableAllHooks", true));

    let managed = obstacle::read_settings([folder.join("managed-settings.json")]);
    let managed_only = Obstacle::of_managed_only(&managed, "allowManagedHooksOnly", ABOUT.name);
    let blocked = managed_only.or_else(|| Obstacle::of_plugins_only(&managed, ABOUT.name));
    obstacles.extend(blocked.map(|obstacle| obstacle.for_administrator_in(&folder)));
    obstacles
}

fn launch_reach(arguments: &[String]) -> Option<Reach> {
    if launch::has_any(arguments, &["--no-custom-instructions"]) { None } else { Some(Reach::StartFiles) }
}

fn launch(launch: &Launch<'_>) -> Result<Launched> {
    const VARIABLE: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
    let hooks = entries::hooks_object(items(launch.program));
    launch.write("plugin/plugin.json", json!({ "name": "inforce" }))?;
    launch.write("plugin/hooks.json", json!({ "version": 1, "hooks": hooks }))?;
    let arguments = launch.after(["--plugin-dir".to_owned(), launch.folder.join("plugin").display().to_string()]);
    let mut launched = Launched { arguments, ..Launched::default() };
    if !launch.text.is_empty() {
        launch.write("instructions/inforce.instructions.md", launch.text)?;
        let mut folders = launch.place.user.variable(VARIABLE).unwrap_or_default();
        if !folders.is_empty() {
            folders.push(",");
        }
        folders.push(launch.folder.join("instructions"));
        launched.variables.push((VARIABLE, folders));
    }
    Ok(launched)
}
