//! An activity is the input that the checks evaluate. It has the same form whichever producer made it.

use serde::{Deserialize, Serialize};

use super::content::Content;
use super::violation::{Force, Violation, ViolationKind};
use crate::base::Digest;
use crate::effects::snapshot::GitState;
use crate::effects::{Command, Shown};
use crate::repo::{ObjectId, RepoPath};
use crate::rules::Key;

#[derive(Debug)]
pub struct Activity {
    pub moment: Moment,
    /// At the end of a turn, these are the files in which a check has remembered something.
    pub changes: Vec<Change>,
    /// The call is empty at the end of a turn and in `verify`.
    pub call: Call,
    /// Before a call, these are the earlier calls in the same model response that have yet to run. After a call, they
    /// are the calls of any session that ran at the same time.
    pub others: Vec<OtherCall>,
    /// This is known only after a call.
    pub ended: Option<Ended>,
    /// A diff between two commits is made of these commits.
    pub commits: Vec<Commit>,
}

#[derive(Debug, Clone)]
pub struct Commit {
    /// This is the full hash.
    pub id: String,
    pub message: String,
    pub is_merge: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// `can_ask` says whether the host can have a person decide on the call.
    BeforeCall {
        can_ask: bool,
    },
    AfterCall,
    /// The agent is about to stop.
    TurnEnd,
    /// `verify` checks a diff, whoever made it.
    Diff,
}

/// A change describes one file that has changed, or is about to.
#[derive(Debug)]
pub struct Change {
    pub path: RepoPath,
    pub before: Content,
    pub after: Content,
    /// The file is gone after the change. A rename removes one path and writes another.
    pub is_removal: bool,
    /// After a call, this is the id of the file's earlier content. It is `None` for a new file.
    pub id_before: Option<ObjectId>,
    /// An edit does not fit the file, so `after` has its new lines in a place that we guessed.
    pub is_guessed: bool,
    /// After a call, this is the id of the file's new content.
    pub id_after: Option<ObjectId>,
    /// Before a call, this is the file's whole new text, if the arguments show all of it and a check needs it.
    pub text_after: Option<String>,
    /// After the change the file is binary or a link. Its content looks empty, though it is not.
    pub is_opaque: bool,
    /// A diff lists the file, but only its permissions differ.
    pub is_mode_only: bool,
    /// Someone else may have made the change.
    pub is_doubtful: bool,
    /// A guard's `via` command made the change, so the agent cannot fix what it wrote.
    pub is_generated: bool,
    /// If the file changes only as part of a folder that tools fill, such as `node_modules`, this is that folder's
    /// name.
    pub tool_folder: Option<&'static str>,
}

/// This describes what a call does, as far as its arguments show.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Call {
    /// The call's arguments say that it writes these files and folders.
    pub writes: Vec<RepoPath>,
    /// The call is to a write, edit or patch tool, and so changes nothing but `writes`.
    pub writes_only_those: bool,
    pub commands: Vec<Command>,
    /// The call shows the content of these files to the model.
    #[serde(skip)]
    pub shown: Vec<Shown>,
    /// A person was asked to approve these violations before the call ran.
    pub approvals: Vec<Approval>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    /// `rule` and `kind` are both `None` for a change to the rules or settings themselves.
    pub rule: Option<Key>,
    pub kind: Option<ViolationKind>,
    /// An approval of one line applies only in this file. Any other approval applies to every path that the call names.
    pub only_in: Option<RepoPath>,
}

#[derive(Debug, Clone)]
pub struct OtherCall {
    pub call: Call,
    pub is_in_this_session: bool,
    /// This is `None` while the call runs, or waits to be allowed.
    pub exit: Option<Exit>,
}

/// This holds what we know about a call once it has run.
#[derive(Debug, Default)]
pub struct Ended {
    pub exit: Exit,
    /// This is the shell line as the agent wrote it.
    pub line: Option<String>,
    /// The host identifies the command by this name, if it is running in the background or has just ended there.
    pub task: Option<String>,
    /// Someone wrote these files during the call. A file is listed even if its content ended up the same.
    pub written: Vec<RepoPath>,
    /// Git's own files were in this state when the call began.
    pub git: GitState,
    /// The snapshot before the call covered these checks. This is `None` if there was no snapshot.
    pub watched: Option<Vec<Digest>>,
}

/// This says how a call ended, as far as its host reports that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Succeeded,
    Failed,
    /// A person or a time limit stopped it.
    Interrupted,
    /// It goes on in the background.
    Running,
    /// The host does not say.
    #[default]
    Untold,
}

impl Exit {
    pub fn of_status(status: i64) -> Self {
        match status {
            0 => Self::Succeeded,
            // These come from `timeout`, and from the signals for Ctrl-C, `kill -9` and `kill`.
            124 | 130 | 137 | 143 => Self::Interrupted,
            _ => Self::Failed,
        }
    }
}

impl Activity {
    pub fn new(moment: Moment, changes: Vec<Change>) -> Self {
        Self { moment, changes, call: Call::default(), others: Vec::new(), ended: None, commits: Vec::new() }
    }
}

impl Change {
    pub fn new(path: RepoPath, before: Content, after: Content) -> Self {
        Self {
            path,
            before,
            after,
            is_removal: false,
            id_before: None,
            is_guessed: false,
            id_after: None,
            text_after: None,
            is_opaque: false,
            is_doubtful: false,
            is_generated: false,
            is_mode_only: false,
            tool_folder: None,
        }
    }

    /// Makes a change of which only the path is known, or matters.
    pub fn unread(path: RepoPath) -> Self {
        Self::new(path, Content::NotRead, Content::NotRead)
    }
}

impl Call {
    pub fn names(&self, path: &RepoPath) -> bool {
        self.writes.iter().any(|written| path.is_in(written))
    }
}

impl Approval {
    /// Records that a person is being asked to approve a violation.
    pub fn of(rule: Option<Key>, violation: &Violation) -> Self {
        let only_in = if violation.line.is_some() { violation.path.clone() } else { None };
        Self { rule, kind: violation.kind, only_in }
    }

    pub(super) fn covers(&self, rule: Option<&Key>, violation: &Violation, call: &Call) -> bool {
        let is_in_place = match (&self.only_in, &violation.path) {
            (Some(approved), path) => Some(approved) == path.as_ref(),
            (None, Some(path)) => call.names(path),
            (None, None) => true,
        };
        violation.force == Force::Ask && self.rule.as_ref() == rule && self.kind == violation.kind && is_in_place
    }
}

impl OtherCall {
    /// Returns false while the call waits for a person, who may well say no.
    pub fn may_have_run(&self) -> bool {
        self.exit.is_some() || self.call.approvals.is_empty()
    }
}
