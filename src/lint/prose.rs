//! Several findings share the wording in this module.

use crate::repo::RepoPath;

/// Returns the clause that says where a host is started, or an empty string for the root.
pub fn when_started_in(start: &RepoPath) -> String {
    if start.is_root() { String::new() } else { format!(" when it is started in {start}/") }
}
