//! One way in which a rule is broken, in the words of the check that found it.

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
    /// A clause that says what is wrong. It holds no source text, since that may be a secret.
    pub cause: String,
    /// The same with the matched text, for a model that has just written that text.
    pub cause_with_source: Option<String>,
    /// What to do now. In `verify`, the start of the rule's text stands in for an empty one.
    pub advice: String,
    /// Its code in `verify`. It is `None` for what only a hook can find, such as a denied command.
    pub code: Option<Code>,
    /// A session hears only once of the violations of a rule that have the same text here.
    pub once: Option<String>,
}

/// This is part of the ledger's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ViolationKind {
    /// A change under a guard.
    Write,
    Forbid,
    /// A new `inforce-allow` line.
    Exemption,
    Run,
    Needs,
}

/// What a check asks for. [`super::respond`] turns that into an action.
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
    /// It stands, but an earlier turn or someone else may have caused it.
    Inherited,
    /// It stood once, and is gone.
    Fixed,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub number: usize,
    /// This is the hash of the line without its white space.
    pub hash: Digest,
    /// The line itself is never stored.
    pub text: String,
    /// The bytes of `text` that matched, unless the whole line is meant.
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
