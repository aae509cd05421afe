//! This module loads and saves our own small JSON files. Each carries the version of its format.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Error, Result, files};

/// The content of each kind of stored file implements this trait.
pub trait Stored {
    /// Raise the version when an earlier release could not read what this one writes.
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    content: T,
}

/// A slot is a stored file that several commands may change at once.
#[derive(Debug)]
pub struct Slot {
    pub file: PathBuf,
    /// Release 0.1 kept the data at this path, in format version 1. That file is read until this one is written.
    pub former: PathBuf,
}

impl Slot {
    pub fn load<T: Stored + DeserializeOwned + Default>(&self) -> Result<T> {
        let is_in_former = self.former != self.file && !self.file.exists();
        load(if is_in_former { &self.former } else { &self.file })
    }

    /// Reads, changes and writes the file under a lock, so that no other command's change is lost.
    pub fn update<T: Stored + Serialize + DeserializeOwned + Default>(&self, change: impl FnOnce(&mut T)) -> Result<T> {
        let _lock = self.lock()?;
        let mut content = self.load()?;
        change(&mut content);
        save(&self.file, &content)?;
        Ok(content)
    }

    /// Overwrites the file without reading it, so this also fixes a damaged one.
    pub fn replace<T: Stored + Serialize>(&self, content: &T) -> Result<()> {
        let _lock = self.lock()?;
        save(&self.file, content)
    }

    pub fn lock(&self) -> Result<files::Lock> {
        files::lock(&self.file.with_extension("lock"))
    }
}

/// Reads a stored file. Returns the default value if there is no such file.
pub fn load<T: Stored + DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let damaged = |cause: String| Error::new(format!("the file is damaged: {cause}")).in_file(path).help("delete it");
    let bytes = match files::read(path, 1 << 28) {
        Ok(bytes) => bytes,
        Err(cause) if files::is_absent(&cause) => return Ok(T::default()),
        Err(cause) => return Err(Error::io("read the file", path, &cause)),
    };
    let stored: Versioned<T> = serde_json::from_slice(&bytes).map_err(|cause| damaged(cause.to_string()))?;
    if stored.version > T::VERSION {
        return Err(too_new(path));
    }
    Ok(stored.content)
}

pub fn save<T: Stored + Serialize>(path: &Path, content: &T) -> Result<()> {
    files::write_private(path, to_text(path, content)?)
}

/// Returns the text that [`save`] would write to `path`.
pub fn to_text<T: Stored + Serialize>(path: &Path, content: &T) -> Result<String> {
    let json = serde_json::to_string_pretty(&Versioned { version: T::VERSION, content });
    Ok(json.map_err(|cause| Error::new(cause.to_string()).in_file(path))? + "\n")
}

pub fn too_new(path: &Path) -> Error {
    Error::new("a newer inforce wrote this file").in_file(path).help("upgrade inforce")
}
