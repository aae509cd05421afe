//! How much of a project to read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::index::Focus;
use crate::repo::RepoPath;

/// The broader layers and the start folder's chain are always read.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Walk the whole tree, and name the rule files that we leave unread.
    pub everything: bool,
    /// The folders on the way down to these.
    pub folders: BTreeSet<RepoPath>,
    /// These rule files alone, without the rest of their folders.
    pub files: BTreeSet<RepoPath>,
    pub skills: bool,
    /// If the project is itself a library, read that too.
    pub own_library: bool,
    /// Leave out path rules that cannot concern this tool call, where an index makes that cheaper.
    pub focus: Option<Focus>,
    /// Leave out what teammates do not have: the user's own rules and settings, and git-ignored rule files.
    pub shared_only: bool,
    /// In place of the `project` setting.
    pub project_name: Option<String>,
    /// The ids of the rules that are switched off.
    pub off: BTreeSet<String>,
    /// Take the project's rules and settings from this copy of a commit's tree.
    pub tree: Option<PathBuf>,
}
