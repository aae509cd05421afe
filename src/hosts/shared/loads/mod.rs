//! The pieces from which each host's model of its own loading is built.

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

/// Whether a host finds a skill and can read it. `looks_in` says which folders' skills it looks at.
pub fn lists_skill(about: &About, rule: &Rule, looks_in: impl Fn(&RepoPath) -> bool) -> bool {
    if !skill_flaws::is_in_folder_of(about, rule) || !looks_in(&rule.origin.folder) {
        return false;
    }
    !skill_flaws::of_file(rule).into_iter().any(|flaw| flaw.is_fatal_in(about))
}

/// The folders down to the start, from the nearest that holds one of `markers`.
///
/// Some hosts take any entry called `.git` for the project's root, even an empty folder that git passes over.
pub fn chain_from_marker(place: Place<'_>, markers: &[String]) -> Vec<PathBuf> {
    let mut chain = place.project.chain();
    // The root needs no look: it is what `.git` leads to, unless a folder below it has one.
    let is_marked = |at: usize, marker: &String| (at == 0 && marker == ".git") || chain[at].join(marker).exists();
    let top = (0..chain.len()).rfind(|at| markers.iter().any(|marker| is_marked(*at, marker)));
    chain.split_off(top.unwrap_or(chain.len() - 1))
}

/// The names that a setting gives for a project's root, or else `.git`.
pub fn root_markers(setting: &Value) -> Vec<String> {
    if setting.is_array() { parse::strings(setting) } else { vec![".git".to_owned()] }
}
