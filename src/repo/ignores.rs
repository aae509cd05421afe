//! This module works out what git ignores below a folder. A test compares it with `git check-ignore`.
//!
//! Each file is read once, and only when an answer needs it. The index is opened only for a path that the patterns
//! would ignore.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::config::Config;
use super::folders::{self, GitFolders};
use super::index::Index;
use super::path::RepoPath;
use super::patterns::Patterns;
use crate::base::User;

/// This also works without git. Then `.gitignore` files and the user's own list apply, and nothing is tracked.
pub struct Ignores {
    root: PathBuf,
    user: User,
    start: RepoPath,
    is_export: bool,
    personal: OnceLock<Personal>,
    folders: Mutex<HashMap<RepoPath, Arc<Folder>>>,
}

/// Git takes these ignore settings from outside the checkout's own files.
struct Personal {
    /// The repository's `info/exclude` comes first, then the user's own list.
    lists: Vec<Patterns>,
    folds_case: bool,
}

/// This caches what we know about one folder.
struct Folder {
    path: RepoPath,
    parent: Option<Arc<Folder>>,
    /// This is true if a pattern matches the folder or one above it.
    is_matched: bool,
    gitignore: OnceLock<Patterns>,
    is_checkout: OnceLock<bool>,
    index: OnceLock<Option<Index>>,
}

impl Ignores {
    pub fn new(root: &Path, user: &User) -> Self {
        Self {
            root: root.to_owned(),
            user: user.clone(),
            start: RepoPath::ROOT,
            is_export: false,
            personal: OnceLock::new(),
            folders: Mutex::default(),
        }
    }

    /// Exempts the start folder and those above it from being ignored. Someone who starts in an ignored folder means to
    /// work there.
    pub fn starting_in(self, start: &RepoPath) -> Self {
        Self { start: start.clone(), ..self }
    }

    /// Treats every file as tracked. Use it for files that were written out of a commit, which have no index.
    pub fn of_export(self) -> Self {
        Self { is_export: true, ..self }
    }

    /// Checks whether git ignores a path. A tracked file is never ignored, nor is a folder that holds one. Everything
    /// in `.git` is ignored.
    pub fn is_ignored(&self, path: &RepoPath, is_folder: bool) -> bool {
        if self.start.is_in(path) {
            return false;
        }
        if path.as_str().split('/').any(|name| name.eq_ignore_ascii_case(".git")) {
            return true;
        }
        self.lists(path, is_folder) && !self.is_tracked(path)
    }

    /// Checks whether the patterns match a path or a folder above it, tracked or not. This never opens the index.
    pub fn lists(&self, path: &RepoPath, is_folder: bool) -> bool {
        !self.start.is_in(path) && self.is_matched(path, is_folder, &self.folder(&path.parent()))
    }

    /// Checks whether git tracks this file, or any file below this folder. This opens the index.
    ///
    /// The files of a submodule or a nested clone are looked up in its own index, unless it is itself ignored.
    pub fn is_tracked(&self, path: &RepoPath) -> bool {
        if self.is_export {
            return path.under(&self.root).symlink_metadata().is_ok();
        }
        let parent = self.folder(&path.parent());
        let is_checkout =
            |folder: &&Folder| *folder.is_checkout.get_or_init(|| folders::is_checkout(&folder.path.under(&self.root)));
        let Some(checkout) = parent.upwards().find(is_checkout) else { return false };
        if self.is_ignored(&checkout.path, true) {
            return false;
        }
        let open = || Index::open(&GitFolders::of(&checkout.path.under(&self.root))?);
        let Some(index) = checkout.index.get_or_init(open) else { return false };
        path.below(&checkout.path).is_some_and(|rest| index.tracks(&RepoPath::ROOT.join(rest)))
    }

    /// Checks whether the patterns alone would ignore a path.
    fn is_matched(&self, path: &RepoPath, is_folder: bool, parent: &Folder) -> bool {
        // No pattern can take a file back out of a folder that is matched.
        if parent.is_matched {
            return true;
        }
        let personal = self.personal.get_or_init(|| Personal::read(&self.root, &self.user));
        for folder in parent.upwards() {
            let patterns = folder.gitignore.get_or_init(|| self.read_gitignore(&folder.path));
            if patterns.is_empty() {
                continue;
            }
            let rest = path.below(&folder.path).unwrap_or_default();
            if let Some(verdict) = patterns.verdict(rest, is_folder, personal.folds_case) {
                return verdict;
            }
        }
        let verdict = |list: &Patterns| list.verdict(path.as_str(), is_folder, personal.folds_case);
        personal.lists.iter().find_map(verdict).unwrap_or(false)
    }

    fn read_gitignore(&self, folder: &RepoPath) -> Patterns {
        let file = folder.join(".gitignore").under(&self.root);
        // Git does not follow a `.gitignore` that is a link, so neither do we.
        let is_plain_file = file.symlink_metadata().is_ok_and(|about| about.is_file());
        if is_plain_file { Patterns::read(&file) } else { Patterns::default() }
    }

    fn folder(&self, path: &RepoPath) -> Arc<Folder> {
        let mut known = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = known.get(path) {
            return folder.clone();
        }
        let root = known.entry(RepoPath::ROOT).or_insert_with(|| Folder::new(RepoPath::ROOT, None, false));
        let mut folder = root.clone();
        for step in path.chain().skip(1) {
            let below = known.entry(step).or_insert_with_key(|step| {
                let is_matched = !self.start.is_in(step) && self.is_matched(step, true, &folder);
                Folder::new(step.clone(), Some(folder.clone()), is_matched)
            });
            folder = below.clone();
        }
        folder
    }
}

impl Folder {
    fn new(path: RepoPath, parent: Option<Arc<Self>>, is_matched: bool) -> Arc<Self> {
        Arc::new(Self {
            path,
            parent,
            is_matched,
            gitignore: OnceLock::new(),
            is_checkout: OnceLock::new(),
            index: OnceLock::new(),
        })
    }

    /// Returns this folder, and then each one above it.
    fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |folder| folder.parent.as_deref())
    }
}

impl Personal {
    fn read(root: &Path, user: &User) -> Self {
        let git = GitFolders::of(root);
        let config = Config::read(root, git.as_ref(), user);
        let files = git.map(|git| git.common.join("info/exclude")).into_iter().chain(config.excludes_file);
        Self { lists: files.map(|file| Patterns::read(&file)).collect(), folds_case: config.ignores_case }
    }
}
