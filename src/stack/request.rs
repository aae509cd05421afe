//! A request says how much of a project to read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::index::Focus;
use super::library::Library;
use crate::repo::RepoPath;

/// A request selects what to read besides the broader layers, the start folder and its parents, which are always read.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// If this is set, we walk the whole tree and report the rule files that we leave unread.
    pub everything: bool,
    /// We read these folders and all of their parents.
    pub folders: BTreeSet<RepoPath>,
    /// We read these rule files, without the rest of their folders.
    pub files: BTreeSet<RepoPath>,
    pub skills: bool,
    /// If this is set and the project is itself a library, we also read that library.
    pub own_library: bool,
    /// With a focus, we skip the path rules that cannot apply to this tool call, where an index makes that faster.
    pub focus: Option<Focus>,
    /// If this is set, we leave out what teammates do not have: the user's own rules and settings, and git-ignored rule
    /// files.
    pub shared_only: bool,
    /// This overrides the `project` setting.
    pub project_name: Option<String>,
    /// The rules with these ids are switched off.
    pub off: BTreeSet<String>,
    /// The final rules of managed libraries with these ids are lifted for now.
    pub lifted: BTreeSet<String>,
    /// A command names these libraries. They are in force as managed ones are.
    pub given: Vec<Library>,
    /// If this is set, the rules of managed libraries are left out, since other machines may not have them.
    pub skips_managed: bool,
    /// If this is set, the project's rules and settings come from this copy of a commit's tree.
    pub tree: Option<PathBuf>,
}
