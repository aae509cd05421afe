//! This module defines the type for a path inside the project.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::files;

/// The path is relative to the project's root, with `/` between its parts and no `.` or `..`. The root itself is the
/// empty path.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(String);

impl RepoPath {
    pub const ROOT: Self = Self(String::new());

    /// Returns `None` if the path is absolute or climbs above the root.
    pub fn new(relative: impl AsRef<Path>) -> Option<Self> {
        let mut parts = Vec::new();
        for part in relative.as_ref().components() {
            match part {
                Component::Normal(name) => parts.push(name.to_string_lossy()),
                Component::CurDir => {}
                Component::ParentDir => drop(parts.pop()?),
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(Self(parts.join("/")))
    }

    pub fn within(root: &Path, absolute: &Path) -> Option<Self> {
        Self::new(absolute.strip_prefix(root).ok()?)
    }

    /// `names` comes from a folder listing or from our own tables, so it needs no tidying.
    pub fn join(&self, names: &str) -> Self {
        if self.is_root() { Self(names.to_owned()) } else { Self([&self.0, "/", names].concat()) }
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        if self.is_root() { root.to_owned() } else { root.join(&self.0) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned())
    }

    pub fn depth(&self) -> usize {
        if self.is_root() { 0 } else { self.0.matches('/').count() + 1 }
    }

    /// Returns the root, each folder on the way down, and this path itself.
    pub fn chain(&self) -> impl Iterator<Item = Self> + '_ {
        let slashes = self.0.match_indices('/').map(|(at, _)| at);
        let own_end = if self.is_root() { None } else { Some(self.0.len()) };
        std::iter::once(0).chain(slashes).chain(own_end).map(|end| Self(self.0[..end].to_owned()))
    }

    /// Returns the part of this path below `folder`, which is empty for the folder itself.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&folder.0)?;
        if folder.is_root() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// Works like `below`, but ignores letter case if the disk does.
    pub fn below_on_disk(&self, folder: &Self) -> Option<&str> {
        if !files::folds_case() {
            return self.below(folder);
        }
        let mut names = self.0.splitn(folder.depth() + 1, '/');
        for wanted in folder.0.split('/').take(folder.depth()) {
            if names.next()?.to_lowercase() != wanted.to_lowercase() {
                return None;
            }
        }
        Some(names.next().unwrap_or_default())
    }

    pub fn is_in(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }
}

impl TryFrom<String> for RepoPath {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::new(text).ok_or("the path leaves the project")
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}
