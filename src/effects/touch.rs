//! This module describes the paths that a tool call reads or writes.

use std::path::PathBuf;

use super::{Command, Edit, Shown};
use crate::repo::RepoPath;

/// Hosts load rules for some tools and not for others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Read,
    Search,
    Write,
    Shell,
    /// The path is in a shell line that only prints files.
    ShellPrint,
    /// The path is an `@path` in the main agent's prompt.
    Mention,
    /// The file is attached to a prompt.
    Attachment,
    /// The path appears among a prompt's plain words.
    Prompt,
}

/// The evidence says how we know about a touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// The call's arguments show the touch. The call may still fail, or be stopped.
    Predicted,
    /// The files or the host's report showed the touch after the call.
    Observed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Touch {
    pub path: RepoPath,
    pub tool: Tool,
    pub writes: bool,
    pub is_folder: bool,
    pub exists: bool,
    pub evidence: Evidence,
    /// A formatter or a linter's fix makes the write, so the model has no text to adjust.
    pub is_formatting: bool,
}

impl Touch {
    /// Makes a read of something that exists, for working out what a session would get.
    pub fn read(path: RepoPath, is_folder: bool) -> Self {
        Self {
            path,
            tool: Tool::Read,
            writes: false,
            is_folder,
            exists: true,
            evidence: Evidence::Predicted,
            is_formatting: false,
        }
    }

    /// Makes a touch for a file that a call was seen to change.
    pub fn observed(path: RepoPath) -> Self {
        Self { tool: Tool::Shell, writes: true, evidence: Evidence::Observed, ..Self::read(path, false) }
    }

    /// Checks whether the model has yet to make a write that rules could change.
    pub fn writes_new_text(&self) -> bool {
        self.writes && !self.is_formatting && self.evidence == Evidence::Predicted
    }

    /// Returns the folder at and above which this path's rules are found.
    pub fn folder(&self) -> RepoPath {
        if self.is_folder { self.path.clone() } else { self.path.parent() }
    }
}

/// The effects are everything that a call reads, writes and runs, with links resolved.
#[derive(Debug, Clone, Default)]
pub struct Effects {
    pub touches: Vec<Touch>,
    /// These files of the project are in the folders that the call moves, copies or removes. Only guards look at them.
    pub contents: Vec<RepoPath>,
    /// This lists everything that the call changes, outside the project too.
    pub changed: Vec<PathBuf>,
    /// This holds the arguments of each run of inforce itself.
    pub own_commands: Vec<Vec<String>>,
    /// The call touches these paths outside this checkout.
    pub elsewhere: Vec<Elsewhere>,
    /// This holds the new text of the files that the call writes, in order, where that can be known.
    pub edits: Vec<(RepoPath, Edit)>,
    /// This lists each write to a file or a folder of the project, in order.
    pub writes: Vec<(RepoPath, Write)>,
    /// A shell line runs these commands, in the order in which they start.
    pub commands: Vec<Command>,
    /// The call shows the content of these files to the model.
    pub shown: Vec<Shown>,
    /// This is false only if the call is certain to change no file.
    pub may_write: bool,
}

/// This says what one write leaves at its path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Write {
    /// The new text is among the [`Effects::edits`].
    Shown,
    Unseen,
    Removal,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Elsewhere {
    /// The path is absolute, with links resolved.
    pub path: PathBuf,
    pub writes: bool,
}
