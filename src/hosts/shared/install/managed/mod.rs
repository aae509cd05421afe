//! Installs our hooks in the files that only a machine's administrator can write, so that they run for every user.
//!
//! Each host that has such files describes them with a [`Managed`]. Nothing here reads a home folder or a project.

pub mod access;
mod edit;
mod rollout;
mod state;
mod tree;

use serde_json::Value;

pub use self::edit::plan_host;
pub use self::rollout::Rollout;
pub use self::tree::{Folder, System, Tree};
use super::entries::Items;
use super::program::Program;

/// Describes a host's files for administrators. Each file is named relative to `folder`.
pub struct Managed {
    pub folder: Folder,
    /// Our entries go into this file.
    pub file: &'static str,
    pub format: Format,
    /// This setting decides whether the host runs any hook, even a managed one.
    pub switch: Option<Switch>,
    /// The host skips the file unless root owns it and nobody else can write it.
    pub checks_owner: bool,
    /// If a user sets one of these variables, the host reads another file in its place.
    pub moved_by: &'static [&'static str],
    /// This sentence says when the host does not read the file, and where the entries must go then.
    pub hidden_by: Option<&'static str>,
}

pub enum Format {
    /// The file has lists under `hooks`, like the user's settings.
    Json {
        comments: bool,
        /// The file needs `"version": 1`.
        is_versioned: bool,
        items: fn(&Program) -> Items,
    },
    /// The file has a `[[hooks.EVENT]]` table for each group of handlers.
    Toml { items: fn(&Program) -> Items },
    /// The file has a list of plugins, which names a folder beside it with this source in `index.js`.
    Plugin { source: fn(&Program) -> String, program_of: fn(&str) -> Option<Program> },
}

pub struct Switch {
    /// These are the setting's dotted names. We write the first.
    pub keys: &'static [&'static str],
    /// Hooks run if the setting has this value.
    pub on: bool,
    /// The administrator can set it in these files, and later ones override earlier ones. A name that ends with `/`
    /// stands for the JSON files in that folder.
    pub files: &'static [&'static str],
    /// We set it beside our entries, because a user could otherwise turn them off.
    pub is_pinned: bool,
}

impl Managed {
    /// The folder and the file that hold our plugin have these names.
    const PLUGIN_FOLDER: &str = "inforce";
    const PLUGIN_FILE: &str = "inforce/index.js";

    /// Describes a file that needs no pin, and that the host always reads.
    pub const fn new(folder: Folder, file: &'static str, format: Format) -> Self {
        Self { folder, file, format, switch: None, checks_owner: false, moved_by: &[], hidden_by: None }
    }

    fn pin(&self) -> Option<&Switch> {
        self.switch.as_ref().filter(|switch| switch.is_pinned)
    }

    /// Returns the names of the files that hold our entries.
    fn names(&self) -> Vec<&'static str> {
        match self.format {
            Format::Plugin { .. } => vec![self.file, Self::PLUGIN_FILE],
            _ => vec![self.file],
        }
    }
}

/// Returns the key of a config's list of plugins. OpenCode 2 has renamed the list, and still reads the old one.
pub fn plugin_list(config: &Value) -> &'static str {
    if config["plugins"].is_array() { "plugins" } else { "plugin" }
}
