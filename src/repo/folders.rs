//! This module finds where git keeps its own files for a checkout.
//!
//! `gix-discover` 0.58 does not fit a hook. It opens `commondir` and `gitdir` with a blocking call, so a named pipe
//! there would hang the hook. It also fails when the working directory has been deleted, and it does not return the
//! common folder or check that a worktree points back to its checkout.

use std::path::{Path, PathBuf};

use crate::base::files;

/// `HEAD`, and each file that points to a folder, hold one short line.
const MAX_LINE: u64 = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GitFolders {
    /// This folder holds the checkout's `HEAD` and index.
    pub own: PathBuf,
    /// This folder holds what all worktrees share: objects, refs, `config` and `info/exclude`.
    pub common: PathBuf,
}

impl GitFolders {
    /// Returns `None` if `checkout` is not the root of a checkout.
    pub fn of(checkout: &Path) -> Option<Self> {
        let dot_git = checkout.join(".git");
        if dot_git.is_dir() {
            return Some(Self { own: dot_git.clone(), common: dot_git });
        }
        let own = pointer(&dot_git, "gitdir:")?;
        // A linked worktree points to `COMMON/worktrees/NAME`, and a submodule to `modules/NAME`.
        let above = own.parent()?;
        let common = if above.ends_with("worktrees") { above.parent()? } else { &own };
        Some(Self { common: common.to_owned(), own })
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.own != self.common
    }

    /// Anyone can write a `.git` file, but only git writes the pointer back to a linked worktree.
    pub(super) fn points_back_to(&self, checkout: &Path) -> bool {
        pointer(&self.own.join("gitdir"), "").is_some_and(|back| back == checkout.join(".git"))
    }

    /// Returns the branch that is checked out. It returns `None` for a detached `HEAD`, and if refs are kept in a
    /// reftable.
    pub(super) fn branch(&self) -> Option<String> {
        let branch = line_after(&self.own.join("HEAD"), "ref: refs/heads/")?;
        // With a reftable, the file holds this placeholder.
        if branch == ".invalid" { None } else { Some(branch) }
    }

    /// Checks whether a sparse checkout was ever set up here. Only the index says what it currently leaves out.
    pub fn may_be_sparse(&self) -> bool {
        self.own.join("info/sparse-checkout").exists()
    }
}

/// Checks whether a folder is the root of a clone, a submodule or a linked worktree.
///
/// Git skips a `.git` folder that has no `HEAD`, such as an empty one that a tool left behind. An empty `.git` file
/// does not point to a repository either.
pub fn is_checkout(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    match dot_git.metadata() {
        Ok(about) if about.is_dir() => dot_git.join("HEAD").symlink_metadata().is_ok(),
        Ok(about) => about.len() > 0,
        Err(_) => false,
    }
}

pub fn is_linked_worktree(folder: &Path) -> bool {
    GitFolders::of(folder).is_some_and(|folders| folders.is_linked_worktree())
}

/// Returns the path that a file contains, resolved from the file's own folder.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let target = line_after(file, prefix)?;
    Some(files::resolve(&file.parent()?.join(target)))
}

fn line_after(file: &Path, prefix: &str) -> Option<String> {
    let text = String::from_utf8(files::read(file, MAX_LINE).ok()?).ok()?;
    Some(text.strip_prefix(prefix)?.trim().to_owned())
}
