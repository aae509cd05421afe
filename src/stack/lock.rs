//! Reads and writes the lock file, which pins each git library to a commit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::settings::{self, Listed};
use crate::base::{Error, Result, User, files, parse, stored, user};

/// This is the version of the lock file's format.
const VERSION: u32 = 1;
pub const PROJECT_FILE: &str = ".inforce/lock.toml";

#[derive(Debug)]
pub struct Lock {
    file: PathBuf,
    /// This maps each source to its pinned commit.
    pub pins: BTreeMap<String, String>,
}

impl Lock {
    /// Opens the lock file next to the settings file that lists `entry`.
    pub fn open(entry: &Listed, root: &Path, user: &User) -> Result<Self> {
        let file = if entry.is_users {
            user::needed(user.config())?.join("lock.toml")
        } else {
            settings::project_file(root, PROJECT_FILE)?
        };
        let pins = read(&file).map_err(|error| error.in_file(&file))?;
        Ok(Self { file, pins })
    }

    pub fn save(&self) -> Result<()> {
        if self.pins.is_empty() {
            return std::fs::remove_file(&self.file).map_err(|cause| Error::io("remove the file", &self.file, &cause));
        }
        let mut text = format!("# Written by `inforce library`. Commit this file.\nversion = {VERSION}\n");
        for (source, commit) in &self.pins {
            text += &format!("\n[[library]]\nsource = {}\ncommit = \"{commit}\"\n", toml_edit::Value::from(source));
        }
        files::write_atomically(&self.file, text)
    }
}

fn read(file: &Path) -> Result<BTreeMap<String, String>> {
    let Some(source) = files::read_text(file)? else { return Ok(BTreeMap::new()) };
    pins_in(&source, file)
}

/// Parses the text of the lock file `file` into a map from each source to its commit.
pub fn pins_in(source: &str, file: &Path) -> Result<BTreeMap<String, String>> {
    let document = parse::toml(source)?;
    if document.get("version").and_then(toml_edit::Item::as_integer).is_some_and(|version| version > VERSION.into()) {
        return Err(stored::too_new(file));
    }
    let pin = |table: &dyn toml_edit::TableLike| {
        let commit = table.get("commit")?.as_str().filter(|commit| is_commit(commit))?;
        Some((table.get("source")?.as_str()?.to_owned(), commit.to_owned()))
    };
    let Some(libraries) = document.get("library") else { return Ok(BTreeMap::new()) };
    let pins = settings::tables(libraries).and_then(|tables| tables.into_iter().map(pin).collect());
    pins.ok_or_else(|| {
        Error::new("a library in the lock file lacks a `source` or a whole `commit`")
            .help("restore the file, or delete it and run `inforce library update`")
    })
}

/// Checks for a full commit hash. The value becomes a folder name and an argument to git, so nothing else may be
/// accepted.
pub(super) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
