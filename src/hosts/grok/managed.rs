//! Describes Grok's file for administrators. Grok does not run the managed hooks of Claude Code.

use super::HOST;
use super::hooks::PROTOCOL;
use crate::base::{Error, User};
use crate::hosts::claude;
use crate::hosts::shared::install::entries::{self, Items};
use crate::hosts::shared::install::managed::{Folder, Format, Managed};
use crate::hosts::shared::install::obstacle;
use crate::hosts::shared::install::program::{Program, Shell};

/// A user cannot disable the hooks of this file, so they need no pin.
pub static MANAGED: Managed = Managed::new(
    Folder { linux: "/etc/grok", macos: "/etc/grok", windows: None },
    "requirements.toml",
    Format::Toml { items },
);

/// These are the lines that Claude Code gets, so Grok drops the copies in a user's settings.
fn items(program: &Program) -> Items {
    entries::groups(&PROTOCOL, program, Shell::Posix, HOST.name(), |_, _| {})
}

/// Returns the policy that keeps Grok from running the entries in a user's settings, unless ours are managed.
pub fn obstacle(user: &User) -> Option<Error> {
    if !HOST.is_found(user) || HOST.has_managed_hooks() {
        return None;
    }
    let folder = MANAGED.folder.here()?;
    let claudes = claude::settings::MANAGED_FOLDER.here()?.join("managed-settings.json");
    let settings = obstacle::read_settings([folder.join(MANAGED.file), folder.join("managed_config.toml"), claudes]);
    // Any of the files can set the flag, and none can take it back.
    for (file, content) in settings {
        if let Some(key) = ["allow_managed_hooks_only", "allowManagedHooksOnly"].iter().find(|key| content[key] == true)
        {
            let error = Error::new(format!("`{key}` is true, so Grok runs none of inforce's hooks")).in_file(file);
            return Some(error.help("ask your administrator to run `inforce install claude --scope managed`"));
        }
    }
    None
}
