//! Expands a pattern against the disk, entering only the folders that it can match.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::base::{files, paths};
use crate::rules::glob;

/// One pattern expands to at most this many paths, which bounds the work.
pub const MAX_PATHS: usize = 20_000;
/// One pattern may visit this many names in total, across all of its components and braces.
const MAX_VISITS: usize = 10 * MAX_PATHS;
/// The wildcards of one call may visit this many paths for its reads, and as many again for its writes.
pub const MAX_LOOKUPS: usize = 10 * MAX_PATHS;

/// Returns how much of that limit a pattern has used. It is charged for its search, however little it finds.
pub fn lookups_for(pattern: &str, matches: usize) -> usize {
    if pattern.contains("**") { MAX_PATHS / 2 } else { matches.max(100) }
}

pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// Returns the existing paths that an absolute pattern matches. `dots` lets `*` match a leading dot.
pub fn expand(pattern: &Path, dots: bool) -> Vec<PathBuf> {
    if pattern.symlink_metadata().is_ok() {
        return vec![pattern.to_owned()];
    }
    let mut search = Search { dots, visits: 0 };
    let mut found = Vec::new();
    // A glob would treat a Windows backslash as an escape.
    for pattern in glob::expand(&paths::shown(pattern)).unwrap_or_default() {
        found.extend(search.paths(Path::new(&pattern)));
        found.truncate(MAX_PATHS);
    }
    found
}

struct Search {
    dots: bool,
    visits: usize,
}

impl Search {
    /// Expands a pattern without braces, one component at a time.
    fn paths(&mut self, pattern: &Path) -> Vec<PathBuf> {
        let mut paths = vec![PathBuf::new()];
        let mut parts = pattern.components().peekable();
        while let Some(part) = parts.next() {
            let mut next = Vec::new();
            for above in &paths {
                if self.visits >= MAX_VISITS || next.len() >= MAX_PATHS {
                    break;
                }
                next.extend(self.step(above, part, parts.peek().is_none()));
            }
            next.truncate(MAX_PATHS);
            paths = next;
        }
        paths
    }

    fn step(&mut self, above: &Path, part: Component<'_>, is_last: bool) -> Vec<PathBuf> {
        self.visits += 1;
        let plain = above.join(part);
        if plain.symlink_metadata().is_ok() {
            return vec![plain];
        }
        let wanted = part.as_os_str().to_string_lossy();
        if wanted == "**" {
            let below = files::below(above, MAX_PATHS);
            self.visits += below.len();
            return if is_last { below } else { folders_of(&below, above) };
        }
        if !has_wildcard(&wanted) {
            return Vec::new();
        }
        let entries = files::entries(above);
        self.visits += entries.len();
        let shows_dots = self.dots || wanted.starts_with('.');
        let fits = |name: &String| {
            (shows_dots || !name.starts_with('.')) && glob::matches_name(&wanted, name, files::folds_case())
        };
        entries.into_iter().map(|(name, _)| name).filter(fits).map(|name| above.join(name)).collect()
    }
}

/// Returns each folder from `top` down that contains one of these files at any depth.
fn folders_of(files: &[PathBuf], top: &Path) -> Vec<PathBuf> {
    let folders = files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|folder| folder.starts_with(top)));
    folders.collect::<BTreeSet<_>>().into_iter().map(Path::to_owned).collect()
}
