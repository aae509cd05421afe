//! This module works out which packages of a workspace a run is limited to, by its folder or by an option such as
//! `--filter`.

use std::path::Path;

use super::results::Run;
use crate::base::{files, parse};
use crate::effects::Command;
use crate::effects::commands::{Program, UNKNOWN};
use crate::repo::{GitFolders, Index, RepoPath};
use crate::rules::Scope;

/// A folder with one of these files is a package.
const MANIFESTS: [&str; 10] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "go.mod",
    "composer.json",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "mix.exs",
];
/// We read no more manifests than this to find a package by its name.
const MAX_MANIFESTS: usize = 2000;

/// Returns the packages that a run is limited to. The list is empty if the run covers all packages, or if we cannot
/// tell.
pub fn of(command: &Command, matched: &Program, root: &Path) -> Vec<RepoPath> {
    let programs = command.programs();
    let Some(folder) = command.workplace() else { return Vec::new() };
    let filters: Vec<&str> = programs.iter().flat_map(Program::package_filters).collect();
    if !filters.is_empty() {
        let packages: Option<Vec<RepoPath>> = filters.iter().map(|filter| chosen_by(filter, &folder, root)).collect();
        return packages.unwrap_or_default();
    }
    let Some(package) = holding(&folder, root) else { return Vec::new() };
    // A script from outside the package does the same wherever it is started.
    let script = matched.path.as_ref().map(|path| files::resolve(&folder.join(path)));
    let is_shared_script = script.is_some_and(|file| file.starts_with(root) && !file.starts_with(package.under(root)));
    if is_shared_script || programs.iter().any(Program::is_for_all_packages) { Vec::new() } else { vec![package] }
}

/// Returns the reason why a run does not count for these changed files, if it does not.
pub fn counts(run: &Run, changed: &[RepoPath], scope: &Scope, root: &Path) -> Result<(), String> {
    let Some(first) = run.packages.first() else { return Ok(()) };
    let holds_a_change = changed.iter().any(|file| run.packages.iter().any(|package| file.is_in(package)));
    // If no changed file is in any package, there is no better place to run it.
    let has_a_package = |file: &RepoPath| file.parent().chain().any(|folder| is_package(&folder.under(root)));
    let has_a_better_place = !scope.folder.is_root() || changed.iter().any(has_a_package);
    if holds_a_change || changed.is_empty() || !has_a_better_place {
        return Ok(());
    }
    Err(format!("it was limited to the package {first}, which holds none of the changed files"))
}

fn is_package(folder: &Path) -> bool {
    MANIFESTS.iter().any(|manifest| folder.join(manifest).is_file())
}

/// Returns the nearest package at or above a folder. The root does not count as a package, since it holds every file.
fn holding(folder: &Path, root: &Path) -> Option<RepoPath> {
    let path = RepoPath::within(root, &files::resolve(folder))?;
    path.chain().skip(1).filter(|above| is_package(&above.under(root))).last()
}

/// Returns the package that a filter selects. It returns `None` unless the filter names a single package, so `web...`
/// and `@shop/*` give `None`.
fn chosen_by(filter: &str, folder: &Path, root: &Path) -> Option<RepoPath> {
    if filter.contains("...") || filter.contains(['*', '!', '[', UNKNOWN]) {
        return None;
    }
    let as_path = folder.join(filter.trim_matches(['{', '}']));
    if is_package(&as_path) {
        return holding(&as_path, root);
    }
    let index = GitFolders::of(root).and_then(|git| Index::open(&git));
    let tracked = index.iter().flat_map(Index::entries).filter_map(|entry| RepoPath::new(entry.path()?));
    let manifests = tracked.filter(|path| MANIFESTS[..3].contains(&path.name())).take(MAX_MANIFESTS);
    // A package's scope may be left out: `web` is `@shop/web`.
    let is_meant = |name: String| name == filter || name.rsplit_once('/').is_some_and(|(_, name)| name == filter);
    let mut named = manifests.filter(|manifest| name_in(&manifest.under(root)).is_some_and(is_meant));
    Some(named.next()?.parent()).filter(|package| !package.is_root())
}

fn name_in(manifest: &Path) -> Option<String> {
    let content = parse::settings(manifest);
    let names = [&content["name"], &content["package"]["name"], &content["project"]["name"]];
    Some(names.into_iter().find_map(|name| name.as_str())?.to_owned())
}
