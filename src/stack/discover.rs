//! Finds the project's own rule files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::reader::{Bounds, Reader};
use super::request::Request;
use super::rule_file;
use super::tree::{File, Tree};
use crate::base::files::{self, folds_case};
use crate::repo::RepoPath;
use crate::rules::formats::{self, Format, Layout};

/// Rules can be found under these names in a folder: `AGENTS.md`, `.cursor` and so on.
static FIRST_NAMES: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    formats::ALL.iter().flat_map(|format| format.locations()).map(|location| first_name(location)).collect()
});

/// This maps each of the [`FIRST_NAMES`] that a folder contains to its file type.
type Present = BTreeMap<&'static str, FileType>;

/// We list a folder whose size is at most this many bytes. On most file systems, that is 100 to 200 names.
const SMALL_FOLDER: u64 = 4096;
/// Listing stops after this many names, because on some file systems a folder's size is meaningless.
const MAX_LISTED: usize = 512;

pub fn read_project(reader: &mut Reader<'_>, start: &RepoPath, request: &Request) {
    if request.everything {
        return walk(reader, request.skills);
    }
    let exclusions = reader.exclusions;
    let wanted: BTreeSet<RepoPath> = request.folders.iter().chain([start]).flat_map(RepoPath::chain).collect();
    let mut entered = BTreeSet::new();
    // A folder sorts before everything inside it, so parents are visited first.
    for folder in wanted {
        if !folder.is_root() && !entered.contains(&folder.parent()) {
            continue;
        }
        let on_disk = folder.under(exclusions.root);
        if let Ok(about) = on_disk.symlink_metadata()
            && about.is_dir()
            && !exclusions.is_closed(&folder)
        {
            read_folder(reader, &folder, &list_folder(&on_disk, about.len()), request.skills);
            entered.insert(folder);
        }
    }
    // An earlier event found these files, so their folders need not be searched again.
    for path in &request.files {
        if let Some((folder, format)) = formats::classify(path)
            && !entered.contains(&folder)
            && let Some(real) = existing(reader, path, true)
        {
            read_unless_listed(reader, path.clone(), real, &folder, format);
        }
    }
}

fn walk(reader: &mut Reader<'_>, with_skills: bool) {
    let exclusions = reader.exclusions;
    let mut folders = vec![RepoPath::ROOT];
    while let Some(folder) = folders.pop() {
        let entries = files::entries(&folder.under(exclusions.root));
        let present = entries.iter().filter_map(|(name, kind)| Some((*FIRST_NAMES.get(name.as_str())?, *kind)));
        read_folder(reader, &folder, &present.collect(), with_skills);
        let below = entries.iter().rev().filter(|(_, kind)| kind.is_dir()).map(|(name, _)| folder.join(name));
        folders.extend(below.filter(|below| !exclusions.skips_folder(below)));
    }
}

/// Finds the names in a folder under which rules can be. Listing a small folder is faster than looking up some thirty
/// names, but listing one with 100,000 files is slower.
fn list_folder(folder: &Path, size: u64) -> Present {
    if size <= SMALL_FOLDER
        && let Some(present) = list(folder)
    {
        return present;
    }
    let look_up = |name: &&'static str| Some((*name, folder.join(name).symlink_metadata().ok()?.file_type()));
    FIRST_NAMES.iter().filter_map(look_up).collect()
}

/// Returns `None` if the folder cannot be listed or turns out to be large.
fn list(folder: &Path) -> Option<Present> {
    let mut present = Present::new();
    for (count, entry) in fs::read_dir(folder).ok()?.enumerate() {
        if count == MAX_LISTED {
            return None;
        }
        let entry = entry.ok()?;
        if let Some(name) = entry.file_name().to_str().and_then(|name| FIRST_NAMES.get(name)) {
            present.insert(name, entry.file_type().ok()?);
        }
    }
    Some(present)
}

/// Reads the rule files of one folder. Git is consulted only if the folder has a rule file, so most hooks read none of
/// git's files.
fn read_folder(reader: &mut Reader<'_>, folder: &RepoPath, present: &Present, with_skills: bool) {
    if present.is_empty() {
        return;
    }
    let exclusions = reader.exclusions;
    for format in formats::ALL.into_iter().filter(|format| with_skills || !format.is_skill()) {
        for location in format.locations() {
            let Some(first) = present.get(first_name(location)) else { continue };
            let path = folder.join(location);
            if path.under(exclusions.root).symlink_metadata().is_err() || exclusions.lists_all_of(&path) {
                continue;
            }
            let only_tracked = exclusions.takes_only_tracked(folder);
            let counts = |path: &RepoPath| !only_tracked || exclusions.is_tracked(path);
            if !counts(&path) {
                continue;
            }
            let Some(real) = existing(reader, &path, first.is_symlink()) else { continue };
            for (path, real) in files_at(reader, path, real, folder, format) {
                // Git tracks a link, and not the paths that lead through it.
                if counts(&path) || RepoPath::within(exclusions.root, &real).is_some_and(|target| counts(&target)) {
                    read_unless_listed(reader, path, real, folder, format);
                }
            }
        }
    }
}

/// Returns the rule files at one of a format's locations. Each comes as its path and the file that the path resolves
/// to.
fn files_at(
    reader: &mut Reader<'_>,
    path: RepoPath,
    real: PathBuf,
    folder: &RepoPath,
    format: &'static Format,
) -> Vec<(RepoPath, PathBuf)> {
    match format.layout {
        // Cline also takes a single file in place of its folder.
        Layout::Tree { folder: name, .. } if !name.contains('/') && real.is_file() => vec![(path, real)],
        Layout::Tree { skip, .. } => {
            let tree = Tree {
                folder: &real,
                source: path.as_str(),
                format,
                bounds: Bounds::Project,
                is_linked: real != path.under(reader.exclusions.root),
                is_nested: !folder.is_root(),
            };
            let is_skipped = |file: &File| file.name.split_once('/').is_some_and(|(top, _)| skip.contains(&top));
            let found = tree.files(reader).into_iter().filter(|file| !is_skipped(file));
            found.map(|file| (path.join(&file.name), file.real)).collect()
        }
        Layout::Skills(_) => {
            let names = files::entries(&real).into_iter().map(|(name, _)| format!("{name}/SKILL.md"));
            let skills = names.filter(|name| real.join(name).exists()).map(|name| path.join(&name));
            skills.filter_map(|skill| existing(reader, &skill, true).map(|real| (skill, real))).collect()
        }
        // `.claude/CLAUDE.md` governs the parent of `.claude`, so it does not count as a nested CLAUDE.md.
        _ if formats::classify(&path).is_some_and(|(governed, _)| governed != *folder) => Vec::new(),
        _ => vec![(path, real)],
    }
}

/// Resolves a path if it exists under exactly that name. `may_be_linked` says that one of its parent folders may be a
/// link.
fn existing(reader: &mut Reader<'_>, path: &RepoPath, may_be_linked: bool) -> Option<PathBuf> {
    let file = path.under(reader.exclusions.root);
    let is_link = file.symlink_metadata().ok()?.is_symlink();
    if folds_case() && !files::entries(file.parent()?).iter().any(|(name, _)| name == path.name()) {
        return None;
    }
    if is_link || may_be_linked && dunce::canonicalize(&file).ok()? != file {
        return reader.follow(&file, path.as_str(), Bounds::Project);
    }
    Some(file)
}

fn read_unless_listed(
    reader: &mut Reader<'_>,
    path: RepoPath,
    real: PathBuf,
    folder: &RepoPath,
    format: &'static Format,
) {
    let is_personal = reader.skips_ignored && reader.exclusions.git_ignores(&path, false);
    if !is_personal && !reader.exclusions.lists(&path) {
        rule_file::read_in_project(reader, path, real, folder, format);
    }
}

fn first_name(location: &str) -> &str {
    location.split('/').next().unwrap_or(location)
}
