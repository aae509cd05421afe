//! This module describes a machine's managed libraries, for `status` and `library list`.

use serde::Serialize;

use crate::base::Error;
use crate::rules::Fault;
use crate::stack::managed::{self, Machine, ManagedLibrary};
use crate::stack::{self, Stack, library};

/// All times are Unix time in milliseconds.
#[derive(Debug, Serialize)]
pub struct ManagedStatus {
    pub source: String,
    pub scope: &'static str,
    #[serde(rename = "ref")]
    pub git_ref: Option<String>,
    pub remotes: Vec<String>,
    pub locked: bool,
    pub in_force: bool,
    pub commit: Option<String>,
    pub committed_at: Option<u64>,
    pub updated_at: Option<u64>,
    pub attempted_at: Option<u64>,
    pub failure: Option<String>,
}

impl ManagedStatus {
    pub fn new(library: &ManagedLibrary, in_force: bool) -> Self {
        let record = &library.record;
        Self {
            source: library.entry.source.clone(),
            scope: "managed",
            git_ref: library.entry.git_ref.clone(),
            remotes: library.remotes.clone(),
            locked: library.is_locked,
            in_force,
            commit: record.commit.clone(),
            committed_at: record.committed_at,
            updated_at: record.updated_at,
            attempted_at: record.attempted_at,
            failure: record.failure.clone(),
        }
    }

    /// Describes every library of a machine, whichever repositories it is for.
    pub fn all(machine: &Machine, faults: &mut Vec<Fault>) -> Vec<Self> {
        let mut all = Vec::new();
        for library in managed::read(machine, faults) {
            let error = library.open(machine).err();
            all.push(Self::new(&library, error.is_none()));
            faults.extend(error.map(|error| stack::not_in_force(&library, error)));
        }
        all
    }

    /// Describes the managed libraries that apply in one project.
    pub fn of(stack: &Stack) -> Vec<Self> {
        let describe =
            |library: &library::Library| Some(Self::new(library.managed.as_ref()?, library.folder.is_some()));
        stack.libraries.iter().filter_map(describe).collect()
    }

    /// Returns a line such as "stable at 1a2b3c4d5e6f, for example.com/acme/*, locked".
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        match (&self.git_ref, self.commit.as_deref().map(library::short)) {
            (Some(name), Some(commit)) => parts.push(format!("{name} at {commit}")),
            (None, Some(commit)) => parts.push(commit.to_owned()),
            (_, None) => {}
        }
        let repositories =
            if self.remotes.is_empty() { "every project".to_owned() } else { self.remotes.join(" and ") };
        parts.push(format!("for {repositories}"));
        if self.locked {
            parts.push("locked".to_owned());
        }
        parts.join(", ")
    }

    /// Returns the problem to report if the last update failed.
    pub fn problem(&self) -> Option<Error> {
        let message = format!("the last update of a managed library failed: {}", self.failure.as_ref()?);
        let kept = if self.in_force { "; the last good copy stays in force" } else { "" };
        Some(Error::new(message).help(format!("an administrator can see more with `{}`{kept}", managed::UPDATE)))
    }
}
