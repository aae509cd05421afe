//! Works out which files one entry of the `include` setting names.

use std::path::PathBuf;

use super::exclude::Exclusions;
use super::settings::Listed;
use super::wildcard;
use crate::base::{User, files};
use crate::repo::RepoPath;
use crate::rules::formats;

/// Returns the entry as an absolute path or pattern. `docs/**` means the folder `docs`.
pub fn pattern(entry: &Listed, exclusions: &Exclusions<'_>, user: &User) -> PathBuf {
    user.expand(entry.source.trim_end_matches("/**"), exclusions.root)
}

/// A folder stands for the rule files in it, or for its Markdown files if it has none.
pub fn files(entry: &Listed, exclusions: &Exclusions<'_>, user: &User) -> Vec<PathBuf> {
    let is_rule =
        |file: &PathBuf| RepoPath::within(exclusions.root, file).is_some_and(|path| formats::classify(&path).is_some());
    let mut named = Vec::new();
    for path in wildcard::expand(&pattern(entry, exclusions, user), true) {
        if !path.is_dir() {
            named.push(path);
            continue;
        }
        let mut inside = files::below(&path, wildcard::MAX_PATHS);
        if inside.iter().any(is_rule) {
            inside.retain(is_rule);
        } else {
            inside.retain(|file| file.extension().is_some_and(|ending| ending == "md"));
        }
        named.extend(inside);
    }
    named
}

/// Checks whether an entry leaves the project or names a git-ignored file.
pub fn reaches_out(entry: &Listed, exclusions: &Exclusions<'_>, user: &User) -> bool {
    let is_inside = files::tidy(&pattern(entry, exclusions, user)).starts_with(exclusions.root);
    !is_inside || files(entry, exclusions, user).iter().any(|file| exclusions.admit(&files::resolve(file)).is_err())
}
