//! Expands a pattern against the disk, entering only the folders that it can match.

use std::path::{Component, Path, PathBuf};

use crate::base::files;
use crate::rules::glob::{self, FOLDS_CASE};

/// Bounds the work for one pattern.
pub const MAX_PATHS: usize = 20_000;
/// The names that one pattern may look at, over all of its steps and braces.
const MAX_VISITS: usize = 10 * MAX_PATHS;

pub fn has_wildcard(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// The existing paths that an absolute pattern names. `dots` lets `*` match a name's first dot.
pub fn expand(pattern: &Path, dots: bool) -> Vec<PathBuf> {
    if pattern.symlink_metadata().is_ok() {
        return vec![pattern.to_owned()];
    }
    let (mut found, mut visits) = (Vec::new(), 0);
    for pattern in glob::expand(&pattern.to_string_lossy()).unwrap_or_default() {
        let mut paths = vec![PathBuf::new()];
        let mut parts = Path::new(&pattern).components().peekable();
        while let Some(part) = parts.next() {
            let is_last = parts.peek().is_none();
            let next = |above: &PathBuf| (visits < MAX_VISITS).then(|| step(above, part, is_last, dots, &mut visits));
            paths = paths.iter().map_while(next).flatten().take(MAX_PATHS).collect();
        }
        found.extend(paths.into_iter().take(MAX_PATHS.saturating_sub(found.len())));
    }
    found
}

fn step(above: &Path, part: Component<'_>, is_last: bool, dots: bool, visits: &mut usize) -> Vec<PathBuf> {
    *visits += 1;
    let name = part.as_os_str().to_string_lossy();
    let plain = above.join(part);
    if plain.symlink_metadata().is_ok() {
        return vec![plain];
    }
    if name == "**" {
        let mut below = files::below(above, MAX_PATHS);
        *visits += below.len();
        if !is_last {
            let folders =
                below.iter().flat_map(|file| file.ancestors().skip(1).take_while(|folder| folder.starts_with(above)));
            below = folders.map(Path::to_owned).collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        }
        return below;
    }
    let fits = |entry: &String| {
        (dots || name.starts_with('.') || !entry.starts_with('.')) && glob::matches_name(&name, entry, FOLDS_CASE)
    };
    let entries = if has_wildcard(&name) { files::entries(above) } else { Vec::new() };
    *visits += entries.len();
    entries.into_iter().map(|(entry, _)| entry).filter(fits).map(|entry| above.join(entry)).collect()
}
