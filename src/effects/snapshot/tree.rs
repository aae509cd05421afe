//! This module defines what a snapshot holds, and its binary format. Storing it as JSON would cost more than taking it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::interest::Interest;
use crate::base::Digest;
use crate::repo::{ObjectId, RepoPath};

/// A stored snapshot starts with this. One of another version is simply taken again.
const FORMAT: &[u8] = b"inforce-snapshot-1\n";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    /// The snapshot was first taken for these [`super::Interest::parts`].
    pub(super) parts: Vec<Digest>,
    /// The keys are the folders' paths.
    pub(super) folders: BTreeMap<String, Folder>,
    /// The stored form is kept until the snapshot changes.
    #[serde(skip)]
    bytes: OnceLock<Vec<u8>>,
    #[serde(skip)]
    pub(super) has_changed: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Folder {
    /// While this stamp stays the same, so do the lists below. If it is `None`, the folder is listed again.
    pub stamp: Option<u64>,
    pub has_gitignore: bool,
    /// These are sorted by name.
    pub files: Vec<File>,
    pub folders: Vec<String>,
    /// These are the names of ignored files and folders. For a nested checkout, the list holds only the name `.`.
    pub skipped: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    /// If this is false, the file was read within a clock tick of its last change, and is read again.
    pub is_settled: bool,
    /// This is `None` until the file has been read.
    pub version: Option<Version>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub id: ObjectId,
    pub size: u64,
    pub summary: Summary,
}

/// A summary is what the [`super::Interest`] keeps of a file's text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Summary {
    /// Git holds the content, so the summary is made only when it is needed.
    InGit,
    Made(Vec<u8>),
    /// The file is too large, or cannot be read.
    Impossible,
}

impl Snapshot {
    pub(super) fn empty(parts: Vec<Digest>) -> Self {
        Self { parts, ..Self::default() }
    }

    pub fn is_for(&self, interest: &dyn Interest) -> bool {
        self.parts == interest.parts()
    }

    /// Returns each file with the id of its content, always in the same order.
    pub fn files(&self) -> impl Iterator<Item = (RepoPath, ObjectId)> {
        self.folders.iter().flat_map(|(path, folder)| {
            let path = RepoPath::ROOT.join(path);
            folder.files.iter().filter_map(move |file| Some((path.join(&file.name), file.version.as_ref()?.id)))
        })
    }

    pub(super) fn file_mut(&mut self, path: &RepoPath) -> Option<&mut File> {
        let files = &mut self.folders.get_mut(path.parent().as_str())?.files;
        let at = files.binary_search_by(|file| file.name.as_str().cmp(path.name())).ok()?;
        Some(&mut files[at])
    }

    pub(super) fn mark_as_changed(&mut self) {
        self.has_changed = true;
        self.bytes = OnceLock::new();
    }

    /// Returns `None` if the bytes are damaged.
    pub(super) fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let snapshot: Self = postcard::from_bytes(bytes.strip_prefix(FORMAT)?).ok()?;
        Some(Self { bytes: bytes.into(), ..snapshot })
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        self.bytes.get_or_init(|| postcard::to_extend(self, FORMAT.to_vec()).unwrap_or_default())
    }
}
