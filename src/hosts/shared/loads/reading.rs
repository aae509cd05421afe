//! Reads files as a host does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::delivery::Loaded;
use crate::repo::is_checkout;
use crate::rules::frontmatter::{self, Frontmatter};

const MAX_FOLDER_ENTRIES: usize = 50_000;

/// A file in a folder of rules.
pub struct RuleFile {
    /// Where it was found, which may be through a link.
    pub found_at: PathBuf,
    pub loaded: Loaded,
    pub front: Frontmatter,
}

/// Every host reads UTF-8, whatever the file holds.
pub fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}

pub fn read(file: &Path) -> Option<Loaded> {
    let (file, bytes) = read_bytes(file)?;
    Some(Loaded { file, text: text_of(&bytes) })
}

/// The resolved file and its bytes.
pub fn read_bytes(file: &Path) -> Option<(PathBuf, Vec<u8>)> {
    let real = follow(file)?;
    let bytes = files::read(&real, files::MAX_FILE).ok()?;
    Some((real, bytes))
}

/// A clone's link that leaves it counts as not loaded, whatever the host does: we do not read there.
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

/// Whether a host goes into a subfolder that is a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LinkedFolders {
    Entered,
    Skipped,
}

/// The files of a rule folder with this ending, sorted.
pub fn rule_folder(folder: &Path, ending: &str, linked: LinkedFolders) -> Vec<RuleFile> {
    rule_folder_where(folder, ending, linked, |_| true)
}

/// The same, but only those whose text passes a test. The others' frontmatter is not parsed.
pub fn rule_folder_where(
    folder: &Path,
    ending: &str,
    linked: LinkedFolders,
    is_wanted: fn(&str) -> bool,
) -> Vec<RuleFile> {
    let mut names = files::below(folder, MAX_FOLDER_ENTRIES);
    if linked == LinkedFolders::Entered {
        add_linked_folders(&mut names);
    }
    names.retain(|file| file.to_string_lossy().ends_with(ending));
    let mut found = Vec::new();
    for name in names {
        if let Some(loaded) = read(&name)
            && is_wanted(&loaded.text)
        {
            found.extend(RuleFile::parse(name, loaded));
        }
    }
    found.sort_by(|one, other| one.found_at.cmp(&other.found_at));
    found
}

/// Adds what is behind each link to a folder. A folder is entered once, so a circle of links ends.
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
    /// `None` too for a file whose frontmatter is never closed.
    pub fn read(found_at: PathBuf) -> Option<Self> {
        let loaded = read(&found_at)?;
        Self::parse(found_at, loaded)
    }

    fn parse(found_at: PathBuf, loaded: Loaded) -> Option<Self> {
        let front = frontmatter::split(loaded.text.trim_start_matches('\u{feff}')).ok()?.front;
        Some(Self { found_at, loaded, front })
    }
}
