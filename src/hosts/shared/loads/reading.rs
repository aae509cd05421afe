//! Reads files as a host does.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::delivery::Loaded;
use crate::repo::is_checkout;
use crate::rules::frontmatter::{self, Frontmatter};

const MAX_FOLDER_ENTRIES: usize = 50_000;

/// Holds one file of a rule folder.
pub struct RuleFile {
    /// The file was found at this path, which may lead through a link.
    pub found_at: PathBuf,
    pub loaded: Loaded,
    pub front: Frontmatter,
}

/// Decodes bytes as UTF-8, as every host does whatever the file's real encoding.
pub fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}

pub fn read(file: &Path) -> Option<Loaded> {
    read_resolved(follow(file)?)
}

fn read_resolved(file: PathBuf) -> Option<Loaded> {
    let bytes = files::read(&file, files::MAX_FILE).ok()?;
    Some(Loaded { file, text: text_of(&bytes) })
}

/// Returns a file's resolved path and its bytes.
pub fn read_bytes(file: &Path) -> Option<(PathBuf, Vec<u8>)> {
    let real = follow(file)?;
    let bytes = files::read(&real, files::MAX_FILE).ok()?;
    Some((real, bytes))
}

/// Resolves a path. A link that leads out of a cloned repository counts as not loaded, whatever the host does, because
/// we do not read outside the clone.
fn follow(path: &Path) -> Option<PathBuf> {
    let real = dunce::canonicalize(path).ok()?;
    if real != path
        && let Some(clone) = path.ancestors().skip(1).find(|folder| is_checkout(folder))
        && !real.starts_with(files::resolve(clone))
    {
        return None;
    }
    Some(real)
}

/// Says whether a host enters a subfolder that is a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinkedFolders {
    Entered,
    Skipped,
}

/// Returns the files of a rule folder that have this ending, sorted by path.
pub fn rule_folder(folder: &Path, ending: &str, linked: LinkedFolders) -> Vec<RuleFile> {
    rule_folder_where(folder, ending, linked, &HashSet::new(), |_| true)
}

/// Returns the files of a rule folder that have this ending and whose text passes a test. The frontmatter of the others
/// is not parsed, and the files in `skipped` are not read.
pub fn rule_folder_where(
    folder: &Path,
    ending: &str,
    linked: LinkedFolders,
    skipped: &HashSet<&OsStr>,
    is_wanted: fn(&str) -> bool,
) -> Vec<RuleFile> {
    let mut names = files::below(folder, MAX_FOLDER_ENTRIES);
    if linked == LinkedFolders::Entered {
        add_linked_folders(&mut names);
    }
    names.retain(|file| file.to_string_lossy().ends_with(ending) && !skipped.contains(file.as_os_str()));
    let has_no_links_above = files::resolve(folder) == folder;
    let mut found = Vec::new();
    for name in names {
        // Resolving a path takes a system call for each part, which adds up in a large folder.
        let is_resolved = has_no_links_above && name.parent() == Some(folder) && !name.is_symlink();
        if let Some(loaded) = if is_resolved { read_resolved(name.clone()) } else { read(&name) }
            && is_wanted(&loaded.text)
        {
            found.extend(RuleFile::parse(name, loaded));
        }
    }
    found.sort_by(|one, other| one.found_at.cmp(&other.found_at));
    found
}

/// Adds the files behind each link to a folder. Each folder is entered only once, so a cycle of links terminates.
fn add_linked_folders(names: &mut Vec<PathBuf>) {
    let mut entered = HashSet::new();
    let mut next = 0;
    while next < names.len() && names.len() < MAX_FOLDER_ENTRIES {
        let name = &names[next];
        if name.is_dir() && follow(name).is_some_and(|real| entered.insert(real)) {
            let behind = files::below(name, MAX_FOLDER_ENTRIES - names.len());
            names.extend(behind);
        }
        next += 1;
    }
}

impl RuleFile {
    /// Reads a rule file. Returns `None` if it cannot be read, or if its frontmatter is never closed.
    pub fn read(found_at: PathBuf) -> Option<Self> {
        let loaded = read(&found_at)?;
        Self::parse(found_at, loaded)
    }

    fn parse(found_at: PathBuf, loaded: Loaded) -> Option<Self> {
        let front = frontmatter::split(loaded.text.trim_start_matches('\u{feff}')).ok()?.front;
        Some(Self { found_at, loaded, front })
    }
}
