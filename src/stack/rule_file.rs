//! Reads one rule file, and what it imports.

use std::path::{Path, PathBuf};

use super::imports;
use super::reader::{Bounds, Reader};
use crate::repo::RepoPath;
use crate::rules::Origin;
use crate::rules::formats::{self, Format, own};

pub fn read(reader: &mut Reader<'_>, id: String, mut origin: Origin, bounds: Bounds<'_>) {
    let Some(mut text) = reader.text_of(&origin.file, &origin.source) else { return };
    if let Some(target) = pointed_at(&origin.file, &text) {
        let Some(real) = reader.follow_from(&origin.file, &target, &origin.source, bounds) else { return };
        let Some(linked) = reader.text_of(&real, &origin.source) else { return };
        origin.file = real;
        text = linked;
    }
    let Some(rule) = formats::read(id, origin, &text, &mut reader.faults) else { return };
    if let Some(rule) = reader.without_copies(rule) {
        reader.keep(rule);
        imports::follow_last(reader, bounds);
    }
}

/// Reads the project's file at `path`, which resolves to `file` and governs `folder`.
pub fn read_in_project(
    reader: &mut Reader<'_>,
    path: RepoPath,
    file: PathBuf,
    folder: &RepoPath,
    format: &'static Format,
) {
    let own_name = if format.has_ids { path.below(&folder.join(own::FOLDER)) } else { None };
    let id = own_name.map_or_else(|| path.as_str().to_owned(), own_id);
    read(reader, id, Origin::in_project(path, file, folder, format), Bounds::Project);
}

/// Returns the id of a rule in our own format, given its path below the rules folder.
pub fn own_id(name: &str) -> String {
    name.strip_suffix(".md").unwrap_or(name).to_owned()
}

/// Returns the target of a link that git checked out as a plain file. With symlinks turned off, git writes a file that
/// contains only the target's name.
pub fn pointed_at(file: &Path, text: &str) -> Option<PathBuf> {
    let name = text.trim_end();
    let has_rule_ending = name.ends_with(".md") || name.ends_with(".mdc");
    if !has_rule_ending || name.len() >= 256 || name.contains(char::is_whitespace) {
        return None;
    }
    let target = file.with_file_name(name);
    if target != file && target.is_file() { Some(target) } else { None }
}
