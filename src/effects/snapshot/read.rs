//! Finds out which content a file has, and reads it only if git's index cannot say.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use super::interest::{Interest, MAX_FILE};
use super::tree::{Summary, Version};
use super::walk::{Stale, Walk};
use crate::base::{files, text};
use crate::repo::{Entry, ObjectFormat, ObjectId, RepoPath};

/// Reading this many files costs about as much as opening the index of a large repository.
const FILES_WORTH_THE_INDEX: usize = 16;

pub struct Reader<'a> {
    walk: &'a Walk<'a>,
    asks_the_index: bool,
    format: OnceLock<ObjectFormat>,
}

impl<'a> Reader<'a> {
    pub fn new(walk: &'a Walk<'a>, files_to_read: usize) -> Self {
        Self { walk, asks_the_index: files_to_read >= FILES_WORTH_THE_INDEX, format: OnceLock::new() }
    }

    fn entry(&self, path: &RepoPath) -> Option<Entry<'a>> {
        if self.asks_the_index { self.walk.index()?.entry(path) } else { None }
    }

    /// Returns the file's version, if git's index shows that git holds it.
    pub fn as_in_index(&self, file: &Stale) -> Option<Version> {
        let entry = self.entry(&file.path).filter(|entry| entry.is_unchanged(&file.stat))?;
        Some(Version { id: entry.blob_id(), size: file.stat.size, summary: Summary::InGit })
    }

    /// `earlier` is the version that the snapshot had. Its summary is kept if the content is the same.
    pub fn read(&self, file: &Stale, earlier: Option<Version>) -> Version {
        let format = *self.format.get_or_init(|| ObjectFormat::of(self.walk.git.as_ref()));
        let on_disk = file.path.under(self.walk.root);
        let version = |id: ObjectId, summary: Summary| Version { id, size: file.stat.size, summary };
        // A link is never followed, since it could lead out of the project.
        if let Ok(target) = fs::read_link(&on_disk) {
            return version(format.blob_id(target.as_os_str().as_encoded_bytes()), Summary::Made(Vec::new()));
        }
        let Ok(bytes) = files::read(&on_disk, MAX_FILE) else {
            // The file's stamp has to stand for its content.
            let id = format.blob_id(&file.stat.stamp().to_le_bytes());
            let has_no_lines = !self.walk.interest.reads(&file.path) || starts_as_binary(&on_disk);
            return version(id, if has_no_lines { Summary::Made(Vec::new()) } else { Summary::Impossible });
        };
        let id = self.id_of(file, &bytes, format);
        match earlier {
            Some(earlier) if earlier.id == id => version(id, earlier.summary),
            _ if self.entry(&file.path).is_some_and(|entry| entry.blob_id() == id) => version(id, Summary::InGit),
            _ => version(id, summary_of(self.walk.interest, &file.path, bytes)),
        }
    }

    /// Where git converts line ends, a file that is as git wrote it gets the id of the converted text.
    fn id_of(&self, file: &Stale, bytes: &[u8], format: ObjectFormat) -> ObjectId {
        if let Some(converted) = with_unix_line_ends(bytes)
            && let Some(entry) = self.walk.index().and_then(|index| index.entry(&file.path))
            && entry.has_size(file.stat.size)
            && entry.blob_id() == format.blob_id(&converted)
        {
            return entry.blob_id();
        }
        format.blob_id(bytes)
    }
}

pub fn summary_of(interest: &dyn Interest, path: &RepoPath, bytes: Vec<u8>) -> Summary {
    if !interest.reads(path) {
        return Summary::Made(Vec::new());
    }
    interest.summarise(path, bytes).map_or(Summary::Impossible, Summary::Made)
}

/// Returns `None` if the text has no Windows line end.
pub fn with_unix_line_ends(bytes: &[u8]) -> Option<Vec<u8>> {
    memchr::memmem::find(bytes, b"\r\n")?;
    let is_dropped = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) == Some(&b'\n');
    Some((0..bytes.len()).filter(|at| !is_dropped(*at)).map(|at| bytes[at]).collect())
}

fn starts_as_binary(file: &Path) -> bool {
    let mut head = Vec::new();
    let open = files::unblocking().read(true).open(file);
    open.and_then(|file| file.take(text::BINARY_HEAD as u64).read_to_end(&mut head)).is_ok() && head.contains(&0)
}
