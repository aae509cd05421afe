//! This module finds the checkout that a folder belongs to.

use std::path::{Path, PathBuf};

use super::folders::{GitFolders, is_checkout, is_linked_worktree};
use super::ignores::Ignores;
use super::path::RepoPath;
use super::refs::Refs;
use crate::base::stored::Slot;
use crate::base::{Digest, Error, Result, User, files};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// The root is the git root, or the start folder if there is none. Every link in it is resolved.
    pub root: PathBuf,
    /// The session or the command started in this folder.
    pub start: RepoPath,
}

impl Project {
    pub fn find(folder: &Path) -> Self {
        let folder = files::resolve(folder);
        let root = checkout_of(&folder).unwrap_or(&folder);
        Self { start: RepoPath::within(root, &folder).unwrap_or_default(), root: root.to_owned() }
    }

    /// Returns a project at a path where none is, so that only the user's and the machine's settings apply.
    pub fn none(user: &User) -> Self {
        Self { root: user.state().unwrap_or_else(std::env::temp_dir).join("no project"), start: RepoPath::ROOT }
    }

    /// Finds the project of a folder that a person named, and fails if there is no such folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let real = dunce::canonicalize(folder).map_err(|cause| Error::io("open the folder", folder, &cause))?;
        if !real.is_dir() {
            return Err(Error::new("this is not a folder").in_file(folder).help("name a folder of the project"));
        }
        Ok(Self::find(&real))
    }

    /// Returns the checkout that git would put an absolute path in, with its root as the start folder. The file need
    /// not exist.
    pub fn containing(path: &Path) -> Option<Self> {
        let path = files::resolve(path);
        Some(Self { root: checkout_of(&path)?.to_owned(), start: RepoPath::ROOT })
    }

    pub fn start_folder(&self) -> PathBuf {
        self.start.under(&self.root)
    }

    /// Returns the folders from the root down to the start folder.
    pub fn chain(&self) -> Vec<PathBuf> {
        self.start.chain().map(|folder| folder.under(&self.root)).collect()
    }

    /// Returns `None` for a project without git.
    pub fn git_folders(&self) -> Option<GitFolders> {
        GitFolders::of(&self.root)
    }

    /// Returns the branch that is checked out, or `None` for a detached `HEAD`.
    pub fn branch(&self) -> Option<String> {
        Refs::open(&self.git_folders()?).branch()
    }

    pub fn ignores(&self, user: &User) -> Ignores {
        Ignores::new(&self.root, user).starting_in(&self.start)
    }

    /// Checks whether the two are the same checkout, or worktrees of the same repository.
    pub fn is_same_repository(&self, other: &Self) -> bool {
        let is_worktree_of = |linked: &Self, main: &Self| {
            linked.linked_to().is_some_and(|common| Some(common) == main.linked_to().or_else(|| main.own_git_folder()))
        };
        self.root == other.root || is_worktree_of(self, other) || is_worktree_of(other, self)
    }

    fn own_git_folder(&self) -> Option<PathBuf> {
        Some(files::resolve(&self.git_folders()?.own))
    }

    /// Returns the common git folder, if this is a linked worktree that git knows of.
    fn linked_to(&self) -> Option<PathBuf> {
        let git = self.git_folders()?;
        if git.is_linked_worktree() && git.points_back_to(&self.root) { Some(git.common) } else { None }
    }

    /// Returns the main checkout if this is a linked worktree, and otherwise this checkout.
    ///
    /// A bare repository has no main checkout, so the folder that holds it is returned.
    pub fn main_checkout(&self) -> PathBuf {
        let common = self.linked_to();
        common.as_deref().and_then(Path::parent).unwrap_or(&self.root).to_owned()
    }

    /// Names the project in the user's state folder. Its worktrees share the name.
    pub fn digest(&self) -> Digest {
        let Some(common) = self.linked_to() else { return digest_of(&self.root) };
        let main = self.main_checkout();
        let is_bare = GitFolders::of(&main).is_none_or(|git| files::resolve(&git.common) != common);
        // One folder can hold many bare repositories.
        digest_of(if is_bare { &common } else { &main })
    }

    /// Returns the name under which release 0.1 stored this project's switches and permissions (format version 1).
    /// Other projects share that name for a bare repository's worktrees, and for a folder that the home's repository ignores.
    fn former_digest(&self) -> Digest {
        let root = self.root.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&self.root);
        digest_of(&Self { root: root.to_owned(), start: RepoPath::ROOT }.main_checkout())
    }

    /// Returns this project's file in `folder` of the user's state, or `None` if there is no home folder.
    pub fn slot(&self, user: &User, folder: &str) -> Option<Slot> {
        let folder = user.state()?.join(folder);
        let file = |digest: Digest| folder.join(format!("{digest}.json"));
        Some(Slot { file: file(self.digest()), former: file(self.former_digest()) })
    }

    /// Converts an absolute path to paths in the project: one with links resolved, and one as it is written.
    pub fn locate(&self, path: &Path) -> Vec<RepoPath> {
        let real = RepoPath::within(&self.root, &files::resolve(path));
        let mut paths: Vec<RepoPath> = real.into_iter().chain(self.as_written(path)).collect();
        if files::folds_case() {
            paths = paths.iter().map(|path| self.spelled_as_on_disk(path)).collect();
        }
        paths.dedup();
        // A linked worktree inside this checkout is a project of its own.
        paths.retain(|path| !path.chain().skip(1).any(|folder| is_linked_worktree(&folder.under(&self.root))));
        paths
    }

    /// Gives each name that exists the letter case that it has on the disk, so that one file has one path.
    fn spelled_as_on_disk(&self, path: &RepoPath) -> RepoPath {
        let mut spelled = RepoPath::ROOT;
        for name in path.as_str().split('/').filter(|name| !name.is_empty()) {
            let known = name_on_disk(&spelled.under(&self.root), name);
            spelled = spelled.join(known.as_deref().unwrap_or(name));
        }
        spelled
    }

    /// Converts a path without following a link at its end. Links on the way are followed only if that is needed to
    /// reach the project.
    fn as_written(&self, path: &Path) -> Option<RepoPath> {
        let path = files::tidy(path);
        RepoPath::within(&self.root, &path)
            .or_else(|| RepoPath::within(&self.root, &files::resolve(path.parent()?).join(path.file_name()?)))
    }
}

/// Returns the entry of a folder that matches `name` in any letter case.
fn name_on_disk(folder: &Path, name: &str) -> Option<String> {
    let is_meant = |known: &str| known.to_lowercase() == name.to_lowercase();
    // On platforms that usually ignore case, the system can tell us the name, so a large folder need not be listed.
    if files::FOLDS_CASE {
        let real = dunce::canonicalize(folder.join(name)).ok()?;
        return real.file_name()?.to_str().filter(|known| is_meant(known)).map(str::to_owned);
    }
    let names = files::entries(folder).into_iter().map(|(known, _)| known);
    names.filter(|known| is_meant(known)).min_by_key(|known| known != name)
}

fn digest_of(folder: &Path) -> Digest {
    Digest::of(folder.as_os_str().as_encoded_bytes())
}

/// Returns the root of the nearest checkout at or above a resolved path.
///
/// People keep their dotfiles in a repository at `~` that ignores everything else. A path that it ignores is not part
/// of that checkout.
fn checkout_of(path: &Path) -> Option<&Path> {
    // Outside any checkout, an empty `.git` still marks a project's root for most hosts.
    let marked = || path.ancestors().find(|above| above.join(".git").exists());
    let root = path.ancestors().find(|above| is_checkout(above)).or_else(marked)?;
    let user = User::current();
    if root == path || user.home().is_none_or(|home| files::resolve(&home) != root) {
        return Some(root);
    }
    let is_ignored = Ignores::new(root, &user).is_ignored(&RepoPath::within(root, path)?, path.is_dir());
    if is_ignored { None } else { Some(root) }
}
