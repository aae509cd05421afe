//! This module matches paths against one list of patterns in the syntax of `.gitignore`.

use std::path::Path;

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;

use crate::base::files;

#[derive(Debug, Default)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        Self::parse(lines.collect::<Vec<_>>().join("\n").as_bytes())
    }

    /// A file that cannot be read has no patterns.
    pub(super) fn read(file: &Path) -> Self {
        Self::parse(&files::read(file, files::MAX_FILE).unwrap_or_default())
    }

    fn parse(bytes: &[u8]) -> Self {
        Self(gix_ignore::parse(bytes, false).map(|(pattern, _line, _kind)| pattern).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether the last pattern that matches this exact path ignores it, or `None` if no pattern matches.
    pub(super) fn verdict(&self, path: &str, is_folder: bool, folds_case: bool) -> Option<bool> {
        let case = if folds_case { Case::Fold } else { Case::Sensitive };
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let matches = |pattern: &&Pattern| {
            let mode = Mode::NO_MATCH_SLASH_LITERAL;
            pattern.matches_repo_relative_path(path.into(), name_start, Some(is_folder), case, mode)
        };
        self.0.iter().rfind(matches).map(|pattern| !pattern.is_negative())
    }

    /// Checks whether the patterns match the file at the relative `path`, or a folder above it.
    pub fn covers(&self, path: &str, folds_case: bool) -> bool {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.any(|folder| self.verdict(folder, true, folds_case) == Some(true))
            || self.verdict(path, false, folds_case) == Some(true)
    }
}
