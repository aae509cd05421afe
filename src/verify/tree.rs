//! A tree is one state of the project in git. It consists of the base, an optional change on top of it, and its
//! submodules.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::diff::{ChangedFile, Diff};
use crate::base::{Error, Result, User, files, paths};
use crate::repo::git::Git;
use crate::repo::{GitFolders, Listing, RepoPath, Version};

#[derive(Clone)]
pub struct Entry {
    pub path: RepoPath,
    pub version: Version,
    /// If the blob is not in the project's own repository, this submodule holds it.
    submodule: Option<Rc<Listing>>,
}

pub struct Tree<'a> {
    root: &'a Path,
    base: &'a Listing,
    /// These entries differ from the base. They are the files of a change, and those of the submodules that were
    /// entered.
    overlay: BTreeMap<RepoPath, Entry>,
}

impl<'a> Tree<'a> {
    pub fn new(root: &'a Path, base: &'a Listing) -> Self {
        Self { root, base, overlay: BTreeMap::new() }
    }

    /// Returns the base with the changed files as they were before the change. The base itself may have moved on since
    /// then.
    pub fn before(root: &'a Path, diff: &'a Diff) -> Self {
        let mut tree = Self::after(root, diff);
        diff.files.iter().for_each(|file| tree.set(file.path.clone(), file.old.clone(), None));
        tree
    }

    /// Returns the base with the changed files as they are after the change.
    pub fn after(root: &'a Path, diff: &'a Diff) -> Self {
        let mut tree = Self::new(root, &diff.base_files);
        diff.merged_in.iter().chain(&diff.files).for_each(|file| tree.set(file.path.clone(), file.new.clone(), None));
        tree
    }

    /// Returns the base with one file as it is after the change.
    pub fn with_file(root: &'a Path, diff: &'a Diff, file: &ChangedFile) -> Self {
        let mut tree = Self::new(root, &diff.base_files);
        tree.set(file.path.clone(), file.new.clone(), None);
        tree
    }

    fn set(&mut self, path: RepoPath, version: Version, submodule: Option<Rc<Listing>>) {
        self.overlay.insert(path.clone(), Entry { path, version, submodule });
    }

    /// Converts a path from the settings, which may be absolute, to a project path. Returns `None` if it is outside the
    /// project.
    pub fn locate(&self, written: &str) -> Option<RepoPath> {
        RepoPath::within(self.root, &files::tidy(&User::current().expand(written, self.root)))
    }

    pub fn get(&self, path: &RepoPath) -> Result<Entry> {
        match self.overlay.get(path) {
            Some(entry) => Ok(entry.clone()),
            None => Ok(Entry { path: path.clone(), version: self.base.get(path)?, submodule: None }),
        }
    }

    /// Returns every file, link and submodule in a folder, at any depth.
    pub fn below(&self, folder: &RepoPath) -> Result<Vec<Entry>> {
        let in_base = self.base.below(folder)?.into_iter().filter(|(path, _)| !self.overlay.contains_key(path));
        let mut entries: Vec<Entry> = in_base.map(|(path, version)| Entry { path, version, submodule: None }).collect();
        let laid_over = self.overlay.range(folder..).take_while(|(path, _)| path.as_str().starts_with(folder.as_str()));
        let is_inside = |entry: &&Entry| entry.path.is_in(folder) && entry.version != Version::Absent;
        entries.extend(laid_over.map(|(_, entry)| entry).filter(is_inside).cloned());
        Ok(entries)
    }

    pub fn prefetch(&self, entries: &[Entry]) {
        let own = entries.iter().filter(|entry| entry.submodule.is_none());
        self.base.blobs().prefetch(own.filter_map(|entry| entry.version.blob()));
    }

    /// Reads a file's bytes, up to just past the size limit for a rule, so that the rule reader rejects an oversized
    /// file by name.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let file = entry.path.under(self.root);
        match entry.version.blob() {
            Some(id) => entry.submodule.as_deref().unwrap_or(self.base).blobs().read(id, files::MAX_FILE),
            None => files::read(&file, files::MAX_FILE).map_err(|cause| Error::io("read the file", &file, &cause)),
        }
        .map_err(|error| error.in_file(entry.path.as_str()))
    }

    /// Returns a link's target, or `None` if the entry is not a link.
    pub fn link_target(&self, entry: &Entry) -> Result<Option<String>> {
        Ok(match entry.version {
            Version::Link(_) => Some(String::from_utf8_lossy(&self.read(entry)?).into_owned()),
            Version::OnDisk => std::fs::read_link(entry.path.under(self.root)).ok().map(|target| paths::shown(&target)),
            _ => None,
        })
    }

    /// Replaces a submodule's entry with its files as they are at `commit`.
    pub fn enter_submodule(&mut self, path: &RepoPath, commit: &str) -> Result<()> {
        let absent = |cause: String| {
            Error::new(format!("the submodule `{path}` holds rules, and {cause}"))
                .help("run `git submodule update --init --recursive`; in CI, check out with submodules")
        };
        // Git keeps the objects of a submodule that a change has removed.
        let kept = GitFolders::of(self.root).map(|git| path.under(&git.own.join("modules")));
        let checked_out = GitFolders::of(&path.under(self.root)).map(|git| git.own);
        let Some(folder) = checked_out.or(kept).filter(|folder| folder.join("HEAD").is_file()) else {
            return Err(absent("is not checked out".to_owned()));
        };
        let git = Git::of_submodule(folder);
        let commit = match git.find_commit(commit)? {
            Some(id) => id,
            None => {
                // A shallow checkout has only the commit that the change points to.
                git.run(&["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", commit])
                    .map_err(|error| absent(format!("lacks the commit {commit}: {}", error.message)))?;
                git.commit(commit)?
            }
        };
        let submodule = Rc::new(Listing::of(&git, Some(&commit)));
        for (inner, version) in submodule.below(&RepoPath::ROOT)? {
            self.set(path.join(inner.as_str()), version, Some(submodule.clone()));
        }
        self.set(path.clone(), Version::Absent, None);
        Ok(())
    }
}
