//! Each use of a switch leaves a receipt in one log for all of a user's projects. It outlives the switch.

use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{Digest, Error, Result, User, files, user};
use crate::delivery::{LibraryUse, SharedRule};
use crate::repo::Project;

/// This is the version of a line's format.
pub const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SwitchReceipt {
    pub v: u32,
    /// This is Unix time in milliseconds.
    pub at: u64,
    /// This is the switch's name as a user types it.
    pub switch: String,
    pub on: bool,
    /// This is the rule's id, if the switch is for one rule. The id of a project's rule can be a path.
    pub rule: Option<String>,
    /// The rule comes from the library with this source.
    pub library: Option<String>,
    pub reason: Option<String>,
    /// A final rule of a managed library was lifted until this time.
    pub until: Option<u64>,
    /// The project and its worktrees share this digest.
    pub project: Digest,
    pub root: PathBuf,
    /// This is the repository's name, such as `example.com/acme/shop`.
    pub remote: Option<String>,
    #[serde(default, skip_serializing_if = "LibraryUse::is_empty")]
    pub library_use: LibraryUse,
    /// This is set if the rule may be named outside this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_rule: Option<SharedRule>,
}

/// The log is in the folder of the switches, so an agent needs a person to change it too.
fn file(user: &User) -> Option<PathBuf> {
    Some(user.state()?.join("switches/receipts.jsonl"))
}

pub fn append(user: &User, receipt: &SwitchReceipt) -> Result<()> {
    let path = user::needed(file(user))?;
    let append = || {
        files::create_private_folder(path.parent().unwrap_or(&path))?;
        let mut log = files::unblocking().append(true).create(true).open(&path)?;
        // The line break in front ends any line that a killed command left unfinished.
        log.write_all(format!("\n{}\n", serde_json::to_string(receipt)?).as_bytes())?;
        log.sync_all()
    };
    append().map_err(|cause| Error::io("record the switch, so it was not changed", &path, &cause))
}

/// Returns the receipts of all projects, oldest first. A line that cannot be read is skipped.
pub fn all(user: &User) -> Vec<SwitchReceipt> {
    let lines = file(user).into_iter().flat_map(|path| files::lines(&path));
    lines.filter_map(|line| serde_json::from_slice(&line).ok()).collect()
}

pub fn of_project(user: &User, project: &Project) -> Vec<SwitchReceipt> {
    let digest = project.digest();
    all(user).into_iter().filter(|receipt| receipt.project == digest).collect()
}
