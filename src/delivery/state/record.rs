//! A context is rebuilt from these records.
//!
//! These types are the ledger's format. A field may be added with a default; none may be renamed.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::base::Digest;
use crate::checks;
use crate::delivery::host::event::Event;
use crate::delivery::moment::{Cause, Moment};
use crate::repo::RepoPath;
use crate::rules::Key;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    Delivery,
    /// The delivery is repeated with every request, until the next standing delivery replaces it.
    Standing,
    Hold,
    Refusal,
    Ask,
    /// A turn was made to go on.
    GoOn,
}

/// This records one finding. A source line may contain a secret, so only its number and hash are stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FindingNote {
    pub key: Key,
    pub id: String,
    pub kind: checks::ViolationKind,
    /// The finding was observed after the fact, so there is something to fix. If this is false, it was
    /// found before a call, and stopped that call unless its rule is staged.
    pub is_observed: bool,
    /// The rule only warned, so nothing was stopped.
    #[serde(default, rename = "staged", skip_serializing_if = "std::ops::Not::not")]
    pub is_staged: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<Digest>,
}

/// This is a message about staged rules. Unlike an alert, it never holds a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub text: String,
    /// The violations were predicted for this call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Held>,
    /// These digests name the rule and the kind of each predicted violation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<Digest>,
}

/// This records what the user was asked to approve.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub call: Held,
    pub findings: Vec<FindingNote>,
}

/// This identifies a call that was held, asked about or warned of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// This hash of the call stays the same for a retry.
    pub content: u64,
    /// The id belongs to this one call, so a retry has a different one.
    pub id: Option<String>,
}

impl Held {
    pub fn of(event: &Event) -> Self {
        let mut hasher = DefaultHasher::new();
        event.call().hash(&mut hasher);
        // Every JSON reader can represent a 53-bit integer exactly.
        Self { content: hasher.finish() >> 11, id: event.id.clone() }
    }

    /// Checks whether two events are about one call. The user may edit a call before it runs, so an id counts for more
    /// than the content.
    pub fn is(&self, other: &Self) -> bool {
        if self.id.is_some() { self.id == other.id } else { self == other }
    }
}

/// This records a rule, or a part of one, that a reply contained.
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
    /// The digest identifies the exact text of the reply.
    pub text: Digest,
    pub chars: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Sent>,
    /// The reply carried this many of the waiting notes.
    #[serde(default)]
    pub notes: usize,
    /// The reply carried this many of the waiting alerts, and then of the waiting warnings.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub alerts: usize,
    /// The call that was stopped would have touched these paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<RepoPath>,
    /// This distinguishes a held call from other calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Held>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_start: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    /// This record lists everything that the context contains, so earlier records need not be read.
    Opened {
        cause: Cause,
        moment: Moment,
        agent: Option<String>,
        start_files: Vec<Entry>,
        kept: Vec<Entry>,
        /// The context already contains these notes.
        notes: Vec<String>,
        summary: Option<Digest>,
        rewinds: usize,
        /// A start event opened the context. Until work begins, another start event counts as the same start.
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
    /// These lines for the model are not a rule's text. They hold the catalogue, withdrawals and faults.
    Noted(Vec<String>),
    Replied(Receipt),
    /// This message about what a call changed is to be sent once.
    Alerted(String),
    /// This message is to be sent once, after the call.
    Warned(Warning),
    Found(FindingNote),
    Asked(Question),
    /// The call that the user was asked about has run.
    Approved(Question),
    /// The turn has ended in spite of this finding.
    #[serde(rename = "left_open")]
    LeftOpen(FindingNote),
    /// What this digest names has its receipt for this turn, and gets no second one.
    Counted(Digest),
    /// An observed finding has been resolved.
    #[serde(rename = "mended")]
    Fixed(FindingNote),
    /// The request channel carries these entries from here on.
    Standing(Vec<Entry>),
    /// These rules were sent in the middle of an answer.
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
