//! Adds up the sessions' counts for each rule in force.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Serialize;

use crate::base::text::count;
use crate::ledger::tally::{Chars, Readiness, RuleCounts, Tally, TrackRecord, is_foreign};
use crate::rules::{Key, Rule, Status, When};
use crate::stack::Stack;

#[derive(Debug, Serialize)]
pub struct Row {
    pub id: String,
    /// The rule arrived in this many sessions, wholly or in part.
    pub sessions: usize,
    pub chars: usize,
    pub holds: usize,
    pub refusals: usize,
    pub findings: usize,
    pub last_used: Option<u64>,
    pub stopped: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
    pub sessions_by: SessionsBy,
    pub chars_by: Chars,
    /// The rule applied in this many sessions, whether or not it arrived.
    pub applied: usize,
    pub offered: usize,
    pub over_budget: usize,
    /// In this many sessions, the context already had all of the rule's text.
    pub needless: usize,
    pub when: When,
    pub source: String,
    /// The rule's text currently has this many characters.
    pub size: usize,
    /// The rule only warns today.
    pub staged: bool,
    pub track_record: TrackRecord,
    pub readiness: Readiness,
    /// This name is shown to people. It is the rule's id, or its file if another rule has the same id.
    #[serde(skip)]
    pub name: String,
}

/// A session can count in both fields. For example, the host may load a rule for the main agent while we send it to a
/// subagent.
#[derive(Debug, Default, Serialize)]
pub struct SessionsBy {
    pub host: usize,
    pub inforce: usize,
}

pub struct Rows<'a> {
    rows: Vec<(Row, &'a Rule)>,
    by_key: HashMap<Key, usize>,
    by_id: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Rows<'a> {
    pub fn new(stack: &'a Stack) -> Self {
        let mut rows = Self { rows: Vec::new(), by_key: HashMap::new(), by_id: HashMap::new() };
        // A file that several rule files import is in the stack once for each of them.
        let mut by_file: HashMap<(&str, &Path), usize> = HashMap::new();
        // A check that the user has switched off is just what the advice has to speak of.
        let has_a_row = |rule: &&Rule| rule.is_active() || rule.status == Status::Off && rule.has_checks();
        for rule in stack.rules.iter().filter(has_a_row) {
            let place = *by_file.entry((&rule.id, &rule.origin.file)).or_insert(rows.rows.len());
            if place == rows.rows.len() {
                rows.rows.push((Row::new(rule), rule));
                rows.by_id.entry(&rule.id).or_default().push(place);
            }
            rows.by_key.insert(rule.key(), place);
        }
        rows
    }

    pub fn add(&mut self, tally: &Tally) {
        let mut by_row: BTreeMap<usize, RuleCounts> = BTreeMap::new();
        for (key, counts) in &tally.rules {
            if let Some(place) = self.place_of(key) {
                by_row.entry(place).or_default().add(counts);
            }
        }
        for (place, counts) in by_row {
            self.rows[place].0.add_session(&counts);
        }
    }

    /// Counts one use of `inforce switch off` on the rules with this id.
    pub fn add_switch(&mut self, id: &str) {
        for place in self.by_id.get(id).into_iter().flatten() {
            self.rows[*place].0.track_record.switches += 1;
        }
    }

    fn place_of(&self, key: &Key) -> Option<usize> {
        if let Some(place) = self.by_key.get(key) {
            return Some(*place);
        }
        if is_foreign(key) {
            return None;
        }
        // A different file may import the rule now. Its id still identifies it, unless several rules share that id.
        match self.by_id.get(key.id.as_str())?.as_slice() {
            [only] => Some(*only),
            _ => None,
        }
    }

    pub fn finish(mut self) -> Vec<(Row, &'a Rule)> {
        for place in self.by_id.values().filter(|places| places.len() > 1).flatten() {
            let (row, _) = &mut self.rows[*place];
            row.name.clone_from(&row.source);
        }
        for (row, _) in &mut self.rows {
            row.readiness = row.track_record.readiness(row.staged);
        }
        self.rows
    }
}

impl Row {
    fn new(rule: &Rule) -> Self {
        Self {
            id: rule.id.clone(),
            sessions: 0,
            chars: 0,
            holds: 0,
            refusals: 0,
            findings: 0,
            last_used: None,
            stopped: 0,
            fixed: 0,
            sessions_by: SessionsBy::default(),
            chars_by: Chars::default(),
            applied: 0,
            offered: 0,
            over_budget: 0,
            needless: 0,
            when: rule.when(),
            source: rule.origin.source.clone(),
            size: rule.chars(),
            staged: rule.is_staged(),
            track_record: TrackRecord::default(),
            readiness: Readiness::Undecided,
            name: rule.id.clone(),
        }
    }

    fn add_session(&mut self, counts: &RuleCounts) {
        self.applied += 1;
        self.track_record.add(counts.track_record);
        self.sessions += usize::from(counts.has_arrived());
        self.sessions_by.host += usize::from(counts.by_host);
        self.sessions_by.inforce += usize::from(counts.by_inforce);
        self.offered += usize::from(counts.was_offered);
        self.over_budget += usize::from(counts.was_over_budget);
        self.needless += usize::from(counts.was_needless && !counts.has_arrived());
        self.chars += counts.chars.total();
        self.chars_by.add(counts.chars);
        self.holds += counts.holds;
        self.refusals += counts.refusals;
        self.findings += counts.findings.found;
        self.stopped += counts.findings.stopped;
        self.fixed += counts.findings.fixed;
        self.last_used = self.last_used.max(counts.last_used);
    }

    /// Returns false for a rule that the model or the user reads on demand, which leaves no receipt.
    pub fn is_counted(&self) -> bool {
        self.applied > 0 || !matches!(self.when, When::OnDemand | When::Manual)
    }

    /// Says why the rule arrived in fewer sessions than it applied in, if it did.
    pub fn remark(&self) -> Option<String> {
        if self.over_budget > 0 {
            return Some(format!("over the budget in {}", count(self.over_budget, "session")));
        }
        if self.offered > 0 {
            return Some(format!("only offered in {}", count(self.offered, "session")));
        }
        if self.needless > 0 {
            return Some(format!("added no text in {}", count(self.needless, "session")));
        }
        None
    }
}
