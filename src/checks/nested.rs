//! This module finds the subfolders whose own rules must be watched, even though no call has touched them.

use std::path::Path;

use super::kinds;
use crate::base::files;
use crate::effects::snapshot::Snapshots;
use crate::repo::RepoPath;
use crate::rules::formats::{self, own};
use crate::rules::{Layer, Origin};

/// We try at most this many rule files in one folder.
const MAX_FILES: usize = 2_000;

/// Returns the folders below `root` whose `.inforce/rules/` holds a check.
pub fn nested_folders(snapshots: &Snapshots<'_>, root: &Path, session: &str) -> Vec<RepoPath> {
    snapshots.folders_with(own::FOLDER, session, &|folder| {
        let rules = files::below(&folder.join(own::FOLDER).under(root), MAX_FILES);
        rules.iter().any(|file| holds_a_check(file))
    })
}

/// Guesses whether a file holds a rule with a check. This is only a hint, since the stack reads the folder itself
/// and applies its own limits on trust.
fn holds_a_check(file: &Path) -> bool {
    if file.is_symlink() {
        return true;
    }
    let Ok(Some(text)) = files::read_text(file) else { return false };
    let origin = Origin {
        layer: Layer::Nested,
        source: String::new(),
        file: file.to_owned(),
        path: None,
        folder: RepoPath::ROOT,
        format: &own::RULES,
    };
    let Some(rule) = formats::read(String::new(), origin, &text, &mut Vec::new()) else { return false };
    !kinds::of(&rule).is_empty()
}
