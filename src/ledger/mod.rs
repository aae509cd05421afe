//! What we remember, in the user's state folder: a ledger for each session, the texts that the
//! ledgers name, the switches, and the hooks' failures.

pub mod calls;
pub mod checkouts;
pub mod failures;
mod file;
pub mod history;
mod line;
pub mod prune;
mod replay;
mod store;
pub mod switches;
pub mod tally;
mod texts;

use std::path::PathBuf;

pub use file::Ledger;
pub use line::Line;
pub use store::{Address, Store};
pub use texts::Texts;

use crate::base::User;

/// Milliseconds of Unix time.
pub fn now() -> u64 {
    millis(std::time::SystemTime::now())
}

pub fn millis(time: std::time::SystemTime) -> u64 {
    time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Where to keep a ledger while the state folder is full, read-only or missing. Without one, a hook
/// could not tell a retry from a first try.
pub fn spare_folder(user: &User, create: bool) -> Option<PathBuf> {
    let temporary = user.folder("TMPDIR").unwrap_or_else(std::env::temp_dir);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let owner = rustix::process::geteuid().as_raw();
        let folder = temporary.join(format!("inforce-{owner}"));
        if create {
            crate::base::files::create_private_folder(&folder).ok()?;
        }
        // Anyone can have made this name first.
        let about = folder.symlink_metadata().ok()?;
        (about.is_dir() && about.uid() == owner && about.mode() & 0o077 == 0).then_some(folder)
    }
    #[cfg(not(unix))]
    Some(temporary.join("inforce")).filter(|folder| create || folder.is_dir())
}
