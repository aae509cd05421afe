//! This module holds the user's environment as a value, so that the probe can substitute a scratch one.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Error, Result, paths};

#[derive(Debug, Clone, Default)]
pub struct User {
    /// `None` stands for this process's own environment.
    variables: Option<BTreeMap<String, OsString>>,
}

impl User {
    pub fn current() -> Self {
        Self::default()
    }

    pub fn with(variables: BTreeMap<String, OsString>) -> Self {
        Self { variables: Some(variables) }
    }

    /// Returns a variable's value, unless it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        match &self.variables {
            Some(variables) => variables.get(name).cloned(),
            None => std::env::var_os(name),
        }
        .filter(|value| !value.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.variable(name).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    /// Returns the folder that a variable names. A relative path is ignored, since it would depend on where a hook
    /// happens to run.
    pub fn folder(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.folder("HOME").or_else(|| self.folder("USERPROFILE"))
    }

    /// Returns the folder that `variable` names, or else `default` below the home folder.
    pub fn folder_or(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.folder(variable).or_else(|| Some(self.home()?.join(default)))
    }

    pub fn config(&self) -> Option<PathBuf> {
        Some(self.folder_or("XDG_CONFIG_HOME", ".config")?.join("inforce"))
    }

    pub fn state(&self) -> Option<PathBuf> {
        Some(self.folder_or("XDG_STATE_HOME", ".local/state")?.join("inforce"))
    }

    pub fn cache(&self) -> Option<PathBuf> {
        Some(self.folder_or("XDG_CACHE_HOME", ".cache")?.join("inforce"))
    }

    /// Reads a path from settings: `~/` is the home, and a relative one starts at `base`.
    pub fn expand(&self, written: &str, base: &Path) -> PathBuf {
        match (written.strip_prefix("~/"), self.home()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => base.join(written),
        }
    }

    /// Formats a path for people to read, with `~` for the home folder.
    pub fn abbreviate(&self, path: &Path) -> String {
        match self.home().filter(|home| home.parent().is_some()).and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => format!("~/{}", paths::shown(rest)),
            None => paths::shown(path),
        }
    }

    /// Finds a program on `PATH`. Relative entries are skipped, since a repository could put its own programs there.
    pub fn program(&self, name: impl AsRef<OsStr>) -> Option<PathBuf> {
        let path = self.variable("PATH")?;
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        which::which_in_global(name, std::env::join_paths(folders).ok()).ok()?.next()
    }
}

/// Turns a missing home folder into an error, for a command that cannot work without one of the user's folders.
pub fn needed<T>(in_home: Option<T>) -> Result<T> {
    in_home.ok_or_else(|| Error::new("there is no home folder").help("set HOME to an absolute path"))
}
