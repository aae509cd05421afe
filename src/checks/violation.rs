//! A violation is one way in which a rule is broken, as described by the check that found it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::Digest;
use crate::repo::RepoPath;
use crate::rules::Code;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// This is `None` for something that no rule's record should count, such as a hint.
    pub kind: Option<ViolationKind>,
    pub force: Force,
    pub standing: Standing,
    pub path: Option<RepoPath>,
    pub line: Option<Line>,
    /// This clause says what is wrong. It holds no source text, since that may be a secret.
    pub cause: String,
    /// This version of the cause includes the matched text, for a model that has just written that text.
    pub cause_with_source: Option<String>,
    /// The advice says what to do next. If it is empty, `verify` shows the start of the rule's text.
    pub advice: String,
    /// `verify` reports it under this code. This is `None` for what only a hook can find, such as a denied command.
    pub code: Option<Code>,
    /// Violations of one rule that have the same text here are reported only once in a session.
    pub once: Option<String>,
}

/// This is part of the ledger's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ViolationKind {
    /// A guarded file is changed.
    Write,
    Forbid,
    /// An `inforce-allow` line is added.
    Exemption,
    Run,
    Needs,
    Syntax,
    With,
    Require,
    #[serde(rename = "max_lines")]
    MaxLines,
    Read,
    Message,
}

impl ViolationKind {
    /// Returns whether the snapshot after a call shows such a violation. The other kinds are found only before a call,
    /// or at the end of a turn.
    pub fn shows_in_files(self) -> bool {
        match self {
            Self::Write | Self::Forbid | Self::Exemption | Self::Syntax | Self::Require | Self::MaxLines => true,
            Self::Run | Self::Needs | Self::With | Self::Read | Self::Message => false,
        }
    }

    /// Returns whether a file has at most one such violation of a rule, however often it is changed.
    pub fn is_about_a_whole_file(self) -> bool {
        matches!(self, Self::Require | Self::MaxLines)
    }

    /// Returns whether such a violation is followed up, so that a receipt says when it is fixed.
    pub fn can_be_fixed(self) -> bool {
        matches!(self, Self::Forbid | Self::Syntax | Self::Require | Self::MaxLines)
    }
}

/// The force says what a check asks for. [`super::respond`] turns that into an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Force {
    /// The work is wrong whoever did it, and the agent can put it right.
    Fix,
    /// An agent may not do this, though a person may. Once it is done, only a person can settle it.
    Deny,
    /// A person decides.
    Ask,
    /// Nothing is wrong, but the model should know.
    Hint,
    /// A check could not be applied.
    Unchecked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// This call, turn or diff has caused it.
    Caused,
    /// The violation still exists, but an earlier turn or someone else may have caused it.
    Inherited,
    /// The violation existed earlier, and is gone.
    Fixed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub number: usize,
    /// This is the hash of the line without its white space.
    pub hash: Digest,
    /// The line itself is never stored.
    pub text: String,
    /// This range of bytes in `text` matched. It is `None` if the violation is about the whole line.
    pub matched: Option<Range<usize>>,
}

impl Violation {
    pub fn new(kind: ViolationKind, force: Force, cause: String) -> Self {
        Self { kind: Some(kind), ..Self::remark(force, cause) }
    }

    /// Makes a violation that leaves no receipt.
    pub fn remark(force: Force, cause: String) -> Self {
        Self {
            kind: None,
            force,
            standing: Standing::Caused,
            path: None,
            line: None,
            cause,
            cause_with_source: None,
            advice: String::new(),
            code: None,
            once: None,
        }
    }

    /// Says once in a session that something was not checked. `what` completes "inforce did not check ...".
    pub fn unchecked(what: &str) -> Self {
        Self { once: Some(what.to_owned()), ..Self::remark(Force::Unchecked, format!("inforce did not check {what}")) }
    }
}
