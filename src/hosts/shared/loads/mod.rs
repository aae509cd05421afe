//! Provides the shared pieces for modelling what each host loads by itself.

mod false_imports;
mod loading;
mod path_rules;
mod reading;
mod settings;
mod skill_room;

use std::path::PathBuf;

use serde_json::Value;

pub use self::false_imports::FalseImports;
pub use self::loading::{Imports, Loading, whole_word};
pub use self::path_rules::{any_matches, is_unchanged, patterns, reads_alike, user_rules};
pub use self::reading::{LinkedFolders, RuleFile, read, read_bytes, rule_folder, rule_folder_where, text_of};
pub use self::settings::{context_names, folder_trust, two_settings};
pub use self::skill_room::listed_skills;
use super::skill_flaws;
use crate::base::parse;
use crate::effects::Touch;
use crate::hosts::{About, Place};
use crate::repo::RepoPath;
use crate::rules::{Layer, Rule};

/// Returns the folders between the start folder and a touched path, outermost first.
pub fn folders_to(touch: &Touch, place: Place<'_>) -> Vec<PathBuf> {
    let start = &place.project.start;
    let touched = touch.folder();
    let below_start = touched.chain().filter(|folder| folder != start && folder.is_in(start));
    below_start.map(|folder| folder.under(&place.project.root)).collect()
}

pub fn is_projects(rule: &Rule) -> bool {
    matches!(rule.origin.layer, Layer::Repository | Layer::Nested)
}

/// Checks whether a host finds a skill and can read it. `looks_in` says in which folders the host looks for skills.
pub fn lists_skill(about: &About, rule: &Rule, looks_in: impl Fn(&RepoPath) -> bool) -> bool {
    if !skill_flaws::is_in_folder_of(about, rule) || !looks_in(&rule.origin.folder) {
        return false;
    }
    !skill_flaws::of_file(rule).into_iter().any(|flaw| flaw.is_fatal_in(about))
}

/// Returns the folders from the nearest one that contains any of `markers` down to the start folder.
///
/// Some hosts treat any entry called `.git` as the mark of the project's root, even an empty folder that git ignores.
pub fn chain_from_marker(place: Place<'_>, markers: &[String]) -> Vec<PathBuf> {
    let mut chain = place.project.chain();
    // The root always counts as having `.git`, so we do not check the disk for it. A folder below it that has one takes
    // precedence.
    let is_marked = |at: usize, marker: &String| (at == 0 && marker == ".git") || chain[at].join(marker).exists();
    let top = (0..chain.len()).rfind(|at| markers.iter().any(|marker| is_marked(*at, marker)));
    chain.split_off(top.unwrap_or(chain.len() - 1))
}

/// Returns the names that mark a project's root according to a setting, or else `.git`.
pub fn root_markers(setting: &Value) -> Vec<String> {
    if setting.is_array() { parse::strings(setting) } else { vec![".git".to_owned()] }
}
