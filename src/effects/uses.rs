//! A use is what a call's text says about a path, before anything has been looked up on the disk.

use std::path::PathBuf;

use super::call::Edit;

/// Paths are absolute, and may hold wildcards.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Use {
    Read(PathBuf),
    /// The word counts as a read only if it turns out to name something.
    Named(PathBuf),
    /// A file is created or changed. Nothing happens to a folder.
    Write(PathBuf),
    /// A file is created or changed, and the new text is known.
    Edit(PathBuf, Edit),
    /// A file is changed, or some of the files in a folder, as by `git restore`.
    Rewrite(PathBuf),
    /// A formatter or a linter's fix changes a file, or some of the files in a folder.
    Format(PathBuf),
    /// A file goes away. Nothing happens to a folder.
    Unlink(PathBuf),
    /// A file, or a folder with all that is in it, goes away.
    Remove(PathBuf),
    Put(Put),
}

/// A put is a copy, a link, or the destination half of a move.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Put {
    pub from: PathBuf,
    /// This is the new name, or the folder that the source goes into.
    pub to: PathBuf,
    /// `to` is a folder even if it does not exist yet.
    pub is_into_folder: bool,
    /// The files that match these rsync patterns are left out.
    pub except: Vec<String>,
}

impl Use {
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Read(_) | Self::Named(_))
    }

    /// Returns the path that is read or changed.
    pub fn path(&self) -> &PathBuf {
        match self {
            Self::Read(path)
            | Self::Named(path)
            | Self::Write(path)
            | Self::Edit(path, _)
            | Self::Rewrite(path)
            | Self::Format(path)
            | Self::Unlink(path)
            | Self::Remove(path) => path,
            Self::Put(put) => &put.to,
        }
    }
}
