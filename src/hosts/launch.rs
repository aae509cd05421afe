//! Starting a host with our hooks for one run, with nothing installed.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Place;
use super::program::Program;
use super::setup::merged;
use crate::base::{Error, Result, files, parse};

pub struct Launch<'a> {
    pub place: Place<'a>,
    pub program: &'a Program,
    /// This run's own, and removed after it.
    pub folder: &'a Path,
    /// The user's.
    pub arguments: &'a [String],
    /// To give without a hook. Empty unless the host named a reach for it.
    pub text: &'a str,
}

#[derive(Debug, Default)]
pub struct Launched {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, OsString)>,
    pub homes: Vec<StandIn>,
}

impl Launch<'_> {
    /// Writes a file in the run's folder, and returns its path.
    pub fn write(&self, name: &str, text: impl ToString) -> Result<PathBuf> {
        let file = self.folder.join(name);
        files::write_private(&file, text.to_string()).map(|()| file)
    }

    /// The user's arguments, after ours.
    pub fn after(&self, ours: impl IntoIterator<Item = String>) -> Vec<String> {
        ours.into_iter().chain(self.arguments.iter().cloned()).collect()
    }
}

/// Whether one of these options or words is among the arguments.
pub fn has_any(arguments: &[String], names: &[&str]) -> bool {
    arguments
        .iter()
        .take_while(|word| *word != "--")
        .any(|word| names.contains(&word.split('=').next().unwrap_or(word)))
}

/// A folder that stands in for one of the host's, with a link to each entry but the few that we add.
#[derive(Debug)]
pub struct StandIn {
    real: PathBuf,
    folder: PathBuf,
    ours: Vec<&'static str>,
}

impl StandIn {
    /// `shared` names folders that the host may be about to make. They are made in the real one, so
    /// that nothing depends on [`Self::settle`] being reached.
    pub fn new(real: &Path, folder: &Path, ours: &[&'static str], shared: &[&str]) -> Result<Self> {
        let create = |folder: &Path| {
            files::create_private_folder(folder).map_err(|cause| Error::io("create the folder", folder, &cause))
        };
        create(folder)?;
        shared.iter().try_for_each(|name| create(&real.join(name)))?;
        for (name, _) in files::entries(real)
            .into_iter()
            .filter(|(name, _)| !ours.contains(&name.as_str()) && !name.ends_with(".lock"))
        {
            files::link(&real.join(&name), &folder.join(&name))?;
        }
        Ok(Self { real: real.to_owned(), folder: folder.to_owned(), ours: ours.to_vec() })
    }

    /// Moves to the real folder whatever the host made here, or put in place of a link.
    pub fn settle(&self) -> Result<()> {
        let made = files::entries(&self.folder)
            .into_iter()
            .filter(|(name, kind)| !kind.is_symlink() && !self.ours.contains(&name.as_str()));
        made.into_iter().try_for_each(|(name, _)| bring(&self.folder.join(&name), &self.real.join(&name)))
    }
}

fn bring(from: &Path, to: &Path) -> Result<()> {
    let failed = |cause: std::io::Error| Error::io("keep what the host wrote", from, &cause);
    let about = from.symlink_metadata().map_err(failed)?;
    if about.is_dir() {
        files::create_private_folder(to).map_err(failed)?;
        return files::entries(from).into_iter().try_for_each(|(name, _)| bring(&from.join(&name), &to.join(&name)));
    }
    if about.is_symlink() {
        return if to.symlink_metadata().is_ok() {
            Ok(())
        } else {
            files::link(&fs::read_link(from).map_err(failed)?, to)
        };
    }
    if !about.is_file() {
        return Ok(());
    }
    let is_new = !to.exists();
    let mut bytes = fs::read(from).map_err(failed)?;
    // Another run may have added to the same list since this one started.
    match to.file_name().and_then(|name| name.to_str()).filter(|_| !is_new) {
        Some("projects.json" | "workspaces.json") => {
            let ours: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            bytes = format!("{:#}\n", merged(parse::settings(to), &ours)).into_bytes();
        }
        Some(name) if name.ends_with(".jsonl") => {
            let theirs = fs::read(to).map_err(failed)?;
            bytes = if bytes.starts_with(&theirs) { bytes } else { [theirs, bytes].concat() };
        }
        _ => {}
    }
    if is_new {
        files::write_private(to, bytes)?;
        return fs::set_permissions(to, about.permissions()).map_err(failed);
    }
    files::write_atomically(to, bytes)
}
