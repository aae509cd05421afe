//! This module summarises one session for the list that `receipts` prints.

use std::path::PathBuf;

use serde::Serialize;

use crate::ledger::tally::{Evidence, Tally, Timeline, What};
use crate::repo::RepoPath;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub session: String,
    pub host: String,
    pub started_at: u64,
    pub updated_at: u64,
    pub deliveries: usize,
    pub holds: usize,
    pub refusals: usize,
    pub findings: usize,
    /// This counts the characters of our replies, including their labels and notes.
    pub chars: usize,
    pub root: PathBuf,
    pub branch: Option<String>,
    pub touched: Vec<RepoPath>,
}

impl Summary {
    pub fn new(timeline: Timeline) -> Self {
        let tally = Tally::new(&timeline);
        let deliveries = timeline.events().filter(|event| matches!(event.kind, What::Delivery | What::Given)).count();
        let sent = timeline.events().filter(|event| event.evidence == Some(Evidence::Sent));
        let chars = sent.map(|event| event.chars).sum();
        Self {
            session: timeline.session,
            host: timeline.host,
            started_at: timeline.started_at,
            updated_at: timeline.updated_at,
            deliveries,
            holds: tally.holds,
            refusals: tally.refusals,
            findings: tally.findings.values().map(|findings| findings.found).sum(),
            chars,
            root: timeline.root,
            branch: timeline.branch,
            touched: timeline.touched,
        }
    }
}
