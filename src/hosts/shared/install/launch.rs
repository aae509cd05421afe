//! Starts a host with our hooks for one run, without installing anything.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::program::Program;
use super::setup::merged;
use crate::base::{Error, Result, files, parse, text};
use crate::hosts::Place;

pub struct Launch<'a> {
    pub place: Place<'a>,
    pub program: &'a Program,
    /// This folder belongs to the run, and is removed after it.
    pub folder: &'a Path,
    /// The user gave these arguments for the host.
    pub arguments: &'a [String],
    /// The host gets this text at launch, without a hook. It is empty unless the host has a way to take such a text.
    pub text: &'a str,
    /// These are the ids of the rules with a guard or a check, which only hooks can enforce.
    pub checks: &'a [&'a str],
}

#[derive(Debug, Default)]
pub struct Launched {
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, OsString)>,
    pub homes: Vec<StandIn>,
}

impl Launch<'_> {
    /// Handles a launch in which no hook would run because of `cause`. Returns an error if that would disable a guard
    /// or a check.
    pub fn without_hooks(&self, cause: Error) -> Result<()> {
        if self.checks.is_empty() {
            return Ok(());
        }
        let checks = text::shorten(&self.checks.join(", "), 100);
        let message = format!("the host was not started, as the checks of {checks} would be off: {}", cause.message);
        Err(Error { message, ..cause })
    }

    /// Fails if the user passed one of the `stopping` options, which turn hooks off, and a guard or a check needs the
    /// hooks.
    pub fn check_options(&self, stopping: &[&str]) -> Result<()> {
        match stopping.iter().find(|option| has_any(self.arguments, &[option])) {
            Some(option) => {
                self.without_hooks(Error::new(format!("with `{option}` no hook runs")).help("leave it out"))
            }
            None => Ok(()),
        }
    }

    /// Writes a file in the run's folder, and returns its path.
    pub fn write(&self, name: &str, text: impl ToString) -> Result<PathBuf> {
        let file = self.folder.join(name);
        files::write_private(&file, text.to_string()).map(|()| file)
    }

    /// Returns our arguments followed by the user's.
    pub fn after(&self, ours: impl IntoIterator<Item = String>) -> Vec<String> {
        self.around(0, ours)
    }

    /// Returns the user's arguments, with ours inserted at index `at`.
    pub fn around(&self, at: usize, ours: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut arguments = self.arguments.to_vec();
        arguments.splice(at..at, ours);
        arguments
    }
}

/// Returns the arguments before the first `--`.
pub fn options(arguments: &[String]) -> &[String] {
    let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
    &arguments[..end]
}

/// Checks whether any of these options or words is among the arguments.
pub fn has_any(arguments: &[String], names: &[&str]) -> bool {
    options(arguments).iter().any(|word| names.contains(&word.split('=').next().unwrap_or(word)))
}

/// Returns the values that the arguments give to any of these options, in order.
pub fn values<'a>(arguments: &'a [String], names: &[&str]) -> Vec<&'a str> {
    let words = options(arguments);
    let mut values = Vec::new();
    for (at, word) in words.iter().enumerate() {
        match word.split_once('=') {
            Some((name, value)) if names.contains(&name) => values.push(value),
            None if names.contains(&word.as_str()) => values.extend(words.get(at + 1).map(String::as_str)),
            _ => {}
        }
    }
    values
}

/// A temporary folder stands in for one of the host's. It links to every entry of the real folder, except lock files
/// and the few entries that we supply.
#[derive(Debug)]
pub struct StandIn {
    real: PathBuf,
    folder: PathBuf,
    ours: Vec<&'static str>,
}

impl StandIn {
    /// Creates the stand-in. `shared` names folders that the host may be about to create. They are created in the real
    /// folder first, so that their content survives even if [`Self::settle`] is never reached.
    pub fn new(real: &Path, folder: &Path, ours: &[&'static str], shared: &[&str]) -> Result<Self> {
        let create = |folder: &Path| {
            files::create_private_folder(folder).map_err(|cause| Error::io("create the folder", folder, &cause))
        };
        create(folder)?;
        shared.iter().try_for_each(|name| create(&real.join(name)))?;
        for (name, _) in files::entries(real) {
            if !ours.contains(&name.as_str()) && !name.ends_with(".lock") {
                files::link(&real.join(&name), &folder.join(&name))?;
            }
        }
        Ok(Self { real: real.to_owned(), folder: folder.to_owned(), ours: ours.to_vec() })
    }

    /// Copies to the real folder whatever the host created in the stand-in, or wrote in place of a link.
    pub fn settle(&self) -> Result<()> {
        for (name, kind) in files::entries(&self.folder) {
            if !kind.is_symlink() && !self.ours.contains(&name.as_str()) {
                bring(&self.folder.join(&name), &self.real.join(&name))?;
            }
        }
        Ok(())
    }
}

fn bring(from: &Path, to: &Path) -> Result<()> {
    let failed = |cause: std::io::Error| Error::io("keep what the host wrote", from, &cause);
    let about = from.symlink_metadata().map_err(failed)?;
    if about.is_dir() {
        files::create_private_folder(to).map_err(failed)?;
        return files::entries(from).into_iter().try_for_each(|(name, _)| bring(&from.join(&name), &to.join(&name)));
    }
    if about.is_symlink() && to.symlink_metadata().is_err() {
        return files::link(&fs::read_link(from).map_err(failed)?, to);
    }
    if !about.is_file() {
        return Ok(());
    }
    let bytes = fs::read(from).map_err(failed)?;
    if to.exists() {
        return files::write_atomically(to, joined(to, bytes).map_err(failed)?);
    }
    files::write_private(to, bytes)?;
    fs::set_permissions(to, about.permissions()).map_err(failed)
}

/// Returns the content to write over a real file. Lists are merged, because another run may have added to the same list
/// since this one started.
fn joined(real: &Path, ours: Vec<u8>) -> std::io::Result<Vec<u8>> {
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    if name == "projects.json" || name == "workspaces.json" {
        let ours: Value = serde_json::from_slice(&ours).unwrap_or_default();
        return Ok(format!("{:#}\n", merged(parse::settings(real), &ours)).into_bytes());
    }
    if name.ends_with(".jsonl") {
        let theirs = fs::read(real)?;
        if !ours.starts_with(&theirs) {
            return Ok([theirs, ours].concat());
        }
    }
    Ok(ours)
}
