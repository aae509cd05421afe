//! The pieces from which each host's model of its own loading is built.

mod loading;
mod path_rules;
mod reading;
mod settings;

use std::path::PathBuf;

pub use self::loading::{Imports, Loading, whole_word};
pub use self::path_rules::{any_matches, is_unchanged, patterns, reads_alike, user_rules};
pub use self::reading::{LinkedFolders, RuleFile, read, read_bytes, rule_folder, rule_folder_where, text_of};
pub use self::settings::{context_names, folder_trust, two_settings};
use super::{About, Place};
use crate::effects::Touch;
use crate::repo::RepoPath;
use crate::rules::{Layer, Rule};

/// The folders between the start folder and a touched path, outermost first.
pub fn folders_to(touch: &Touch, place: Place<'_>) -> Vec<PathBuf> {
    let start = &place.project.start;
    let touched = touch.folder();
    let below_start = touched.chain().filter(|folder| folder != start && folder.is_in(start));
    below_start.map(|folder| folder.under(&place.project.root)).collect()
}

pub fn is_projects(rule: &Rule) -> bool {
    matches!(rule.origin.layer, Layer::Repository | Layer::Nested)
}

/// Whether a skill is in one of the host's folders. `looks_in` says which folders' skills it looks at.
pub fn lists_skill(about: &About, rule: &Rule, looks_in: impl Fn(&RepoPath) -> bool) -> bool {
    let origin = &rule.origin;
    let Some(path) = &origin.path else { return false };
    let is_in_skill_folder = about.skill_folders.iter().any(|folder| path.is_in(&origin.folder.join(folder)));
    origin.format.is_skill() && is_in_skill_folder && looks_in(&origin.folder)
}
