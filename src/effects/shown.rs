//! This module describes the files whose content a call shows to the model.
//!
//! A path is kept as the call wrote it. Only a rule with `read` has it looked up on the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::repo::{Project, RepoPath};
use crate::stack::wildcard::{self, MAX_LOOKUPS, lookups_for};

/// Each path is absolute.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Shown {
    /// A tool reads this file. For a folder it shows only names.
    File(PathBuf),
    /// A shell word or a search tool's argument names a file or a folder, and may hold wildcards.
    Pattern(PathBuf),
}

/// This is one of the project's paths that a call shows.
pub struct ShownPath {
    pub path: RepoPath,
    /// The call searches all the files in this folder.
    pub is_folder: bool,
}

/// Returns the project's paths that a call shows, both as they are written and with their links resolved.
pub fn shown_paths(shown: &[Shown], project: &Project) -> Vec<ShownPath> {
    let mut lookups = 0;
    let mut seen = HashSet::new();
    let mut located = Vec::new();
    for shown in shown.iter().filter(|shown| seen.insert(*shown)) {
        let paths = match shown {
            Shown::File(path) if path.is_dir() => Vec::new(),
            Shown::File(path) => vec![path.clone()],
            Shown::Pattern(pattern) => matches_or_itself(pattern, project, &mut lookups),
        };
        for path in paths {
            let is_folder = path.is_dir();
            located.extend(project.locate(&path).into_iter().map(|path| ShownPath { path, is_folder }));
        }
    }
    located
}

/// A pattern without matches still counts, since git can show a file that is gone from the disk.
fn matches_or_itself(pattern: &Path, project: &Project, lookups: &mut usize) -> Vec<PathBuf> {
    let below_root = pattern.strip_prefix(&project.root).unwrap_or(pattern).to_string_lossy();
    let mut found = Vec::new();
    if wildcard::has_wildcard(&below_root) && *lookups <= MAX_LOOKUPS {
        found = wildcard::expand(pattern, false);
        *lookups += lookups_for(&below_root, found.len());
    }
    if found.is_empty() {
        return vec![pattern.to_owned()];
    }
    // `cat *` prints no folder, and `grep -r KEY *` is a search of everything.
    found.retain(|path| !path.is_dir());
    found
}

/// Returns what a search's filter, such as `**/*.pem`, matches at the top of its folder.
///
/// Returns `None` for a filter that takes every file or leaves some out, since that is a search of the whole folder.
pub(super) fn aimed_at_by(filter: &str) -> Option<String> {
    let filter = filter.replace("**/", "");
    let takes_every_file = filter.chars().all(|sign| sign == '*' || sign == '.');
    if takes_every_file || filter.starts_with('!') { None } else { Some(filter.replace("**", "*")) }
}
