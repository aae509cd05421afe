//! Plans the changes to a set of files in full before making any of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Json, PathPart, Toml};
use crate::base::{Error, Result, User, files, parse, stored, text};

/// The size limit is generous because `~/.claude.json` grows with use.
const MAX_SETTINGS: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Hooks,
    Trust,
    Mcp,
    Settings,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub file: PathBuf,
    pub purpose: Purpose,
    /// `None` means that the file does not exist.
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Records what was empty before we filled it. Uninstalling keeps these, and removes anything else that it leaves
/// empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Found {
    /// If the file held no value, this is its original text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blank: Option<String>,
    /// Uninstalling keeps the containers at these JSON paths, which have `/` between the keys.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub kept: BTreeSet<String>,
    /// We added the settings with these names. They do not show by their text that they are ours.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub added: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<PathBuf>,
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Remembered {
    files: BTreeMap<PathBuf, Found>,
    /// This folder was empty before we stored this record in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<PathBuf>,
}

impl stored::Stored for Remembered {
    const VERSION: u32 = 1;
}

pub struct Plan {
    pub changes: Vec<Change>,
    stored: Remembered,
    store: Option<PathBuf>,
    /// Empty folders are removed up to, and never including, one of these.
    floors: Vec<PathBuf>,
}

impl Found {
    /// Records the empty containers on the way to a place that we are about to fill.
    pub fn note(&mut self, json: &Json, path: &[PathPart<'_>]) {
        let found = (0..=path.len()).map(|depth| &path[..depth]).filter(|path| json.get(path).is_some_and(is_empty));
        self.kept.extend(found.map(name));
    }

    /// Removes the containers that have become empty on the way to a place from which we removed something.
    pub fn tidy(&self, json: &mut Json, path: &[PathPart<'_>]) -> Result<()> {
        for path in (1..=path.len()).rev().map(|depth| &path[..depth]) {
            if json.get(path).is_some_and(is_empty) && !self.kept.contains(&name(path)) {
                json.remove(path)?;
            }
        }
        Ok(())
    }
}

fn is_empty(value: &Value) -> bool {
    value.as_object().is_some_and(serde_json::Map::is_empty) || value.as_array().is_some_and(Vec::is_empty)
}

fn name(path: &[PathPart<'_>]) -> String {
    path.iter()
        .filter_map(|step| if let PathPart::Key(key) = step { Some(*key) } else { None })
        .collect::<Vec<_>>()
        .join("/")
}

fn bare(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

/// Returns false for a file that has only whitespace or comments.
fn holds_a_value(text: &str, comments: bool) -> bool {
    let text = bare(text);
    let is_only_comments = comments && text != "null" && parse::jsonc(text) == Ok(Value::Null);
    !text.is_empty() && !is_only_comments
}

/// Appends an empty object to a blank file, below its comments.
fn with_empty_object(blank: &str) -> String {
    let gap = if bare(blank).is_empty() { "" } else { "\n" };
    format!("{blank}{gap}{{}}\n")
}

impl Plan {
    pub fn new(user: &User, root: &Path) -> Self {
        let mut store = user.state().map(|state| state.join("installs.json"));
        let mut remembered = Remembered::default();
        if let Some(file) = &store {
            match stored::load(file) {
                Ok(loaded) => remembered = loaded,
                // We must not overwrite a record that a later version wrote.
                Err(error) if error == stored::too_new(file) => store = None,
                // A damaged record only makes us forget what was empty.
                Err(_) => {}
            }
        }
        let named = ["XDG_CONFIG_HOME", "XDG_STATE_HOME"].into_iter().filter_map(|name| user.folder(name));
        Self {
            changes: Vec::new(),
            stored: remembered,
            store,
            floors: user.home().into_iter().chain(named).chain([root.to_owned()]).collect(),
        }
    }

    /// Makes a plan for a caller that applies the changes itself, and keeps its own record of what was `found`.
    pub fn detached(found: BTreeMap<PathBuf, Found>) -> Self {
        Self { changes: Vec::new(), stored: Remembered { files: found, folder: None }, store: None, floors: Vec::new() }
    }

    /// Returns what an uninstall will need to know about a file, if anything.
    pub fn found(&self, file: &Path) -> Option<&Found> {
        self.stored.files.get(file).filter(|found| **found != Found::default())
    }

    /// Allows empty folders to be removed below a folder that is outside the home and the project.
    pub fn reach_into(&mut self, folder: PathBuf) {
        if !self.floors.iter().any(|floor| folder.starts_with(floor)) {
            self.floors.push(folder);
        }
    }

    /// Returns the nearest existing folder above a new file, if that folder is empty.
    fn empty_above(&self, file: &Path) -> Option<PathBuf> {
        let nearest = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
        let is_floor = self.floors.iter().any(|floor| floor == nearest);
        if is_floor || !files::entries(nearest).is_empty() { None } else { Some(nearest.into()) }
    }

    /// Returns a file's text after the changes planned so far.
    pub fn read(&self, file: &Path) -> Result<Option<String>> {
        if let Some(change) = self.changes.iter().rfind(|change| change.file == file) {
            return Ok(change.after.clone());
        }
        let bytes = match files::read(file, MAX_SETTINGS) {
            Err(cause) if files::is_absent(&cause) => return Ok(None),
            other => other.map_err(|cause| Error::io("read the file", file, &cause))?,
        };
        let valid = text::require_utf8(&bytes).map_err(|error| error.in_file(file))?;
        Ok(Some(valid.to_owned()))
    }

    /// Plans to write a file's whole text, or to remove the file if `after` is `None`.
    pub fn write(&mut self, file: &Path, purpose: Purpose, after: Option<String>) -> Result<()> {
        let before = self.read(file)?;
        if before.is_none() && after.is_some() && !self.floors.is_empty() {
            self.stored.files.entry(file.to_owned()).or_default().folder = self.empty_above(file);
        }
        match self.changes.iter_mut().find(|change| change.file == file) {
            Some(change) => change.after = after,
            None if before != after => self.changes.push(Change { file: file.to_owned(), purpose, before, after }),
            None => {}
        }
        Ok(())
    }

    /// Plans to write or remove a file that belongs entirely to inforce. `parse` tells ours from someone else's, and
    /// its result for the existing file is returned.
    pub fn own_file<T>(
        &mut self,
        file: &Path,
        after: Option<String>,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let before = self.read(file)?;
        let parsed = before.as_deref().and_then(parse);
        let is_a_strangers = before.is_some() && parsed.is_none();
        if is_a_strangers && after.is_some() {
            let error = Error::new("inforce did not write this file");
            return Err(error.in_file(file).at_line(1).help("rename or remove it"));
        }
        // A Windows checkout may have changed the line ends.
        let is_same = before.map(|before| before.replace("\r\n", "\n")) == after;
        if !is_a_strangers && !is_same {
            self.write(file, Purpose::Hooks, after)?;
        }
        Ok(parsed)
    }

    pub fn json(
        &mut self,
        file: &Path,
        purpose: Purpose,
        comments: bool,
        edit: impl FnOnce(&mut Json, &mut Found) -> Result<()>,
    ) -> Result<()> {
        let before = self.read(file)?;
        let old = before.as_deref().unwrap_or_default();
        let was_blank = !holds_a_value(old, comments);
        let start = if was_blank { with_empty_object(old) } else { old.to_owned() };
        let mut found = self.stored.files.get(file).cloned().unwrap_or_default();
        let mut json = Json::parse(start.clone(), comments).map_err(|error| error.in_file(file))?;
        edit(&mut json, &mut found).map_err(|error| error.in_file(file))?;
        if json.text == start {
            return Ok(());
        }
        if was_blank {
            found = Found { blank: before.clone(), added: found.added, ..Found::default() };
        }
        let is_blank_again = found.blank.as_deref().is_some_and(|blank| json.text == with_empty_object(blank));
        let is_void = is_blank_again || bare(&json.text) == "{}";
        let was_empty_object = found.kept.contains("");
        let after = if is_void && !was_empty_object { found.blank.clone() } else { Some(json.text) };
        self.stored.files.insert(file.to_owned(), found);
        self.write(file, purpose, after)
    }

    pub fn toml(&mut self, file: &Path, purpose: Purpose, edit: impl FnOnce(&mut Toml) -> Result<()>) -> Result<()> {
        self.toml_with_record(file, purpose, |toml, _| edit(toml))
    }

    pub fn toml_with_record(
        &mut self,
        file: &Path,
        purpose: Purpose,
        edit: impl FnOnce(&mut Toml, &mut Found) -> Result<()>,
    ) -> Result<()> {
        let before = self.read(file)?;
        let start = before.clone().unwrap_or_default();
        let mut toml = Toml::parse(start.clone()).map_err(|error| error.in_file(file))?;
        let found = self.stored.files.entry(file.to_owned()).or_default();
        edit(&mut toml, found).map_err(|error| error.in_file(file))?;
        if toml.text == start {
            return Ok(());
        }
        if start.is_empty() {
            found.blank = before;
        }
        let after = if toml.text.is_empty() { found.blank.clone() } else { Some(toml.text) };
        self.write(file, purpose, after)
    }

    /// Makes all of the changes or none. `forget` means that these files hold nothing of ours afterwards, so their
    /// records are dropped.
    pub fn apply(mut self, forget: bool) -> Result<()> {
        self.changes.retain(|change| change.before != change.after);
        if !forget {
            self.save()?;
        }
        for (done, change) in self.changes.iter().enumerate() {
            if let Err(error) = self.put(&change.file, change.after.as_deref()) {
                // Errors during the rollback are ignored, because we report the first failure.
                for made in self.changes[..done].iter().rev() {
                    let _ = self.put(&made.file, made.before.as_deref());
                }
                self.remove_empty_folders(&change.file);
                return Err(error);
            }
        }
        if forget {
            self.stored.files.retain(|file, _| !self.changes.iter().any(|change| change.file == *file));
            self.save()?;
        }
        Ok(())
    }

    fn put(&self, file: &Path, text: Option<&str>) -> Result<()> {
        files::remove_abandoned_drafts(&files::resolve(file).with_file_name(""));
        if let Some(text) = text {
            return files::write_atomically(file, text);
        }
        fs::remove_file(files::resolve(file)).map_err(|cause| Error::io("remove the file", file, &cause))?;
        self.remove_empty_folders(file);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        self.stored.files.retain(|_, found| *found != Found::default());
        let Some(store) = &self.store else { return Ok(()) };
        if self.changes.is_empty() {
            return Ok(());
        }
        if !self.stored.files.is_empty() {
            if !store.exists() {
                self.stored.folder = self.empty_above(store);
            }
            return stored::save(store, &self.stored);
        }
        if fs::remove_file(store).is_ok() {
            self.remove_empty_folders(store);
        }
        Ok(())
    }

    fn remove_empty_folders(&self, file: &Path) {
        let kept = || self.stored.files.values().flat_map(|found| &found.folder).chain(&self.stored.folder);
        let may_go = |folder: &&Path| {
            self.floors.iter().any(|floor| folder.starts_with(floor))
                && !self.floors.iter().chain(kept()).any(|floor| floor == folder)
        };
        // The removal stops at the first folder that is not empty.
        let _ = file.ancestors().skip(1).take_while(may_go).try_for_each(fs::remove_dir);
    }
}
