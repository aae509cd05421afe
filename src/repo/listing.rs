//! This module lists the files of a commit, and writes some or all of them to a folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;

use super::RepoPath;
use super::blobs::Blobs;
use super::git::Git;
use crate::base::{Error, Result, files};

/// Even the tree object of a folder with a million files is smaller than this.
const MAX_TREE: u64 = 256 << 20;

/// A version says what a path holds in one state of a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Absent,
    /// The path holds whatever the working tree has there.
    OnDisk,
    /// The path holds the regular file with this blob id.
    Blob(String),
    /// The path holds a symbolic link, whose target is in this blob.
    Link(String),
    /// The path holds a submodule at this commit.
    Submodule(String),
}

impl Version {
    /// Parses a mode and an id as git prints them. An id of zeros stands for the working tree.
    pub fn parse(mode: &str, id: &str) -> Self {
        let is_on_disk = id.bytes().all(|digit| digit == b'0');
        match mode {
            "000000" => Self::Absent,
            "160000" => Self::Submodule(if is_on_disk { "HEAD" } else { id }.to_owned()),
            _ if is_on_disk => Self::OnDisk,
            "120000" => Self::Link(id.to_owned()),
            _ => Self::Blob(id.to_owned()),
        }
    }

    /// Returns the id of the blob, for a file or a link.
    pub fn blob(&self) -> Option<&str> {
        match self {
            Self::Blob(id) | Self::Link(id) => Some(id),
            _ => None,
        }
    }
}

/// A listing gives access to the files of a commit. Each folder is read when it is first needed, so a lookup costs the
/// same in a repository of any size.
pub struct Listing {
    objects: Blobs<'static>,
    /// `None` stands for a repository without commits.
    commit: Option<String>,
    folders: RefCell<HashMap<RepoPath, Rc<Folder>>>,
}

/// This holds the entries of one folder, by name.
#[derive(Default)]
struct Folder {
    files: BTreeMap<String, Version>,
    /// This maps each subfolder to the id of its tree.
    folders: BTreeMap<String, String>,
}

impl Listing {
    /// `commit` must be a full object id.
    pub fn of(git: &Git<'_>, commit: Option<&str>) -> Self {
        Self { objects: Blobs::new(git.detached()), commit: commit.map(str::to_owned), folders: RefCell::default() }
    }

    /// Returns a reader for the repository's blobs, which shares this listing's git process.
    pub fn blobs(&self) -> &Blobs<'static> {
        &self.objects
    }

    /// Returns what the commit holds at a path. A folder counts as absent.
    pub fn get(&self, path: &RepoPath) -> Result<Version> {
        Ok(self.folder(&path.parent())?.files.get(path.name()).cloned().unwrap_or(Version::Absent))
    }

    /// Returns every file, link and submodule in a folder, at any depth.
    pub fn below(&self, top: &RepoPath) -> Result<Vec<(RepoPath, Version)>> {
        let mut found = Vec::new();
        let mut waiting = vec![top.clone()];
        while let Some(path) = waiting.pop() {
            let folder = self.folder(&path)?;
            found.extend(folder.files.iter().map(|(name, version)| (path.join(name), version.clone())));
            waiting.extend(folder.folders.keys().map(|name| path.join(name)));
        }
        Ok(found)
    }

    /// Returns an empty folder if the commit has no such folder.
    fn folder(&self, path: &RepoPath) -> Result<Rc<Folder>> {
        if let Some(known) = self.folders.borrow().get(path) {
            return Ok(known.clone());
        }
        let Some(commit) = &self.commit else { return Ok(Rc::default()) };
        let tree = if path.is_root() {
            Some(format!("{commit}^{{tree}}"))
        } else {
            self.folder(&path.parent())?.folders.get(path.name()).cloned()
        };
        let Some(tree) = tree else { return Ok(Rc::default()) };
        let bytes = self.objects.read(&tree, MAX_TREE)?;
        let damaged = || Error::new(format!("git's object {tree} is damaged")).help("`git fsck` says more");
        let folder = Rc::new(Folder::parse(&bytes, commit.len() / 2).ok_or_else(damaged)?);
        self.folders.borrow_mut().insert(path.clone(), folder.clone());
        Ok(folder)
    }
}

impl Folder {
    /// Each entry of a tree is `MODE NAME`, a zero, and the bytes of an id.
    fn parse(mut bytes: &[u8], id_length: usize) -> Option<Self> {
        let mut folder = Self::default();
        while !bytes.is_empty() {
            let (heading, rest) = bytes.split_at(memchr::memchr(0, bytes)?);
            let (id, rest) = rest[1..].split_at_checked(id_length)?;
            bytes = rest;
            let heading = String::from_utf8_lossy(heading);
            let (mode, name) = heading.split_once(' ')?;
            // Git itself refuses to check out a name that would lead to another folder.
            if name.is_empty() || RepoPath::new(name).is_none_or(|path| path.name() != name) {
                continue;
            }
            let id = gix_index::hash::oid::try_from_bytes(id).ok()?.to_string();
            if mode.trim_start_matches('0') == "40000" {
                folder.folders.insert(name.to_owned(), id);
            } else {
                folder.files.insert(name.to_owned(), Version::parse(mode, &id));
            }
        }
        Some(folder)
    }
}

/// This keeps files that were read from git in memory, until they are written to a folder.
#[derive(Default)]
pub struct Copies {
    pub files: BTreeMap<RepoPath, Vec<u8>>,
    /// This maps each link to its target.
    pub links: BTreeMap<RepoPath, String>,
}

impl Copies {
    /// Unlike a checkout, this runs no filter and no hook.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(path, bytes)| write(folder, path, bytes))?;
        // Links are written last, and never below another link, so that nothing is written through one.
        for (path, target) in &self.links {
            if path.parent().chain().any(|above| self.links.contains_key(&above)) {
                continue;
            }
            if cfg!(unix) {
                files::link(Path::new(target), &path.under(folder))?;
            } else {
                write(folder, path, target.as_bytes())?;
            }
        }
        Ok(())
    }
}

/// Writes every file of a commit to a folder.
pub fn write_commit(git: &Git<'_>, commit: &str, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::io("write the files", folder, &cause))?;
    let listing = Listing::of(git, Some(commit));
    let mut links = BTreeMap::new();
    for (path, version) in listing.below(&RepoPath::ROOT)? {
        let Some(id) = version.blob() else { continue };
        // One byte past the limit is enough for the later reader to report this file as too large.
        let bytes = listing.blobs().read(id, files::MAX_FILE)?;
        if matches!(version, Version::Link(_)) {
            links.insert(path, String::from_utf8_lossy(&bytes).into_owned());
        } else {
            write(folder, &path, &bytes)?;
        }
    }
    Copies { links, ..Copies::default() }.write_to(folder)
}

fn write(folder: &Path, path: &RepoPath, bytes: &[u8]) -> Result<()> {
    std::fs::create_dir_all(path.parent().under(folder))
        .and_then(|()| std::fs::write(path.under(folder), bytes))
        .map_err(|cause| Error::io("write the files", folder, &cause))
}
