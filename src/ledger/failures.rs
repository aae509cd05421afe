//! A hook never shows a failure to its host, so it logs the failure here for `status`.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{User, files, text};

/// This is the version of a line's format.
const VERSION: u32 = 1;
const FILE: &str = "failures.jsonl";
/// Past this many bytes the log starts again.
const MAX_LOG: u64 = 256 * 1024;
/// A hook's failure counts as a problem for this many milliseconds.
const RECENT: u64 = 24 * 60 * 60 * 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub v: u32,
    pub at: u64,
    pub host: String,
    pub message: String,
}

impl Failure {
    /// Checks whether the failure is recent, and no hook has worked since.
    pub fn still_counts(&self, last_worked: Option<u64>) -> bool {
        let is_recent = super::now().saturating_sub(self.at) < RECENT;
        // The hook that failed may have gone on to deliver within the same second.
        let has_recovered = last_worked.is_some_and(|at| at > self.at + 1000);
        is_recent && !has_recovered
    }
}

pub fn log(user: &User, host: &str, message: &str) {
    let failure =
        Failure { v: VERSION, at: super::now(), host: text::shorten(host, 40), message: text::shorten(message, 1000) };
    let append = |folder: &Path| {
        files::create_private_folder(folder)?;
        let path = folder.join(FILE);
        // Windows refuses to shorten a file through a handle that may only append.
        if path.metadata().is_ok_and(|about| about.len() > MAX_LOG) {
            std::fs::remove_file(&path)?;
        }
        let mut file = files::unblocking().append(true).create(true).open(&path)?;
        file.write_all((serde_json::to_string(&failure)? + "\n").as_bytes())
    };
    if let Some(state) = user.state() {
        // If this fails too, there is nowhere left to report it.
        let _ = append(&state);
    }
}

pub fn last(user: &User, host: &str) -> Option<Failure> {
    let logs = super::history::state_folders(user).filter_map(|folder| files::read_text(&folder.join(FILE)).ok()?);
    let failures = logs
        .flat_map(|log| log.lines().filter_map(|line| serde_json::from_str::<Failure>(line).ok()).collect::<Vec<_>>());
    failures.filter(|failure| failure.host == host).max_by_key(|failure| failure.at)
}
