//! This module tracks what one model's conversation contains, by replaying the ledger's records.

use std::collections::{BTreeMap, BTreeSet};

use super::entry::Entry;
use super::record::{Act, Held, Question, Receipt, Record, Warning};
use crate::base::Digest;
use crate::delivery::moment::Moment;
use crate::rules::Key;

#[derive(Debug, Clone, Default)]
pub struct Context {
    pub is_open: bool,
    /// Only the start event has happened so far.
    pub is_fresh: bool,
    /// The ledger is missing a line that may have reset this context.
    pub has_lost_a_reset: bool,
    /// The context's always-on rules are recorded as delivered at this moment.
    pub moment: Moment,
    /// For a subagent, this is its type.
    pub agent: Option<String>,
    /// These are the start files as the host read them. Most hosts restore this old text after a compaction.
    pub start_files: Vec<Entry>,
    pub entries: BTreeMap<Key, Entry>,
    /// These entries go with every request, in a host that has a request channel.
    pub standing: BTreeMap<Key, Entry>,
    pub standing_text: Option<Digest>,
    pub notes: Vec<String>,
    /// This many of the notes have been sent.
    pub told: usize,
    /// These messages about findings have yet to be sent.
    pub alerts: Vec<String>,
    /// These messages about staged rules have yet to be sent.
    pub warnings: Vec<Warning>,
    /// The user was asked about these calls, and they have not run.
    pub questions: Vec<Question>,
    pub counted: BTreeSet<Digest>,
    /// These rules were sent since the model last answered.
    pub unseen: BTreeSet<Key>,
    pub stamp: Option<String>,
    /// These calls were held since the model last answered.
    pub held: Vec<Held>,
    /// This many replies in a row have left some text pending.
    pub parts: usize,
    pub summary: Option<Digest>,
    pub rewinds: usize,
    /// The host's log was last checked for a rewind before this prompt.
    pub checked: Option<String>,
    pub log_size: u64,
}

impl Context {
    pub fn apply(&mut self, record: Record) {
        let by_key = |entry: Entry| (entry.key.clone(), entry);
        match record {
            Record::Opened { cause: _, moment, agent, start_files, kept, notes, summary, rewinds, is_fresh } => {
                let entries = start_files.iter().cloned().chain(kept).map(by_key).collect();
                let told = notes.len();
                *self = Self {
                    is_open: true,
                    is_fresh,
                    moment,
                    agent,
                    start_files,
                    entries,
                    notes,
                    told,
                    alerts: std::mem::take(&mut self.alerts),
                    warnings: std::mem::take(&mut self.warnings),
                    summary,
                    rewinds,
                    ..Self::default()
                };
            }
            Record::Logged(size) => self.log_size = size,
            Record::Worked => self.is_fresh = false,
            Record::Checked(prompt) => self.checked = Some(prompt),
            Record::Entered(entry) => drop(self.entries.insert(entry.key.clone(), entry)),
            Record::Dropped(key) => drop(self.entries.remove(&key)),
            Record::Repeated(key) => {
                if let Some(entry) = self.entries.get_mut(&key) {
                    entry.host_may_repeat = false;
                }
            }
            Record::Found(_) | Record::Fixed(_) | Record::LeftOpen(_) => {}
            Record::Warned(warning) => self.warnings.push(warning),
            Record::Asked(question) => self.questions.push(question),
            Record::Approved(question) => self.questions.retain(|open| open.call != question.call),
            Record::Counted(name) => drop(self.counted.insert(name)),
            Record::Alerted(alert) => self.alerts.push(alert),
            Record::Noted(lines) => self.notes.extend(lines),
            Record::Replied(receipt) => self.take(&receipt),
            Record::Standing(entries) => self.standing = entries.into_iter().map(by_key).collect(),
            Record::Unseen { keys, stamp } => {
                self.unseen.extend(keys);
                self.stamp = stamp;
            }
            Record::Answered => {
                self.unseen.clear();
                self.held.clear();
            }
        }
    }

    fn take(&mut self, receipt: &Receipt) {
        if receipt.act == Act::Standing {
            self.standing_text = Some(receipt.text);
            return;
        }

        for sent in &receipt.rules {
            // A refusal quotes a rule, but all of the rule's pending blocks stay pending.
            if sent.blocks > 0
                && let Some(entry) = self.entries.get_mut(&sent.key)
            {
                entry.pending.drain(..sent.blocks.min(entry.pending.len()));
                entry.at_start |= receipt.at_start;
            }
        }
        let alerts = receipt.alerts.min(self.alerts.len());
        self.alerts.drain(..alerts);
        self.warnings.drain(..(receipt.alerts - alerts).min(self.warnings.len()));
        self.told = (self.told + receipt.notes).min(self.notes.len());
        self.held.extend(receipt.call.clone());
        self.parts = if self.entries.keys().any(|key| self.has_pending(key)) { self.parts + 1 } else { 0 };
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.entries.contains_key(key) || self.standing.contains_key(key)
    }

    pub fn untold_notes(&self) -> &[String] {
        &self.notes[self.told..]
    }

    /// Checks whether any part of a rule has yet to be sent.
    pub fn has_pending(&self, key: &Key) -> bool {
        let Some(entry) = self.entries.get(key) else { return false };
        match self.standing.get(key) {
            // A later touch may have made room for more of the rule than the last request carried.
            Some(standing) => standing.wording == entry.wording && standing.over.len() > entry.over.len(),
            None => !entry.pending.is_empty(),
        }
    }
}
