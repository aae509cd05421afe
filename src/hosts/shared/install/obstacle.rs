//! What keeps a host from running hooks that are installed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::program::Program;
use crate::base::{Error, User, files, parse};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    pub cause: Hindrance,
    /// For the person: what is in the way, where, and what to do.
    pub error: Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hindrance {
    UntrustedFolder,
    /// One of the host's settings files.
    Setting,
    /// A setting that stops the installed entries, and spares those of `inforce run`.
    SettingForEntries,
    /// A variable of the environment.
    Variable,
    /// The entries are in the project's root, and the host looks only where it starts.
    StartFolder,
}

/// Settings files with their content. Later ones win.
pub type Settings = Vec<(PathBuf, Value)>;

pub fn read_settings(files: impl IntoIterator<Item = PathBuf>) -> Settings {
    let read = |file: PathBuf| {
        let content = parse::settings(&file);
        (file, content)
    };
    files.into_iter().map(read).collect()
}

impl Obstacle {
    pub fn in_file(file: &Path, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: Hindrance::Setting, error: Error::new(message).in_file(file).help(help) }
    }

    /// If the last of these files to set a dotted key gives it the value that stops hooks.
    pub fn of_setting(settings: &[(PathBuf, Value)], key: &str, stopping: bool) -> Option<Self> {
        let (file, value) = last_flag(settings, key)?;
        if value != stopping {
            return None;
        }
        let message = format!("`{key}` is {stopping}, so no hook of inforce runs");
        Some(Self::in_file(file, message, format!("remove `{key}` from that file")))
    }

    /// If an administrator's flag lets only the administrator's own hooks run.
    pub fn of_managed_only(settings: &[(PathBuf, Value)], key: &str) -> Option<Self> {
        let (file, true) = last_flag(settings, key)? else { return None };
        let message = format!("`{key}` is true, so only the administrator's hooks run, and none of inforce's");
        Some(Self::in_file(file, message, format!("add inforce's hooks to the managed ones, or remove `{key}`")))
    }

    /// If an administrator lets hooks come only from plugins, as those of `inforce run` do.
    pub fn of_plugins_only(settings: &[(PathBuf, Value)], host: &str) -> Option<Self> {
        const KEY: &str = "strictPluginOnlyCustomization";
        let (file, content) = settings.iter().rfind(|(_, content)| !content[KEY].is_null())?;
        if content[KEY] != true && !parse::strings(&content[KEY]).iter().any(|kind| kind == "hooks") {
            return None;
        }
        let message = format!("`{KEY}` lets only plugins bring hooks, so the installed hooks of inforce do not run");
        let help = format!("add inforce's hooks to the managed ones; until then, start it with `inforce run {host}`");
        Some(Self::in_file(file, message, help).sparing_runs())
    }

    /// For a setting that does not stop the hooks of `inforce run`.
    pub fn sparing_runs(self) -> Self {
        Self { cause: Hindrance::SettingForEntries, ..self }
    }

    /// Most users cannot edit a file in the administrator's folder, so the fix for one says whom to ask.
    pub fn for_administrator_in(mut self, folder: &Path) -> Self {
        if self.error.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder)) {
            self.error.help = self.error.help.map(|help| format!("ask your administrator to {help}"));
        }
        self
    }

    /// For each of these variables that is switched on.
    pub fn of_variables(user: &User, names: &[&str]) -> Vec<Self> {
        let is_set = |name: &&&str| user.variable(name).is_some_and(|value| is_on(&value.to_string_lossy()));
        let obstacle = |name: &&str| Self {
            cause: Hindrance::Variable,
            error: Error::new(format!("the variable {name} is set, so no hook runs")).help(format!("unset {name}")),
        };
        names.iter().filter(is_set).map(obstacle).collect()
    }
}

/// Whether hosts take a variable's value for "yes".
pub fn is_on(value: &str) -> bool {
    ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str())
}

/// The last of these files to set a dotted key to true or false, and that value.
pub fn last_flag<'a>(settings: &'a [(PathBuf, Value)], key: &str) -> Option<(&'a Path, bool)> {
    settings.iter().rev().find_map(|(file, content)| {
        let value = key.split('.').fold(content, |value, name| &value[name]);
        Some((file.as_path(), value.as_bool()?))
    })
}

/// Whether any of these files has one of our entries for a host, as when an administrator has put them there.
pub fn hold_our_hooks(settings: &[(PathBuf, Value)], host: &str) -> bool {
    fn holds(value: &Value, host: &str) -> bool {
        match value {
            Value::String(command) => Program::of_hook(command, host).is_some(),
            Value::Array(items) => items.iter().any(|item| holds(item, host)),
            Value::Object(members) => members.values().any(|member| holds(member, host)),
            _ => false,
        }
    }
    settings.iter().any(|(_, content)| holds(&content["hooks"], host))
}

/// The JSON files of a folder of drop-ins, in the order in which a host reads them.
pub fn drop_ins(folder: &Path) -> Vec<PathBuf> {
    let names = files::entries(folder).into_iter().map(|(name, _)| name);
    names.filter(|name| name.ends_with(".json") && !name.starts_with('.')).map(|name| folder.join(name)).collect()
}

/// Of the folders in which an administrator keeps a host's settings, the one for this system.
pub fn system_folder(linux: &str, macos: &str, windows: &str) -> PathBuf {
    PathBuf::from(match std::env::consts::OS {
        "macos" => macos,
        "windows" => windows,
        _ => linux,
    })
}

/// The administrator's two files of Gemini CLI and its fork: defaults below the user's settings,
/// and settings above the project's.
pub struct SystemFiles {
    pub defaults: PathBuf,
    pub settings: PathBuf,
}

impl SystemFiles {
    /// `prefix` starts the names of the variables that move them out of `folder`.
    pub fn find(user: &User, prefix: &str, folder: &Path) -> Self {
        let named = |name: &str| user.variable(&format!("{prefix}_SYSTEM_{name}_PATH")).map(PathBuf::from);
        let settings = named("SETTINGS").unwrap_or_else(|| folder.join("settings.json"));
        let defaults = named("DEFAULTS").unwrap_or_else(|| settings.with_file_name("system-defaults.json"));
        Self { defaults, settings }
    }

    /// All settings that count, given those of the user and the project.
    pub fn around(self, own: Settings) -> Settings {
        [read_settings([self.defaults]), own, read_settings([self.settings])].concat()
    }
}
