//! A scope is the set of paths that a rule governs.

use super::glob::Glob;
use crate::repo::RepoPath;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scope {
    /// This folder holds the rule. A rule never applies outside it.
    pub folder: RepoPath,
    /// `None` means the whole folder. An empty list, which broken globs leave behind, matches nothing.
    pub globs: Option<Vec<Glob>>,
    /// In these subfolders, another rule with the same id takes over.
    pub except: Vec<RepoPath>,
    /// The rule's exceptions lift it from these paths today. They are kept apart from `globs`, so that they never turn
    /// an always-on rule into a path rule.
    pub lifted: Vec<Glob>,
}

impl Scope {
    pub fn new(folder: RepoPath, globs: Option<Vec<Glob>>) -> Self {
        let narrows =
            |globs: &Vec<Glob>| !globs.iter().any(Glob::matches_everything) || globs.iter().any(|glob| glob.negated);
        Self { folder, globs: globs.filter(narrows), except: Vec::new(), lifted: Vec::new() }
    }

    /// Estimates how many bytes of memory the globs take.
    pub fn size(&self) -> usize {
        self.globs.iter().flatten().map(Glob::size).sum()
    }

    pub fn is_everywhere(&self) -> bool {
        self.folder.is_root() && self.globs.is_none()
    }

    /// Checks whether the rule applies from the beginning of a session that starts in the folder `start`.
    pub fn holds_from(&self, start: &RepoPath) -> bool {
        self.globs.is_none() && self.reaches(start).is_some()
    }

    pub fn governs(&self, path: &RepoPath, is_folder: bool) -> bool {
        let Some(rest) = self.reaches(path) else { return false };
        if self.lifted.iter().any(|glob| glob.matches(rest) || glob.matches(path.as_str())) {
            return false;
        }
        let Some(globs) = &self.globs else { return true };
        let hits_as = |glob: &Glob, spelling: &str| {
            if is_folder && !glob.negated { glob.is_about(spelling) } else { glob.matches(spelling) }
        };
        // Cursor and Claude Code read a nested rule's globs from its folder, Copilot from the root.
        let hits = |glob: &Glob| hits_as(glob, rest) || !self.folder.is_root() && hits_as(glob, path.as_str());
        let is_named = globs.iter().any(|glob| !glob.negated && hits(glob));
        let is_excepted = || globs.iter().any(|glob| glob.negated && hits(glob));
        is_named && !is_excepted()
    }

    /// Returns `path` relative to the rule's folder. Returns `None` if it is outside the folder, or if another rule
    /// takes over there.
    fn reaches<'a>(&self, path: &'a RepoPath) -> Option<&'a str> {
        if self.except.iter().any(|folder| path.below_on_disk(folder).is_some()) {
            return None;
        }
        path.below_on_disk(&self.folder)
    }

    /// Returns the scope as globs relative to the root. The list is empty if the rule applies everywhere.
    pub fn paths(&self) -> Vec<String> {
        match &self.globs {
            Some(globs) => globs.iter().map(|glob| self.seen_from_root(glob)).collect(),
            None if self.folder.is_root() => Vec::new(),
            None => vec![format!("{}/**", self.folder)],
        }
    }

    /// Returns the lifted paths as globs relative to the root.
    pub fn lifted_paths(&self) -> Vec<String> {
        let folder = format!("{}/", self.folder);
        let from_root = |glob: &Glob| {
            if glob.written.starts_with(&folder) { glob.written.clone() } else { self.seen_from_root(glob) }
        };
        self.lifted.iter().map(from_root).collect()
    }

    fn seen_from_root(&self, glob: &Glob) -> String {
        if self.folder.is_root() {
            return glob.written.clone();
        }
        let (not, body) = glob.written.split_at(usize::from(glob.negated));
        let any_depth = if body.trim_end_matches('/').contains('/') { "" } else { "**/" };
        format!("{not}{}/{any_depth}{}", self.folder, body.trim_start_matches("./").trim_start_matches('/'))
    }

    /// Generates an example path that the rule governs.
    pub fn example(&self) -> Option<RepoPath> {
        let Some(globs) = &self.globs else { return Some(self.folder.join("example.txt")) };
        let made = globs.iter().flat_map(Glob::examples).filter_map(RepoPath::new);
        made.map(|path| self.folder.join(path.as_str())).find(|path| self.governs(path, false))
    }
}
