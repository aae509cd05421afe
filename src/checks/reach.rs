//! This module decides which files and folders a rule's paths reach, so that other folders can be skipped.

use crate::repo::{RepoPath, Selection};
use crate::rules::Scope;
use crate::rules::glob::Glob;

/// Installers fill these folders. A project without git may have no `.gitignore` that names them.
const INSTALLED: [&str; 3] = ["node_modules", ".venv", "__pycache__"];

impl Selection for Scope {
    fn enters(&self, folder: &RepoPath) -> bool {
        if self.folder.is_in(folder) {
            return true;
        }
        let Some(below) = folder.below(&self.folder) else { return false };
        let globs = self.globs.as_deref().unwrap_or_default();
        let is_named = || globs.iter().any(|glob| !glob.negated && glob.written.contains(folder.name()));
        if INSTALLED.contains(&folder.name()) && !is_named() {
            return false;
        }
        // A nested rule's globs may be read from its folder or from the root.
        let spellings = [below, folder.as_str()];
        let reaches = |glob: &Glob| !glob.negated && spellings.iter().any(|path| glob.may_match_below(path));
        let excludes = |glob: &Glob| glob.negated && spellings.iter().any(|path| glob.matches_all_below(path));
        self.globs.is_none() || globs.iter().any(reaches) && !globs.iter().any(excludes)
    }

    fn wants(&self, file: &RepoPath) -> bool {
        self.governs(file, false)
    }
}
