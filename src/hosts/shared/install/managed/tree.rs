//! Says where an administrator's folder is, on this machine or in a tree that will be copied to others.

use std::path::{Path, PathBuf};

use crate::base::{Error, Result, files, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Linux,
    Macos,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };

    pub fn title(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::Macos => "macOS",
            Self::Windows => "Windows",
        }
    }

    /// Returns the folder above all of an administrator's files.
    fn top(self) -> &'static str {
        if self == Self::Windows { "C:/" } else { "/" }
    }
}

/// Holds a folder's absolute path on each system, with `/` between its parts.
#[derive(Clone, Copy)]
pub struct Folder {
    pub linux: &'static str,
    pub macos: &'static str,
    pub windows: Option<&'static str>,
}

impl Folder {
    pub fn on(self, system: System) -> Option<&'static str> {
        match system {
            System::Linux => Some(self.linux),
            System::Macos => Some(self.macos),
            System::Windows => self.windows,
        }
    }

    /// Returns the folder on this machine.
    pub fn here(self) -> Option<PathBuf> {
        self.on(System::CURRENT).map(PathBuf::from)
    }
}

/// A tree is the disk of the machine on which the hooks will run.
#[derive(Debug, Clone)]
pub struct Tree {
    pub system: System,
    /// This folder stands for the top of that disk. It is `None` if the machine is this one.
    pub root: Option<PathBuf>,
}

impl Tree {
    pub const THIS_MACHINE: Self = Self { system: System::CURRENT, root: None };

    pub fn top(&self) -> &Path {
        self.root.as_deref().unwrap_or(Path::new(self.system.top()))
    }

    /// Returns where we find or write what the machine will have at `path`.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.top().join(path.strip_prefix(self.system.top()).unwrap_or(path).trim_start_matches('/'))
    }

    /// Returns the path that a file of the tree will have on the machine. This reverses [`Self::locate`].
    pub fn final_path(&self, file: &Path) -> String {
        let below = file.strip_prefix(self.top()).unwrap_or(file);
        format!("{}{}", self.system.top(), paths::shown(below))
    }

    /// Fails if a link would take a write out of the tree. In an image, an absolute link leads to this machine's files.
    pub fn check_inside(&self, file: &Path) -> Result<()> {
        if self.root.as_ref().is_none_or(|root| files::resolve(file).starts_with(root)) {
            return Ok(());
        }
        Err(Error::new("a link leads out of the tree").in_file(file).help("make the link relative, or replace it"))
    }

    pub fn folder(&self, folder: Folder) -> Option<PathBuf> {
        folder.on(self.system).map(|path| self.locate(path))
    }
}
