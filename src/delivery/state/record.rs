//! The records from which a context is rebuilt.
//!
//! These types are the ledger's format. A field may be added with a default; none may be renamed.

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::base::Digest;
use crate::checks;
use crate::delivery::moment::{Cause, Moment};
use crate::repo::RepoPath;
use crate::rules::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    Delivery,
    /// A delivery that is repeated with every request, until the next one of its kind.
    Standing,
    Hold,
    Refusal,
    Ask,
    /// A turn was made to go on.
    GoOn,
}

/// One finding. It holds nothing of a source line but its number and hash, since that may be a secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingNote {
    pub key: Key,
    pub id: String,
    pub kind: checks::ViolationKind,
    /// It was seen after the fact, so there is something to mend. If not, it stopped a call.
    pub is_observed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<Digest>,
}

/// A call that was held.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// The same for a retry.
    pub content: u64,
    /// The same only for this very call.
    pub id: Option<String>,
}

/// A rule, or a part of one, in a reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sent {
    pub key: Key,
    pub id: String,
    pub wording: Digest,
    pub moment: Moment,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    pub blocks: usize,
    pub chars: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub act: Act,
    /// Names the exact text of the reply.
    pub text: Digest,
    pub chars: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Sent>,
    /// How many of the waiting notes it carried.
    #[serde(default)]
    pub notes: usize,
    /// How many of the waiting alerts it carried.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub alerts: usize,
    /// The paths of the call that was stopped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<RepoPath>,
    /// Tells a held call from others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Held>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_start: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    /// Says all that the context holds, so nothing before it need be read.
    Opened {
        cause: Cause,
        moment: Moment,
        agent: Option<String>,
        start_files: Vec<Entry>,
        kept: Vec<Entry>,
        /// The notes that are already there.
        notes: Vec<String>,
        summary: Option<Digest>,
        rewinds: usize,
        /// A start event opened it. Until work begins, a further one is the same start again.
        is_fresh: bool,
    },
    /// An event other than a start has come, so the next start is a new one.
    Worked,
    /// The host's log has been checked for a rewind before this prompt.
    Checked(String),
    /// The host's log had this size when the context last gained something.
    Logged(u64),
    Entered(Entry),
    Dropped(Key),
    /// The host has loaded a rule that we had sent already.
    Repeated(Key),
    /// Lines for the model that are not a rule's text: the catalogue, withdrawals, faults.
    Noted(Vec<String>),
    Replied(Receipt),
    /// A message about what a call changed, to say once.
    Alerted(String),
    Found(FindingNote),
    /// An observed finding no longer stands.
    #[serde(rename = "mended")]
    Fixed(FindingNote),
    /// The entries as the request channel now has them.
    Standing(Vec<Entry>),
    /// These were sent in the middle of an answer.
    Unseen {
        keys: Vec<Key>,
        stamp: Option<String>,
    },
    /// The model has answered again, and so has seen all that was sent.
    Answered,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
