//! Lets a tool call skip the rules of a large folder that cannot apply to it.
//!
//! The index never supplies a rule. It only records that a file is a path rule whose globs have certain prefixes and
//! suffixes. An entry is valid while the file's inode, size, modification time and change time stay the same. Every
//! call still checks each file's metadata, and reads any file that might match, has changed or is not in the index.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::files::folds_case;
use crate::base::stat::Stat;
use crate::base::{Digest, User, files, text};
use crate::repo::RepoPath;
use crate::rules::formats::{self, Format};
use crate::rules::{Fault, Layer, Mode, Origin};

/// A folder with fewer files than this is not indexed, because reading them all is just as fast.
const MIN_FILES: usize = 32;
/// This marks a file that has to be read for every call.
const ALWAYS: &str = "!";
const UNUSED_FOR: Duration = Duration::from_secs(30 * 86_400);

/// A `Focus` describes what one tool call is about.
#[derive(Debug, Clone, Default)]
pub struct Focus {
    /// Each path comes with a flag that says whether it is a folder.
    pub paths: Vec<(RepoPath, bool)>,
    /// These are the ids and sources of the rules that the call's context already has. They are always read, to detect
    /// edits.
    pub known: HashSet<String>,
}

pub fn folder(user: &User) -> Option<PathBuf> {
    Some(user.cache()?.join("index"))
}

impl Focus {
    /// Removes the entries that need not be read from a folder's listing, and returns their names.
    pub fn narrow(
        &self,
        entries: &mut Vec<DirEntry>,
        rules: &Path,
        format: &'static Format,
        user: &User,
    ) -> Vec<String> {
        if entries.len() < MIN_FILES {
            return Vec::new();
        }
        let Some(cache) = folder(user) else { return Vec::new() };
        let file = cache.join(name_of_index(rules, format));
        let stored = load(&file).unwrap_or_default();
        let mut noted: HashMap<u64, &str> = HashMap::with_capacity(entries.len());
        noted.extend(stored.lines().filter_map(parse_line));

        let known: HashSet<&str> = self.known.iter().filter_map(|name| name.rsplit('/').next()).collect();
        let is_known =
            |name: &str| known.contains(name) || name.strip_suffix(".md").is_some_and(|id| known.contains(id));
        let now = SystemTime::now();
        let mut unchanged = Vec::new();
        let mut new_lines = String::new();
        let mut skipped = Vec::new();
        entries.retain(|entry| {
            let Some(stamp) = stamp(entry, now) else { return true };
            let Ok(name) = entry.file_name().into_string() else { return true };
            let Some(&ends) = noted.get(&stamp) else {
                new_lines += &line(stamp, ends_of(&entry.path(), format).as_deref().unwrap_or(ALWAYS));
                return true;
            };
            unchanged.push((stamp, ends));
            if ends == ALWAYS || is_known(&name) || self.might_match(ends) {
                return true;
            }
            skipped.push(name);
            false
        });
        if !new_lines.is_empty() {
            new_lines.extend(unchanged.iter().map(|(stamp, ends)| line(*stamp, ends)));
            save(&cache, &file, &new_lines);
        }
        skipped
    }

    fn might_match(&self, ends: &str) -> bool {
        let mut ends = ends.split('\t').skip(1);
        while let (Some(start), Some(end)) = (ends.next(), ends.next()) {
            for (path, is_folder) in &self.paths {
                let path = in_case_of_disk(path.as_str());
                if path.starts_with(start) && (*is_folder || path.ends_with(end)) {
                    return true;
                }
            }
        }
        false
    }
}

fn in_case_of_disk(text: &str) -> Cow<'_, str> {
    if folds_case() { text.to_lowercase().into() } else { text.into() }
}

/// Returns the index's file name. Another build of inforce may parse the same file differently, so each build has its
/// own index.
fn name_of_index(rules: &Path, format: &Format) -> String {
    let build = std::env::current_exe().and_then(|binary| binary.metadata()?.modified()).ok();
    Digest::of(format!("{build:?} {} {:?} {}", folds_case(), format.locations(), rules.display())).to_string()
}

/// Returns the lines of an index, or `None` if it is missing or damaged. The file's first line is a digest of the rest.
fn load(file: &Path) -> Option<String> {
    let mut stored = String::from_utf8(files::read(file, 1 << 26).ok()?).ok()?;
    let (digest, lines) = stored.split_once('\n')?;
    if Digest::parse(digest)? != Digest::of(lines) {
        return None;
    }
    stored.drain(..=digest.len());
    Some(stored)
}

fn line(stamp: u64, ends: &str) -> String {
    format!("{stamp:016x}{ends}\n")
}

fn parse_line(line: &str) -> Option<(u64, &str)> {
    let (stamp, ends) = line.split_at_checked(16)?;
    Some((u64::from_str_radix(stamp, 16).ok()?, ends))
}

/// Returns the prefix and suffix of each of a rule's globs, each preceded by a tab. Returns `None` if the file must
/// always be read.
fn ends_of(file: &Path, format: &'static Format) -> Option<String> {
    let text = text::decode(files::read(file, files::MAX_FILE).ok()?).ok()?;
    let origin = Origin::outside(Layer::Repository, String::new(), PathBuf::new(), format);
    let mut faults = Vec::new();
    let rule = formats::read(String::new(), origin, &text, &mut faults)?;
    let acts_on_others = rule.polices() || !rule.supersedes.is_empty() || !rule.exceptions.is_empty();
    if acts_on_others || rule.front.fields.is_empty() || faults.iter().any(Fault::is_error) {
        return None;
    }
    let globs = if rule.mode == Mode::Automatic { rule.scope.globs? } else { Vec::new() };
    // A tab or a line end would break the index's own lines.
    if globs.iter().any(|glob| glob.written.contains(char::is_control)) {
        return None;
    }
    let ends: String =
        globs.iter().flat_map(|glob| glob.ends()).map(|(start, end)| format!("\t{start}\t{end}")).collect();
    Some(in_case_of_disk(&ends).into_owned())
}

/// Returns a stamp for the current state of a regular file. Any change updates the change time, and no program can set
/// that back. Returns `None` while the file could still change within the same tick of the disk's clock.
fn stamp(entry: &DirEntry, now: SystemTime) -> Option<u64> {
    // Without a change time, nothing proves that a file is the same.
    if !cfg!(unix) {
        return None;
    }
    let stat = Stat::of(&entry.metadata().ok().filter(std::fs::Metadata::is_file)?);
    if stat.is_settled(now) { Some(stat.stamp()) } else { None }
}

/// Saves an index and deletes stale ones. Errors are ignored, because a missing index only costs time.
fn save(cache: &Path, file: &Path, lines: &str) {
    let is_stale = |other: &PathBuf| {
        other
            .metadata()
            .and_then(|about| about.modified())
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNUSED_FOR))
    };
    for stale in files::entries(cache).into_iter().map(|(name, _)| cache.join(name)).filter(is_stale) {
        let _ = std::fs::remove_file(stale);
    }
    let _ = files::write_private(file, format!("{}\n{lines}", Digest::of(lines)));
}
