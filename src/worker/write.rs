//! Writes a run's evidence as read-only files. Each appears atomically, and never overwrites another.

use std::io::{self, Write};
use std::path::Path;

use super::page;
use super::snapshot::Snapshot;
use crate::base::{Error, Result, text};

const JSON: &str = "directives-received.json";
const MARKDOWN: &str = "directives-received.md";
const RECEIPTS: &str = "receipts.json";

/// Refuses a folder that holds an earlier run's files, before anything is started.
pub fn check_free(folder: &Path) -> Result<()> {
    let mut files = [JSON, MARKDOWN, RECEIPTS].into_iter().map(|name| folder.join(name));
    match files.find(|file| file.symlink_metadata().is_ok()) {
        Some(taken) => Err(already_there(&taken)),
        None => Ok(()),
    }
}

pub fn snapshot(folder: &Path, snapshot: &Snapshot) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, &cause))?;
    once(&folder.join(JSON), &format!("{:#}\n", serde_json::json!(snapshot)))?;
    once(&folder.join(MARKDOWN), &text::printable(&page::of(snapshot)))
}

pub fn receipts(folder: &Path, receipts: &serde_json::Value) -> Result<()> {
    once(&folder.join(RECEIPTS), &format!("{receipts:#}\n"))
}

fn once(file: &Path, text: &str) -> Result<()> {
    match create_read_only(file, text) {
        Ok(()) => Ok(()),
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Err(already_there(file)),
        Err(cause) => Err(Error::io("write the file", file, &cause)),
    }
}

fn create_read_only(file: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    let mut permissions = draft.as_file().metadata()?.permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o644);
    permissions.set_readonly(true);
    draft.persist_noclobber(file)?.set_permissions(permissions)
}

fn already_there(file: &Path) -> Error {
    Error::new("this folder already holds a snapshot, and one is never overwritten")
        .in_file(file)
        .help("name another folder with `--artifacts`")
}
