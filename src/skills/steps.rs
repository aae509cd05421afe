//! Describes the steps of a sync, and applies them.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::manifest::{Manifest, on_disk};
use crate::base::{Error, Result, files};
use crate::hosts::edit::Plan;
use crate::repo::RepoPath;
use crate::rules::Fault;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SyncAction {
    Link,
    Unlink,
    Flag,
}

#[derive(Debug, Serialize)]
pub struct SyncStep {
    pub action: SyncAction,
    pub skill: String,
    pub path: RepoPath,
    /// This is a link's target or a flag's key.
    pub detail: String,
}

pub struct Sync {
    /// The project has this many skills.
    pub skills: usize,
    pub steps: Vec<SyncStep>,
    /// These problems remain until a person resolves them.
    pub conflicts: Vec<Fault>,
    pub edits: Plan,
    pub(super) stored: Manifest,
    pub(super) wanted: Manifest,
}

impl Sync {
    /// Applies the plan. Flags are written first, so that a run that fails halfway exposes no manual skill. The
    /// manifest is saved before the links are made, so that no link is ever left unrecorded.
    pub fn apply(self, root: &Path) -> Result<()> {
        self.edits.apply(false)?;
        let steps = |action: SyncAction| self.steps.iter().filter(move |step| step.action == action);
        for link in steps(SyncAction::Unlink).map(|step| on_disk(&step.path, root)) {
            // On Windows a link to a folder is a folder.
            let removed = fs::remove_file(&link).or_else(|cause| fs::remove_dir(&link).map_err(|_| cause));
            removed.map_err(|cause| Error::io("remove the link", &link, &cause))?;
        }
        if self.wanted != self.stored {
            self.wanted.save(root)?;
        }
        steps(SyncAction::Link).try_for_each(|step| files::link(Path::new(&step.detail), &on_disk(&step.path, root)))
    }
}
