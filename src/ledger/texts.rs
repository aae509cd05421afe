//! This module stores each text once, in a file named by its digest.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::{Digest, files};

#[derive(Clone)]
pub struct Texts {
    pub folder: PathBuf,
}

impl Texts {
    pub fn new(state: &Path) -> Self {
        Self { folder: state.join("texts") }
    }

    /// Returns the digests that appear in a ledger's text.
    pub fn named_in(ledger: &str) -> impl Iterator<Item = Digest> {
        ledger.split('"').filter_map(Digest::parse)
    }

    /// Returns `None` if the text is missing or damaged.
    pub fn get(&self, digest: Digest) -> Option<String> {
        read(&self.folder, digest)
    }

    pub fn put(&self, text: &str) -> io::Result<()> {
        let digest = Digest::of(text);
        let file = self.folder.join(digest.to_string());
        if read(&self.folder, digest).is_some() {
            // Pruning spares a text that was used lately, as its ledger line may not be written yet.
            return File::options().append(true).open(&file)?.set_modified(SystemTime::now());
        }
        let create = || tempfile::NamedTempFile::new_in(&self.folder);
        let mut draft = create().or_else(|_| files::create_private_folder(&self.folder).and_then(|()| create()))?;
        draft.write_all(text.as_bytes())?;
        fs::rename(draft.into_temp_path().keep()?, file)
    }
}

fn read(folder: &Path, digest: Digest) -> Option<String> {
    let bytes = files::read(&folder.join(digest.to_string()), 1 << 28).ok()?;
    String::from_utf8(bytes).ok().filter(|text| Digest::of(text) == digest)
}
