//! Makes sure that hook entries call a native binary at a permanent path.
//!
//! An entry fails open, so one that named a file in the cache of `npx` or `uvx` would one day silently stop delivering
//! rules. When `install` runs from such a place, it copies the program to the user's data folder. The copy keeps the
//! same path across upgrades, and is removed with the last entry that names it.

mod places;
mod store;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::places::lasts;
use self::places::{all_on_path, always_on_path, is_in_cache, is_in_managed_version, is_launcher, mentions, on_path};
use self::store::{Store, VERSION, are_equal};
use super::program::Program;
use super::setup::{Level, Setup};
use crate::base::{Error, Result, User, files, text};
use crate::hosts::{ALL, Host, Place};
use crate::repo::Project;

/// Manages the copy of the program during one run of `install` or `uninstall`.
pub struct Lasting<'a> {
    place: Place<'a>,
    level: Level,
    dry_run: bool,
    /// This is true if the entries that this run writes call the copy.
    is_wanted: bool,
    is_copied: bool,
}

/// Holds the program that the entries will call.
pub struct Choice {
    pub program: Program,
    /// This explains why a project's entries should not be committed.
    pub warning: Option<Error>,
}

/// Describes what happened to the copy or, in a dry run, what would happen.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub file: PathBuf,
    pub action: CopyAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CopyAction {
    Copied,
    Removed,
}

impl<'a> Lasting<'a> {
    pub fn new(place: Place<'a>, level: Level, dry_run: bool) -> Self {
        Self { place, level, dry_run, is_wanted: false, is_copied: false }
    }

    /// Chooses the program, and copies it if necessary. This runs before any entry is written, so a failure changes
    /// none of them.
    pub fn provide(&mut self) -> Result<Choice> {
        let user = self.place.user;
        let found = if self.level == Level::Project { always_on_path(user) } else { None };
        let is_launcher = found.as_deref().is_some_and(is_launcher);
        if let Some(found) = found
            && !is_launcher
        {
            if Store::of(user).is_ok_and(|store| store.holds(&found)) {
                self.keep_copy()?;
            }
            return Ok(Choice { program: Program::on_path(), warning: None });
        }
        let program = self.own_program()?;
        let warning = match self.level {
            Level::User | Level::Managed => None,
            Level::Project => Some(not_shared(&program, is_launcher, user)),
        };
        Ok(Choice { program, warning })
    }

    /// Removes the copy if no entry needs it any more. This runs after the entries of `hosts` have been changed.
    pub fn settle(self, hosts: &[&'static Host]) -> Result<Option<Outcome>> {
        let Ok(store) = Store::of(self.place.user) else { return Ok(None) };
        let outcome = |action| Some(Outcome { file: store.program(), action });
        let is_there = store.record_file().exists();
        let is_needed = (self.dry_run && self.is_wanted) || (is_there && self.is_needed(&store, hosts)?);
        if is_needed {
            return Ok(if self.is_copied { outcome(CopyAction::Copied) } else { None });
        }
        if !is_there {
            return Ok(None);
        }
        if !self.dry_run {
            store.remove()?;
        }
        Ok(if self.is_copied { None } else { outcome(CopyAction::Removed) })
    }

    /// Returns the running program by its absolute path, or its copy if that path is not permanent.
    fn own_program(&mut self) -> Result<Program> {
        let user = self.place.user;
        let current = files::resolve(&Program::current()?);
        let is_the_copy = Store::of(user).is_ok_and(|store| store.holds(&current));
        if !is_the_copy && lasts(&current, user) {
            return Program::absolute(user);
        }
        let program = Program::at(&Store::of(user)?.program())?;
        self.keep_copy()?;
        Ok(program)
    }

    /// Updates the copy to match the running program, and records a project that now depends on it.
    fn keep_copy(&mut self) -> Result<()> {
        let store = Store::of(self.place.user)?;
        let current = Program::current()?;
        let mut record = store.record()?;
        self.is_wanted = true;
        self.is_copied = !are_equal(&current, &store.program());
        if self.dry_run {
            return Ok(());
        }
        if self.level == Level::Project {
            record.projects.insert(self.place.project.root.clone());
        }
        store.fill(&current, self.is_copied, record)
    }

    fn is_needed(&self, store: &Store, hosts: &[&'static Host]) -> Result<bool> {
        let user = self.place.user;
        // A copy on `PATH` is the user's `inforce`, which the entries of any project may call.
        if all_on_path(user).iter().any(|found| store.holds(found)) {
            return Ok(true);
        }
        let mut projects = vec![(self.place.project.root.clone(), Level::User)];
        projects.extend(store.record()?.projects.into_iter().map(|root| (root, Level::Project)));
        for (root, level) in projects {
            let project = Project::find(&root);
            let is_this_run = level == self.level && root == self.place.project.root;
            for host in ALL {
                let would_change = self.dry_run && is_this_run && hosts.iter().any(|other| other.name() == host.name());
                if !would_change && may_call(host, Place::new(&project, user), level, store) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Outcome {
    /// Describes the outcome in one line for the user.
    pub fn describe(&self, user: &User, dry_run: bool) -> String {
        let file = user.abbreviate(&self.file);
        match (self.action, dry_run) {
            (CopyAction::Copied, false) => {
                format!("Copied the program to {file}, where it lasts. The entries call that.")
            }
            (CopyAction::Copied, true) => format!("Would copy the program to {file}, where it lasts."),
            (CopyAction::Removed, false) => format!("Removed {file}, which no entry calls any more."),
            (CopyAction::Removed, true) => format!("Would remove {file}, which no entry would call any more."),
        }
    }
}

/// Tells `status` what is wrong with the program of installed entries, even though it still exists. Installing again
/// fixes each of these problems.
pub fn fault(program: &Program, user: &User) -> Option<String> {
    let file = user.program(&program.0)?;
    let called = if *program == Program::on_path() { on_path(user) } else { Some(file.clone()) };
    let Some(called) = called.filter(|called| !is_in_cache(&files::resolve(called), user)) else {
        return Some(format!("its hooks call {}, which is in a cache and will vanish", file.display()));
    };
    if *program != Program::on_path() && is_in_managed_version(&files::resolve(&called)) {
        return Some(format!(
            "its hooks call {}, which will go with that version of Node.js or Python",
            file.display()
        ));
    }
    let store = Store::of(user).ok().filter(|store| store.holds(&called))?;
    let copied = store.record().ok()?.release;
    if copied.is_empty() || numbers(&copied) >= numbers(VERSION) {
        return None;
    }
    Some(format!("its hooks call a copy of inforce {copied}, and this is {VERSION}"))
}

/// Checks whether a host's entries may call the copy. Settings that cannot be parsed count if they mention inforce at
/// all.
fn may_call(host: &'static Host, place: Place<'_>, level: Level, store: &Store) -> bool {
    match Setup::plan(host, place, level, None, false) {
        Ok(removal) => removal.installed.is_some_and(|program| store.holds(Path::new(&program.0))),
        Err(error) => error.file.is_some_and(|file| mentions(Path::new(&file), "inforce").unwrap_or(true)),
    }
}

fn not_shared(program: &Program, is_launcher: bool, user: &User) -> Error {
    let folder = Path::new(&program.0).parent().unwrap_or(Path::new(""));
    let message = if is_launcher {
        "`inforce` on PATH is npm's launcher, too slow for a hook, so the entries name this machine's binary"
    } else if on_path(user).is_some() {
        "`inforce` is on PATH only while one environment is active, so the entries name this machine's binary"
    } else {
        "inforce is not on PATH, so the entries name this machine's binary"
    };
    let folder = text::shell_word(&folder.to_string_lossy());
    Error::new(message).help(format!("before you commit them, put {folder} first on PATH and install again"))
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map(|number| number.parse().unwrap_or(0)).collect()
}
