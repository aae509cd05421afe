//! Says where a machine keeps its managed settings and copies.

use std::path::{Path, PathBuf};

use super::ownership;
use crate::base::{Digest, Result, files};

/// These are the folder of the settings and the folder of the copies, on one system.
pub type Folders = [&'static str; 2];

#[derive(Debug, Clone)]
pub struct Machine {
    pub settings_folder: PathBuf,
    pub data_folder: PathBuf,
    /// The folders are in the tree of an image or a package. Whoever builds that decides who owns its files.
    pub is_image: bool,
}

impl Machine {
    pub const LINUX: Folders = ["/etc/inforce", "/var/lib/inforce"];
    pub const MACOS: Folders = ["/Library/Application Support/inforce", "/Library/Application Support/inforce/data"];
    /// Any user may create a folder in `C:\ProgramData`, but only an administrator may in `C:\Program Files`.
    pub const WINDOWS: Folders = [r"C:\Program Files\inforce", r"C:\Program Files\inforce\data"];

    pub fn this() -> Self {
        let folders = if cfg!(windows) {
            Self::WINDOWS
        } else if cfg!(target_os = "macos") {
            Self::MACOS
        } else {
            Self::LINUX
        };
        let [settings_folder, data_folder] = folders.map(PathBuf::from);
        Self { settings_folder, data_folder, is_image: false }
    }

    /// Returns a system's folders below `root`, which stands for `/` or `C:\`.
    pub fn image(root: &Path, folders: Folders) -> Self {
        let below_root = |folder: &str| {
            let names = folder.split(['/', '\\']).skip(1);
            root.join(names.collect::<PathBuf>())
        };
        let [settings_folder, data_folder] = folders.map(below_root);
        Self { settings_folder, data_folder, is_image: true }
    }

    pub fn settings_file(&self) -> PathBuf {
        self.settings_folder.join("config.toml")
    }

    /// Returns false only if there is surely no settings file. A file that cannot be reached has to be reported.
    pub fn has_settings(&self) -> bool {
        !self.settings_file().symlink_metadata().is_err_and(|cause| files::is_absent(&cause))
    }

    /// Returns the folder with the copies and the record of one library.
    pub(super) fn folder_of(&self, source: &str) -> PathBuf {
        self.data_folder.join("libraries").join(Digest::of(source).to_string())
    }

    /// Checks that nobody but root can change what is at a path.
    pub(super) fn check_owner(&self, path: &Path) -> Result<()> {
        if self.is_image { Ok(()) } else { ownership::check_path(path) }
    }
}
