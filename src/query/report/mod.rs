//! This module reports what each rule cost and did across a project's sessions. The fields are a contract.

mod advice;
mod days;
mod readiness;
mod rows;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

pub use self::advice::{Advice, ENOUGH_SESSIONS};
pub use self::days::Day;
pub use self::rows::Row;
use self::rows::Rows;
use super::receipts::Since;
use super::{ListedException, Site};
use crate::ledger::switch_receipts;
use crate::ledger::tally::{self, Chars, Findings, Tally};
use crate::rules::{Rule, Status};
use crate::stack::Stack;

#[derive(Debug, Serialize)]
pub struct Report {
    pub sessions: usize,
    /// This is Unix time in milliseconds.
    pub since: u64,
    pub advice: Vec<Advice>,
    /// Each rule in force has a row, and so has a check that is switched off. The most expensive comes first.
    pub rules: Vec<Row>,
    /// The totals also count rules that are gone, were typed or belong to another repository.
    pub total: Total,
    pub hosts: BTreeMap<String, Total>,
    /// This lists each day on which a session ended or something was found, and the days between.
    pub days: Vec<Day>,
    /// These are the exceptions of the rules in force, and of the rules that an exception lifts altogether.
    pub exceptions: Vec<RuleException>,
}

#[derive(Debug, Serialize)]
pub struct RuleException {
    /// This is the rule's id.
    pub rule: String,
    #[serde(flatten)]
    pub exception: ListedException,
}

#[derive(Debug, Default, Serialize)]
pub struct Total {
    pub sessions: usize,
    pub chars: usize,
    pub chars_by: Chars,
    pub holds: usize,
    pub refusals: usize,
    pub findings: usize,
    pub stopped: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
}

impl Report {
    /// `stack` has every rule of the project.
    pub fn new(site: &Site, stack: &Stack, Since(since): Since) -> Self {
        let tallies = tally::of_repository(&site.user, &site.project, since);
        let mut rows = Rows::new(stack);
        let mut total = Total::default();
        let mut hosts: BTreeMap<String, Total> = BTreeMap::new();
        for tally in &tallies {
            rows.add(tally);
            total.add(tally);
            hosts.entry(tally.host.clone()).or_default().add(tally);
        }
        let switches = switch_receipts::of_project(&site.user, &site.project);
        let switched_off = switches.iter().filter(|receipt| !receipt.on && receipt.at >= since);
        for id in switched_off.filter_map(|receipt| receipt.rule.as_ref()) {
            rows.add_switch(id);
        }
        let mut rows = rows.finish();
        rows.sort_by_key(|(row, _)| Reverse((row.chars, row.findings)));
        Self {
            sessions: tallies.len(),
            since,
            advice: readiness::advice(&rows).into_iter().chain(advice::of(&rows, &tallies)).collect(),
            rules: rows.into_iter().map(|(row, _)| row).collect(),
            total,
            hosts,
            days: days::of(&tallies),
            exceptions: stack.rules.iter().flat_map(exceptions_of).collect(),
        }
    }

    /// Returns how many characters were spent on rules that have no row.
    pub fn other_chars(&self) -> usize {
        self.total.chars - self.rules.iter().map(|row| row.chars).sum::<usize>()
    }
}

fn exceptions_of(rule: &Rule) -> Vec<RuleException> {
    if !matches!(rule.status, Status::Active | Status::Excepted) {
        return Vec::new();
    }
    let with_rule = |exception| RuleException { rule: rule.id.clone(), exception };
    ListedException::all_of(rule).into_iter().map(with_rule).collect()
}

impl Total {
    fn add(&mut self, tally: &Tally) {
        self.sessions += 1;
        self.holds += tally.holds;
        self.refusals += tally.refusals;
        for counts in tally.rules.values() {
            self.chars += counts.chars.total();
            self.chars_by.add(counts.chars);
        }
        for Findings { found, stopped, fixed } in tally.findings.values() {
            self.findings += found;
            self.stopped += stopped;
            self.fixed += fixed;
        }
    }
}
