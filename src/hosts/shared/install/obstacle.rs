//! Finds what prevents a host from running the installed hooks.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::program::Program;
use crate::base::{Error, User, files, parse};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    pub cause: Hindrance,
    /// This tells the user what is in the way, where it is, and what to do.
    pub error: Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hindrance {
    UntrustedFolder,
    /// One of the host's settings files stops the hooks.
    Setting,
    /// A setting stops the installed entries, but not those of `inforce run`.
    SettingForEntries,
    /// An environment variable stops the hooks.
    Variable,
    /// The entries are in the project's root, and the host looks only where it starts.
    StartFolder,
}

/// Lists settings files with their content. Later files override earlier ones.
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

    /// Returns an obstacle if the last file that sets this dotted key gives it the value that stops hooks.
    pub fn of_setting(settings: &[(PathBuf, Value)], key: &str, stopping: bool) -> Option<Self> {
        let (file, value) = last_flag(settings, key)?;
        if value != stopping {
            return None;
        }
        let message = format!("`{key}` is {stopping}, so no hook of inforce runs");
        Some(Self::in_file(file, message, format!("remove `{key}` from that file")))
    }

    /// Returns an obstacle if an administrator's flag allows only the administrator's own hooks.
    pub fn of_managed_only(settings: &[(PathBuf, Value)], key: &str, host: &str) -> Option<Self> {
        let (file, true) = last_flag(settings, key)? else { return None };
        let message = format!("`{key}` is true, so only the administrator's hooks run, and none of inforce's");
        Some(Self::in_file(file, message, install_managed(host)))
    }

    /// Returns an obstacle if an administrator allows hooks only from plugins. The hooks of `inforce run` come from a
    /// plugin, so they still run.
    pub fn of_plugins_only(settings: &[(PathBuf, Value)], host: &str) -> Option<Self> {
        const KEY: &str = "strictPluginOnlyCustomization";
        let (file, content) = settings.iter().rfind(|(_, content)| !content[KEY].is_null())?;
        if content[KEY] != true && !parse::strings(&content[KEY]).iter().any(|kind| kind == "hooks") {
            return None;
        }
        let message = format!("`{KEY}` lets only plugins bring hooks, so the installed hooks of inforce do not run");
        let help = format!("{}; until then, start it with `inforce run {host}`", install_managed(host));
        Some(Self::in_file(file, message, help).sparing_runs())
    }

    /// Marks the setting as one that does not stop the hooks of `inforce run`.
    pub fn sparing_runs(self) -> Self {
        Self { cause: Hindrance::SettingForEntries, ..self }
    }

    /// Rewords the help to say "ask your administrator" if the file is in the administrator's folder, which most users
    /// cannot edit.
    pub fn for_administrator_in(mut self, folder: &Path) -> Self {
        if self.error.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder)) {
            self.error.help = self.error.help.map(|help| format!("ask your administrator to {help}"));
        }
        self
    }

    /// Returns an obstacle for each of these variables that is switched on.
    pub fn of_variables(user: &User, names: &[&str]) -> Vec<Self> {
        let is_set = |name: &&&str| user.variable(name).is_some_and(|value| is_on(&value.to_string_lossy()));
        let obstacle = |name: &&str| Self {
            cause: Hindrance::Variable,
            error: Error::new(format!("the variable {name} is set, so no hook runs")).help(format!("unset {name}")),
        };
        names.iter().filter(is_set).map(obstacle).collect()
    }
}

/// Returns the advice for a policy that shuts out only the hooks of users and projects.
fn install_managed(host: &str) -> String {
    format!("run `inforce install {host} --scope managed`")
}

/// Checks whether hosts treat a variable's value as "yes".
pub fn is_on(value: &str) -> bool {
    ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str())
}

/// Returns the last file that sets a dotted key to true or false, with that value.
pub fn last_flag<'a>(settings: &'a [(PathBuf, Value)], key: &str) -> Option<(&'a Path, bool)> {
    settings.iter().rev().find_map(|(file, content)| {
        let value = key.split('.').fold(content, |value, name| &value[name]);
        Some((file.as_path(), value.as_bool()?))
    })
}

/// Checks whether any of these files has one of our entries for a host, for example because an administrator added it.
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

/// Returns the JSON files of a drop-in folder, in the order in which a host reads them.
pub fn drop_ins(folder: &Path) -> Vec<PathBuf> {
    let names = files::entries(folder).into_iter().map(|(name, _)| name);
    names.filter(|name| name.ends_with(".json") && !name.starts_with('.')).map(|name| folder.join(name)).collect()
}

/// Gemini CLI and its fork read two files from the administrator. The defaults rank below the user's settings, and the
/// settings rank above the project's.
pub struct SystemFiles {
    pub defaults: PathBuf,
    pub settings: PathBuf,
}

impl SystemFiles {
    /// Locates both files in `folder`, unless an environment variable whose name starts with `prefix` moves them.
    pub fn find(user: &User, prefix: &str, folder: &Path) -> Self {
        let named = |name: &str| user.variable(&format!("{prefix}_SYSTEM_{name}_PATH")).map(PathBuf::from);
        let settings = named("SETTINGS").unwrap_or_else(|| folder.join("settings.json"));
        let defaults = named("DEFAULTS").unwrap_or_else(|| settings.with_file_name("system-defaults.json"));
        Self { defaults, settings }
    }

    /// Returns all settings that apply, given those of the user and the project.
    pub fn around(self, own: Settings) -> Settings {
        [read_settings([self.defaults]), own, read_settings([self.settings])].concat()
    }
}
