//! This module reduces a session to numbers. The counts contain no text, and no paths except the ids of rules.
//!
//! These types are a stored format. A field may be added with a default; none may be renamed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::timeline::{Arrival, Evidence, Happening, Timeline, Unsent, What, Why};
use super::track_record::{self, TrackRecord};
use crate::delivery::{By, LibraryUse, Moment, SharedRule};
use crate::rules::Key;

/// Findings are grouped by the quarter of an hour, because the day starts on a quarter hour in every time zone.
const QUARTER_HOUR: u64 = 15 * 60 * 1000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub host: String,
    pub session: String,
    pub started_at: u64,
    pub updated_at: u64,
    /// These are the last libraries that the session's project used.
    #[serde(default, skip_serializing_if = "is_default")]
    pub library_use: LibraryUse,
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_rules: BTreeMap<String, SharedRule>,
    /// These count the session's work in other repositories that use a library.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elsewhere: Vec<Tally>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub switched_off: BTreeSet<String>,
    /// This many calls were held. One hold can deliver several rules.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds: usize,
    /// This many calls were refused, or left to the user to decide.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refusals: usize,
    /// The findings are keyed by the time at which they were found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: BTreeMap<u64, Findings>,
    #[serde(default)]
    pub rules: BTreeMap<Key, RuleCounts>,
}

/// These counts say what one rule did in one session.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RuleCounts {
    #[serde(skip_serializing_if = "is_default")]
    pub by_host: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub by_inforce: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub chars: Chars,
    #[serde(skip_serializing_if = "is_default")]
    pub holds: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub refusals: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub findings: Findings,
    #[serde(skip_serializing_if = "is_default")]
    pub track_record: TrackRecord,
    #[serde(skip_serializing_if = "is_default")]
    pub was_offered: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub was_over_budget: bool,
    /// The context already had all of the rule's text.
    #[serde(skip_serializing_if = "is_default")]
    pub was_needless: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub last_used: Option<u64>,
}

/// This counts the characters of rule text, split by who put them in a context.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chars {
    pub host: usize,
    pub inforce: usize,
    /// We had already sent this many of the characters that the host loaded.
    pub repeated: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub found: usize,
    /// This many findings had their call refused, or left to the user to decide.
    pub stopped: usize,
    /// This many were found after their call, and were gone later.
    #[serde(rename = "mended")]
    pub fixed: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Tally {
    pub fn new(timeline: &Timeline) -> Self {
        let mut tally = Self {
            host: timeline.host.clone(),
            session: timeline.session.clone(),
            started_at: timeline.started_at,
            updated_at: timeline.updated_at,
            library_use: timeline.last_library_use().cloned().unwrap_or_default(),
            shared_rules: timeline.shared_rules.clone(),
            elsewhere: timeline.elsewhere.iter().map(Self::new).collect(),
            switched_off: timeline.switched_off.clone(),
            ..Self::default()
        };
        for event in timeline.events() {
            tally.count(event);
        }
        tally.count_findings(timeline);
        tally.count_bare_refusals(timeline);
        // A rule that applied has counts, even where all of them are zero.
        for Unsent { key, why, .. } in timeline.unsent() {
            let counts = tally.rule(key);
            counts.was_offered |= *why == Why::Offered;
            counts.was_over_budget |= *why == Why::OverBudget;
            counts.was_needless |= *why == Why::Needless && !counts.has_arrived();
        }
        tally
    }

    fn rule(&mut self, key: &Key) -> &mut RuleCounts {
        self.rules.entry(key.clone()).or_default()
    }

    fn count(&mut self, event: &Happening) {
        match event.kind {
            What::Hold => self.holds += 1,
            What::Refusal | What::Ask => self.refusals += 1,
            _ => {}
        }
        for arrival in event.rules.iter().filter(|arrival| arrival.by != By::Person) {
            self.rule(&arrival.key).count(event, arrival);
        }
    }

    fn count_findings(&mut self, timeline: &Timeline) {
        // One context can fix a finding that was reported to another, so the events of all contexts are sorted
        // together.
        let mut events: Vec<&Happening> = timeline.events().filter(|event| event.finding.is_some()).collect();
        events.sort_by_key(|event| event.at);
        let sent = timeline.events().filter(|event| event.evidence == Some(Evidence::Sent));
        let last_sent = sent.map(|event| event.at).max().unwrap_or(0);
        for (key, track_record) in track_record::of_session(&events, last_sent) {
            self.rule(key).track_record = track_record;
        }
        let mut found_at = HashMap::new();
        for event in events.iter().filter(|event| matches!(event.kind, What::Finding | What::Fixed)) {
            let Some(finding) = &event.finding else { continue };
            let name = (&finding.key, &finding.path, finding.hash);
            if event.kind == What::Fixed {
                let at = found_at.get(&name).copied().unwrap_or(event.at);
                self.count_finding(&finding.key, at, Findings::FIXED);
            } else if finding.is_observed || finding.is_staged {
                found_at.insert(name, event.at);
                self.count_finding(&finding.key, event.at, Findings::OBSERVED);
            } else {
                self.count_finding(&finding.key, event.at, Findings::STOPPED);
            }
        }
    }

    /// Reads ledgers of format version 1 as release 0.1 wrote them: with no findings, though each refusal was for one.
    fn count_bare_refusals(&mut self, timeline: &Timeline) {
        let findings = timeline.events().filter_map(|event| event.finding.as_ref());
        let with_findings: HashSet<&Key> = findings.map(|finding| &finding.key).collect();
        for event in timeline.events().filter(|event| matches!(event.kind, What::Refusal | What::Ask)) {
            for arrival in event.rules.iter().filter(|arrival| !with_findings.contains(&arrival.key)) {
                self.count_finding(&arrival.key, event.at, Findings::STOPPED);
            }
        }
    }

    fn count_finding(&mut self, key: &Key, at: u64, findings: Findings) {
        self.findings.entry(at - at % QUARTER_HOUR).or_default().add(findings);
        let counts = self.rule(key);
        counts.findings.add(findings);
        counts.last_used = counts.last_used.max(Some(at));
    }

    /// Adds another part of the same session. A session that was resumed after being pruned has several parts.
    pub fn add(&mut self, other: &Self) {
        self.started_at = self.started_at.min(other.started_at);
        self.updated_at = self.updated_at.max(other.updated_at);
        if !other.library_use.is_empty() {
            self.library_use.clone_from(&other.library_use);
        }
        self.elsewhere.extend(other.elsewhere.iter().cloned());
        self.shared_rules.extend(other.shared_rules.clone());
        self.switched_off.extend(other.switched_off.iter().cloned());
        self.holds += other.holds;
        self.refusals += other.refusals;
        for (at, findings) in &other.findings {
            self.findings.entry(*at).or_default().add(*findings);
        }
        for (key, counts) in &other.rules {
            self.rule(key).add(counts);
        }
    }
}

impl RuleCounts {
    pub fn has_arrived(&self) -> bool {
        self.by_host || self.by_inforce
    }

    fn count(&mut self, event: &Happening, arrival: &Arrival) {
        if arrival.by == By::Host {
            self.by_host = true;
            self.chars.host += arrival.cost();
        } else {
            self.by_inforce = true;
            self.chars.inforce += arrival.cost();
        }
        // A hold also carries any always-on text that was waiting, but that text did not cause the hold.
        let rides_along =
            matches!(arrival.moment, Moment::Start | Moment::Late | Moment::Subagent | Moment::Compaction);
        match event.kind {
            What::Hold if !rides_along => self.holds += 1,
            What::Refusal | What::Ask => self.refusals += 1,
            What::Repeated => self.chars.repeated += arrival.cost(),
            _ => {}
        }
        self.last_used = self.last_used.max(Some(event.at));
    }

    /// Adds other counts of the same session.
    pub fn add(&mut self, other: &Self) {
        self.track_record.add(other.track_record);
        self.track_record.sessions = self.track_record.sessions.min(1);
        self.by_host |= other.by_host;
        self.by_inforce |= other.by_inforce;
        self.chars.add(other.chars);
        self.holds += other.holds;
        self.refusals += other.refusals;
        self.findings.add(other.findings);
        self.was_offered |= other.was_offered;
        self.was_over_budget |= other.was_over_budget;
        self.was_needless |= other.was_needless;
        self.last_used = self.last_used.max(other.last_used);
    }
}

impl Chars {
    pub fn total(self) -> usize {
        self.host + self.inforce
    }

    pub fn add(&mut self, other: Self) {
        self.host += other.host;
        self.inforce += other.inforce;
        self.repeated += other.repeated;
    }
}

impl Findings {
    const STOPPED: Self = Self { found: 1, stopped: 1, fixed: 0 };
    const OBSERVED: Self = Self { found: 1, stopped: 0, fixed: 0 };
    const FIXED: Self = Self { found: 0, stopped: 0, fixed: 1 };

    pub fn add(&mut self, other: Self) {
        self.found += other.found;
        self.stopped += other.stopped;
        self.fixed += other.fixed;
    }
}
