//! Checks whether a glob matches any file, without trying it on every file.

use super::subject::Subject;
use crate::repo::RepoPath;
use crate::rules::glob::{self, Glob};

/// The index holds every component of every path, sorted both by prefix and by suffix. A glob is tried only on the
/// paths that contain its rarest literal part.
pub struct Index<'a> {
    paths: Vec<&'a RepoPath>,
    starts: Vec<Name>,
    ends: Vec<Name>,
}

/// A name is a path component in lower case with a `/` appended, paired with the index of its path.
type Name = (Vec<u8>, usize);

impl<'a> Index<'a> {
    pub fn new(subject: &'a Subject<'_>) -> Self {
        // A rule in a linked folder is not among the files.
        let linked = subject.stack.rules.iter().filter(|rule| rule.origin.is_link(&subject.stack.project.root));
        let paths: Vec<_> = subject.files().iter().chain(linked.filter_map(|rule| rule.origin.path.as_ref())).collect();
        let mut starts = Vec::new();
        let mut ends = Vec::new();
        for (at, path) in paths.iter().enumerate() {
            for name in path.as_str().split('/') {
                starts.push((key(name.bytes(), true), at));
                ends.push((key(name.bytes().rev(), true), at));
            }
        }
        starts.sort_unstable();
        ends.sort_unstable();
        Self { paths, starts, ends }
    }

    pub fn has_match(&self, glob: &Glob, folder: &RepoPath) -> bool {
        // As in a scope, a nested rule's glob counts from its folder or from the root.
        let fits =
            |path: &RepoPath| path.below(folder).is_some_and(|rest| glob.matches(rest) || glob.matches(path.as_str()));
        glob::expand(&glob.written).unwrap_or_default().iter().any(|pattern| {
            let parts = pattern.split('/').chain(folder.as_str().split('/')).filter(|part| !matches!(*part, "" | "."));
            let rarest = parts.map(|part| self.having(part)).min_by_key(|names| names.len());
            rarest.unwrap_or(&self.starts).iter().any(|(_, at)| fits(self.paths[*at]))
        })
    }

    /// Returns the names that could match one component of a pattern.
    fn having(&self, part: &str) -> &[Name] {
        const SPECIAL: [char; 5] = ['*', '?', '[', ']', '\\'];
        let start = part.split(SPECIAL).next().unwrap_or_default();
        let end = part.rsplit(SPECIAL).next().unwrap_or_default();
        let by_start = starting(&self.starts, &key(start.bytes(), start == part));
        let by_end = starting(&self.ends, &key(end.bytes().rev(), false));
        if by_start.len() <= by_end.len() { by_start } else { by_end }
    }
}

fn key(bytes: impl Iterator<Item = u8>, is_whole: bool) -> Vec<u8> {
    let mut key: Vec<u8> = bytes.map(|byte| byte.to_ascii_lowercase()).collect();
    if is_whole {
        key.push(b'/');
    }
    key
}

fn starting<'a>(names: &'a [Name], key: &[u8]) -> &'a [Name] {
    let names = &names[names.partition_point(|(name, _)| name.as_slice() < key)..];
    &names[..names.partition_point(|(name, _)| name.starts_with(key))]
}
