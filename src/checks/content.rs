//! This module reads a file's text, and defines the part of it that the checks keep.

use std::path::Path;

use super::marks::{Mark, growth};
use crate::base::{files, text};
use crate::effects::snapshot::MAX_FILE;
use crate::repo::RepoPath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Text {
    /// Every line ends in `\n`. It is empty for a file that is absent, binary or a link.
    Known(String),
    /// The file is too large, or cannot be read.
    Unknown,
}

impl Text {
    pub fn of(bytes: Vec<u8>) -> Self {
        Self::unless_binary(bytes, false).unwrap_or(Self::Known(String::new()))
    }

    /// Tells text from binary as git does, by a zero byte near the start. Git's attributes may declare a file to be text.
    pub fn unless_binary(mut bytes: Vec<u8>, is_declared_text: bool) -> Option<Self> {
        let is_too_large = bytes.len() as u64 > MAX_FILE;
        if bytes[..bytes.len().min(text::BINARY_HEAD)].contains(&0) {
            // Git treats UTF-16 as binary, but it has lines.
            match text::decode(&bytes[..bytes.len().min(MAX_FILE as usize)]) {
                Ok(text) if !is_too_large => return Some(Self::Known(text)),
                Err(_) if !is_declared_text => return None,
                _ => {}
            }
        }
        if is_too_large {
            return Some(Self::Unknown);
        }
        bytes.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        Some(text::decode(bytes).map_or(Self::Unknown, Self::Known))
    }

    pub fn on_disk(root: &Path, path: &RepoPath) -> Self {
        let file = path.under(root);
        if file.symlink_metadata().is_ok_and(|about| !about.is_file()) {
            return Self::Known(String::new());
        }
        match files::read(&file, MAX_FILE) {
            Ok(bytes) => Self::of(bytes),
            // A name that is not UTF-8 has lost a byte in conversion, so the file cannot be found by that name.
            Err(_) if path.as_str().contains(char::REPLACEMENT_CHARACTER) => Self::Unknown,
            Err(cause) if files::is_absent(&cause) => Self::Known(String::new()),
            Err(_) => Self::Unknown,
        }
    }
}

/// This is one version of a file, as the checks see it. [`super::Engine::scan`] makes it from a text.
#[derive(Debug, Clone)]
pub enum Content {
    /// No check reads this file, or a prediction cannot tell what it will hold.
    NotRead,
    /// The file is too large, or cannot be read.
    Unreadable,
    Scanned {
        /// These are the matches of all checks.
        marks: Vec<Mark>,
        /// The text is kept only if there are marks. A snapshot never stores it.
        text: String,
    },
}

impl Content {
    /// This is the content of a file that is not there.
    pub const EMPTY: Self = Self::Scanned { marks: Vec::new(), text: String::new() };

    pub fn marks(&self) -> &[Mark] {
        if let Self::Scanned { marks, .. } = self { marks } else { &[] }
    }

    /// Checks whether a file on the disk has this content without marks because it has no text, and not for being empty.
    /// That holds only where a check marks every text, as those on whole files do.
    pub fn is_opaque(&self, root: &Path, path: &RepoPath) -> bool {
        let is_filled = || path.under(root).symlink_metadata().is_ok_and(|about| !about.is_file() || about.len() > 0);
        matches!(self, Self::Scanned { marks, .. } if marks.is_empty()) && is_filled()
    }

    /// Counts the lines of a second old version as old too, such as that of a merge's other parent.
    pub fn with_lines_of(self, other: Self) -> Self {
        match (self, other) {
            (Self::Scanned { marks, text }, Self::Scanned { marks: others, .. }) => {
                Self::Scanned { marks: growth::union(marks, others), text }
            }
            (this, _) => this,
        }
    }
}
