//! The checks keep the state that belongs to a checkout, rather than a session, in these folders. All of it may be
//! deleted at any time.

use std::path::{Path, PathBuf};

use crate::base::Digest;

pub fn all(state: &Path) -> PathBuf {
    state.join("checkouts")
}

/// Returns the folder for one checkout's calls and the results of its needed commands.
pub fn folder_of(state: &Path, root: &Path) -> PathBuf {
    all(state).join(Digest::of(root.as_os_str().as_encoded_bytes()).to_string())
}

pub fn snapshots(state: &Path) -> PathBuf {
    state.join("snapshots")
}
