//! What a session received, when and why. The fields are those of `receipts --json`, so they are a contract.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use crate::base::Digest;
use crate::delivery::{By, FindingNote, Moment};
use crate::repo::RepoPath;
use crate::rules::Key;

/// Stands in a key for the checkout of a rule that belongs to another repository.
pub const ELSEWHERE: &str = "another repository";

pub fn is_foreign(key: &Key) -> bool {
    key.within.as_deref() == Some(ELSEWHERE)
}

#[derive(Debug, Default, Serialize)]
pub struct Timeline {
    pub host: String,
    pub session: String,
    pub root: PathBuf,
    pub branch: Option<String>,
    /// In milliseconds of Unix time, as every time here is.
    pub started_at: u64,
    pub updated_at: u64,
    /// The first few files that it touched.
    pub touched: Vec<RepoPath>,
    /// The switches that were off at some time in it.
    pub switched_off: BTreeSet<String>,
    pub contexts: Vec<Conversation>,
}

#[derive(Debug, Default, Serialize)]
pub struct Conversation {
    pub context: String,
    /// A subagent's type.
    pub agent: Option<String>,
    pub events: Vec<Happening>,
    /// The ids of the rules that had yet to be sent when the ledger ends.
    #[serde(rename = "owed")]
    pub pending: Vec<String>,
    pub over_budget: Vec<String>,
    pub offered: Vec<String>,
    /// The rules that applied at any time, and that we did not send whole.
    #[serde(skip)]
    pub unsent: BTreeSet<Unsent>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsent {
    pub key: Key,
    pub wording: Digest,
    pub why: Why,
}

/// Why we did not send a rule that applied. Of several, the first says most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Why {
    Offered,
    OverBudget,
    /// It had nothing to say that was not there already.
    Needless,
    /// It waited for a channel. It may have been sent later.
    Pending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    Start,
    Resume,
    Compaction,
    Rewind,
    /// By the host, as our model of it says.
    Loaded,
    /// By the host, although we had sent it.
    Repeated,
    Typed,
    /// By `inforce run`, at the launch.
    Given,
    Delivery,
    Hold,
    Refusal,
    Ask,
    /// The turn was made to go on.
    GoOn,
    Finding,
    #[serde(rename = "mended")]
    Fixed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// From our model of the host.
    Inferred,
    Sent,
}

#[derive(Debug, Serialize)]
pub struct Happening {
    pub at: u64,
    pub kind: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The rules whose text it brought.
    pub rules: Vec<Arrival>,
    /// The paths of a call that was stopped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<RepoPath>,
    pub chars: usize,
    /// The exact text of our reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What was found, or mended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<FindingNote>,
}

#[derive(Debug, Serialize)]
pub struct Arrival {
    #[serde(skip)]
    pub key: Key,
    pub id: String,
    pub by: By,
    pub moment: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// Names the rule's whole text at that time.
    pub wording: Digest,
    pub chars: usize,
    /// It takes the place of the same text, as after a resume, and so costs nothing more.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub carried_over: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Timeline {
    pub fn events(&self) -> impl Iterator<Item = &Happening> {
        self.contexts.iter().flat_map(|conversation| &conversation.events)
    }

    pub fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        self.events().flat_map(|event| &event.rules)
    }

    pub fn unsent(&self) -> impl Iterator<Item = &Unsent> {
        self.contexts.iter().flat_map(|conversation| &conversation.unsent)
    }

    /// Leaves only what is about one of the project's rules.
    pub fn narrow_to(&mut self, id: &str) {
        for conversation in &mut self.contexts {
            for event in &mut conversation.events {
                event.rules.retain(|rule| rule.id == id && !is_foreign(&rule.key));
            }
            let is_about_it = |finding: &FindingNote| finding.id == id && !is_foreign(&finding.key);
            conversation
                .events
                .retain(|event| !event.rules.is_empty() || event.finding.as_ref().is_some_and(is_about_it));
            for ids in [&mut conversation.pending, &mut conversation.over_budget, &mut conversation.offered] {
                ids.retain(|listed| listed == id);
            }
        }
    }
}

impl Happening {
    pub fn new(at: u64, kind: What) -> Self {
        Self { at, kind, evidence: None, rules: Vec::new(), paths: Vec::new(), chars: 0, text: None, finding: None }
    }
}

impl Arrival {
    /// The characters that it added to its context.
    pub fn cost(&self) -> usize {
        if self.carried_over { 0 } else { self.chars }
    }
}
