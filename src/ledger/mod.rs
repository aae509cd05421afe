//! This module manages what we store in the user's state folder: a ledger for each session, the texts that the ledgers
//! refer to, the switches, and the hooks' failures.

pub mod calls;
pub mod checkouts;
pub mod failures;
mod file;
pub mod history;
mod line;
pub mod prune;
mod replay;
mod store;
pub mod switch_receipts;
pub mod switches;
pub mod tally;
mod texts;

use std::path::PathBuf;

pub use file::Ledger;
pub use line::Line;
pub use store::{Address, Store};
pub use texts::Texts;

use crate::base::User;

/// Returns the current Unix time in milliseconds.
pub fn now() -> u64 {
    millis(std::time::SystemTime::now())
}

pub fn millis(time: std::time::SystemTime) -> u64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Returns the temporary folder in which release 0.1 kept ledgers and failures (format version 1) when it could not
/// write to the state folder. Nothing new is stored there, but its sessions are still shown.
fn former_spare_folder(user: &User) -> Option<PathBuf> {
    let temporary = user.folder("TMPDIR").unwrap_or_else(std::env::temp_dir);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let owner = rustix::process::geteuid().as_raw();
        let folder = temporary.join(format!("inforce-{owner}"));
        // Another user may have created this path first.
        let about = folder.symlink_metadata().ok()?;
        (about.is_dir() && about.uid() == owner && about.mode() & 0o077 == 0).then_some(folder)
    }
    #[cfg(not(unix))]
    Some(temporary.join("inforce")).filter(|folder| folder.is_dir())
}
