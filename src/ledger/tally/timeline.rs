//! A timeline shows what a session received, when and why. The fields are those of `receipts --json`, so they are a
//! contract.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use crate::base::Digest;
use crate::delivery::{By, FindingNote, LibraryUse, Moment, SharedRule};
use crate::repo::RepoPath;
use crate::rules::Key;

/// In the key of another repository's rule, this text replaces the checkout's path.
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
    /// Like every time here, this is Unix time in milliseconds.
    pub started_at: u64,
    pub updated_at: u64,
    /// These are the first few files that the session touched.
    pub touched: Vec<RepoPath>,
    /// These switches were off at some time during the session.
    pub switched_off: BTreeSet<String>,
    pub contexts: Vec<Conversation>,
    /// Each of these held from its time until the next.
    #[serde(skip)]
    pub library_uses: Vec<(u64, LibraryUse)>,
    #[serde(skip)]
    pub shared_rules: BTreeMap<String, SharedRule>,
    /// These are the session's parts in other repositories that use a library.
    #[serde(skip)]
    pub elsewhere: Vec<Timeline>,
    /// This timeline is such a part.
    #[serde(skip)]
    pub is_elsewhere: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Conversation {
    pub context: String,
    /// For a subagent, this is its type.
    pub agent: Option<String>,
    pub events: Vec<Happening>,
    /// The rules with these ids were still pending at the end of the ledger.
    #[serde(rename = "owed")]
    pub pending: Vec<String>,
    pub over_budget: Vec<String>,
    pub offered: Vec<String>,
    /// These rules applied at some time, but we did not send them whole.
    #[serde(skip)]
    pub unsent: BTreeSet<Unsent>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsent {
    pub key: Key,
    pub wording: Digest,
    pub why: Why,
}

/// This says why we did not send a rule that applied. If there are several reasons, the first in this list is the most
/// informative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Why {
    Offered,
    OverBudget,
    /// The context already had all of the rule's text.
    Needless,
    /// The rule was waiting for a channel. It may have been sent later.
    Pending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    Start,
    Resume,
    Compaction,
    Rewind,
    /// The host loaded the rules, according to our model of it.
    Loaded,
    /// The host loaded a rule that we had already sent.
    Repeated,
    Typed,
    /// `inforce run` passed the rules at launch.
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
    /// The user let a call run in spite of a finding.
    Approved,
    /// A turn ended in spite of a finding.
    LeftOpen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The event is inferred from our model of the host.
    Inferred,
    Sent,
}

#[derive(Debug, Clone, Serialize)]
pub struct Happening {
    pub at: u64,
    pub kind: What,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The event delivered text of these rules.
    pub rules: Vec<Arrival>,
    /// The call that was stopped would have touched these paths.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<RepoPath>,
    pub chars: usize,
    /// This is the exact text of our reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// This is the finding that was made, fixed, approved or left open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<FindingNote>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Arrival {
    #[serde(skip)]
    pub key: Key,
    pub id: String,
    pub by: By,
    pub moment: Moment,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
    /// The digest identifies the rule's whole text at that time.
    pub wording: Digest,
    pub chars: usize,
    /// The text replaces an identical one, for example after a resume, and so costs nothing more.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub carried_over: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Timeline {
    pub fn events(&self) -> impl Iterator<Item = &Happening> {
        self.contexts.iter().flat_map(|conversation| &conversation.events)
    }

    /// Returns the part for another repository's root, or with `None` the timeline itself.
    pub(super) fn part(&mut self, elsewhere: Option<PathBuf>) -> &mut Self {
        let Some(root) = elsewhere else { return self };
        let position = self.elsewhere.iter().position(|part| part.root == root).unwrap_or(self.elsewhere.len());
        if position == self.elsewhere.len() {
            self.elsewhere.push(Self { root, is_elsewhere: true, ..Self::default() });
        }
        &mut self.elsewhere[position]
    }

    pub fn last_library_use(&self) -> Option<&LibraryUse> {
        self.library_uses.iter().map(|(_, library_use)| library_use).rfind(|library_use| !library_use.is_empty())
    }

    pub fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        self.events().flat_map(|event| &event.rules)
    }

    pub fn unsent(&self) -> impl Iterator<Item = &Unsent> {
        self.contexts.iter().flat_map(|conversation| &conversation.unsent)
    }

    /// Keeps only what concerns one of the project's rules.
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
    /// Returns how many characters the rule added to its context.
    pub fn cost(&self) -> usize {
        if self.carried_over { 0 } else { self.chars }
    }
}
