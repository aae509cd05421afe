//! Records which commit of a managed library is in force, and how its updates went.
//!
//! An update puts a whole copy in place and then replaces this one file, so a hook sees the old rules or the new.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, files, stored};
use crate::stack::lock::is_commit;

const FILE: &str = "record.json";

/// All times are Unix time in milliseconds.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// This is `None` until an update has succeeded, and for a library that is a folder.
    pub commit: Option<String>,
    /// The commit was made at this time.
    pub committed_at: Option<u64>,
    /// An update last succeeded at this time, whether or not it found a new commit.
    pub updated_at: Option<u64>,
    pub attempted_at: Option<u64>,
    /// This says why the last update failed. It is `None` if that succeeded.
    pub failure: Option<String>,
    /// This maps each earlier commit whose copy is still kept to the time when it was replaced.
    pub(super) replaced: BTreeMap<String, u64>,
}

impl stored::Stored for Record {
    const VERSION: u32 = 1;
}

impl Record {
    pub(super) fn file(folder: &Path) -> PathBuf {
        folder.join(FILE)
    }

    pub(super) fn load(folder: &Path) -> Result<Self> {
        let file = Self::file(folder);
        let record: Self = stored::load(&file)?;
        // The commit becomes the name of a folder.
        if record.commit.as_deref().is_some_and(|commit| !is_commit(commit)) {
            return Err(Error::new("the file is damaged: it names no commit").in_file(file));
        }
        Ok(record)
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        let file = Self::file(folder);
        files::write_atomically(&file, stored::to_text(&file, self)?)
    }
}
