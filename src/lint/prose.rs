//! Wording that several findings share.

use crate::repo::RepoPath;

/// The end of a sentence about a host. Empty for the root.
pub fn when_started_in(start: &RepoPath) -> String {
    if start.is_root() { String::new() } else { format!(" when it is started in {start}/") }
}
