//! The files of a commit, and a way to write some of them to a folder.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use super::RepoPath;
use super::blobs::Blobs;
use super::git::Git;
use crate::base::{Error, Result, files};

/// What a path holds in one state of a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Absent,
    /// Whatever the working tree has there.
    OnDisk,
    /// A regular file, by its id.
    Blob(String),
    /// A symbolic link. The blob holds its target.
    Link(String),
    /// A submodule, at this commit.
    Submodule(String),
}

impl Version {
    /// From a mode and an id as git prints them. An id of zeros stands for the working tree.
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

    /// The id of the blob, for a file or a link.
    pub fn blob(&self) -> Option<&str> {
        match self {
            Self::Blob(id) | Self::Link(id) => Some(id),
            _ => None,
        }
    }
}

/// The output of `git ls-tree`, which reads no blob. It is kept as text, since few of its lines are ever needed.
#[derive(Default)]
pub struct Listing {
    text: String,
    /// For each line, where `MODE TYPE ID` is and where the path is. Git sorts them by path.
    lines: Vec<(Range<usize>, Range<usize>)>,
}

impl Listing {
    pub fn of(git: &Git<'_>, commit: &str) -> Result<Self> {
        let text = git.run(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        let mut lines = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(0, text.as_bytes()) {
            if let Some(tab) = memchr::memchr(b'\t', &text.as_bytes()[start..end]) {
                lines.push((start..start + tab, start + tab + 1..end));
            }
            start = end + 1;
        }
        Ok(Self { text, lines })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|(_, path)| &self.text[path.clone()])
    }

    pub fn get(&self, path: &RepoPath) -> Version {
        let first = self.starting_with(path.as_str().to_owned()).next();
        first.filter(|(found, _)| found == path).map_or(Version::Absent, |(_, version)| version)
    }

    /// Every file, link and submodule in a folder, at any depth.
    pub fn below(&self, folder: &RepoPath) -> impl Iterator<Item = (RepoPath, Version)> + use<'_> {
        self.starting_with(if folder.is_root() { String::new() } else { format!("{folder}/") })
    }

    fn starting_with(&self, prefix: String) -> impl Iterator<Item = (RepoPath, Version)> {
        let first = self.lines.partition_point(|(_, path)| self.text[path.clone()] < *prefix);
        let lines =
            self.lines[first..].iter().take_while(move |(_, path)| self.text[path.clone()].starts_with(&prefix));
        lines.filter_map(|(about, path)| {
            let mut words = self.text[about.clone()].split(' ');
            let version = Version::parse(words.next()?, words.next_back()?);
            Some((RepoPath::new(&self.text[path.clone()])?, version))
        })
    }
}

/// Files that were read from git, held in memory until they are written to a folder.
#[derive(Default)]
pub struct Copies {
    pub files: BTreeMap<RepoPath, Vec<u8>>,
    /// Each link with its target.
    pub links: BTreeMap<RepoPath, String>,
}

impl Copies {
    /// Unlike a checkout, this runs no filter and no hook.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(path, bytes)| write(folder, path, bytes))?;
        // Links come last, and none below another, so that nothing is written through one.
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
    let blobs = Blobs::new(git.clone());
    let mut links = BTreeMap::new();
    for (path, version) in Listing::of(git, commit)?.below(&RepoPath::ROOT) {
        let Some(id) = version.blob() else { continue };
        // One byte past the limit is enough for the reader to refuse the file by name.
        let bytes = blobs.read(id, files::MAX_FILE)?;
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
