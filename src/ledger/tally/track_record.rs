//! This module counts how a rule's findings were received, and decides from that whether the rule should block.
//!
//! The counts are plain sums, so those of many sessions or machines can be added up and judged in the same way.
//! They are a stored format. A field may be added with a default; none may be renamed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::timeline::{Happening, What};
use crate::checks::ViolationKind;
use crate::delivery::FindingNote;
use crate::repo::RepoPath;
use crate::rules::Key;

/// Fewer overrides than this may each have had a good reason.
const MANY_OVERRIDES: usize = 3;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TrackRecord {
    /// The rule had this many findings while it was staged.
    pub fired: usize,
    /// It fired in this many sessions.
    pub sessions: usize,
    /// For this many of the staged findings we can see a fix. A command that has run cannot be fixed.
    pub fixable: usize,
    pub fixed: usize,
    /// This many of the other staged findings came after an earlier warning of the rule in the same session.
    pub repeated: usize,
    /// For this many of those others, the session ended before the model could be warned. They show nothing.
    pub unheard: usize,
    /// The rule had this many findings while it was not staged.
    pub blocked: usize,
    /// The agent added this many exemption comments.
    pub exemptions: usize,
    /// The user approved this many other calls that the rule asked about.
    pub approvals: usize,
    /// This many turns ended although the rule had prolonged them.
    pub left_open: usize,
    /// The user switched the rule off this many times.
    pub switches: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    ReadyToBlock,
    SecondLook,
    /// The evidence is too thin or too mixed for either advice.
    Undecided,
}

impl TrackRecord {
    /// Among fewer findings than this, a false alarm in one of five could easily be missing.
    pub const ENOUGH_FINDINGS: usize = 10;
    /// Fewer sessions than this may all have worked on one task.
    pub const ENOUGH_SESSIONS: usize = 5;

    /// Adds the counts of other sessions. The sums saturate, since the counts may come from another machine's file.
    pub fn add(&mut self, other: Self) {
        for (sum, more) in [
            (&mut self.fired, other.fired),
            (&mut self.sessions, other.sessions),
            (&mut self.fixable, other.fixable),
            (&mut self.fixed, other.fixed),
            (&mut self.repeated, other.repeated),
            (&mut self.unheard, other.unheard),
            (&mut self.blocked, other.blocked),
            (&mut self.exemptions, other.exemptions),
            (&mut self.approvals, other.approvals),
            (&mut self.left_open, other.left_open),
            (&mut self.switches, other.switches),
        ] {
            *sum = sum.saturating_add(more);
        }
    }

    /// Returns how often the agent or the user went round the rule.
    pub fn overrides(&self) -> usize {
        [self.exemptions, self.approvals, self.left_open, self.switches].into_iter().fold(0, usize::saturating_add)
    }

    /// Returns how many warnings the agent did not act on. It left the finding unfixed, or broke the rule again.
    pub fn ignored(&self) -> usize {
        self.fixable.saturating_sub(self.fixed).saturating_add(self.repeated)
    }

    /// Checks whether there are a few overrides, and at least one for every five findings.
    pub fn is_often_overridden(&self) -> bool {
        self.overrides() >= MANY_OVERRIDES
            && self.overrides().saturating_mul(5) >= self.fired.saturating_add(self.blocked)
    }

    fn heard(&self) -> usize {
        self.fired.saturating_sub(self.unheard)
    }

    pub fn has_enough_evidence(&self) -> bool {
        self.heard() >= Self::ENOUGH_FINDINGS && self.sessions >= Self::ENOUGH_SESSIONS
    }

    /// Decides what to advise. `is_staged` says whether the rule is staged today.
    ///
    /// An agent that acts on a mere warning has shown that the finding was right, and that the rule can be kept.
    pub fn readiness(&self, is_staged: bool) -> Readiness {
        if self.is_often_overridden() {
            return Readiness::SecondLook;
        }
        if !is_staged || !self.has_enough_evidence() {
            return Readiness::Undecided;
        }
        if self.ignored() > self.heard() / 2 {
            return Readiness::SecondLook;
        }
        if self.ignored() <= self.heard() / 5 && self.overrides() <= self.heard() / 10 {
            return Readiness::ReadyToBlock;
        }
        Readiness::Undecided
    }
}

impl Readiness {
    /// Returns the advice as a report shows it. `counts` are those that it was decided on.
    pub fn in_words(self, counts: &TrackRecord) -> &'static str {
        match self {
            Self::ReadyToBlock => "ready to block",
            Self::SecondLook => "take a second look",
            Self::Undecided if counts.has_enough_evidence() => "mixed results so far",
            Self::Undecided => "too early to tell",
        }
    }
}

/// Returns each rule's track record in one session. `events` are the events that have a finding, oldest first. We
/// last sent the model something at `last_sent`.
pub(super) fn of_session<'a>(events: &[&'a Happening], last_sent: u64) -> HashMap<&'a Key, TrackRecord> {
    let mut counters: HashMap<&Key, Counter<'_>> = HashMap::new();
    for event in events {
        if let Some(finding) = &event.finding {
            counters
                .entry(&finding.key)
                .or_insert_with(|| Counter { last_sent, ..Counter::default() })
                .count(event, finding);
        }
    }
    counters.into_iter().map(|(key, counter)| (key, counter.counts)).collect()
}

/// Counts the events of one rule.
#[derive(Default)]
struct Counter<'a> {
    counts: TrackRecord,
    last_sent: u64,
    /// The rule first fired at this time.
    first_warning: Option<u64>,
    /// The rule has this many staged findings that could still be fixed.
    open: usize,
    /// In each file, this many exemptions were added while a finding was open.
    exemptions: HashMap<Option<&'a RepoPath>, usize>,
}

impl<'a> Counter<'a> {
    fn count(&mut self, event: &Happening, finding: &'a FindingNote) {
        let is_exemption = finding.kind == ViolationKind::Exemption;
        // A blocking rule stops a predicted exemption, so that counts only once the user has approved it.
        let has_happened = finding.is_observed || finding.is_staged;
        match event.kind {
            What::Finding if is_exemption && has_happened => self.count_exemption(finding),
            What::Finding if is_exemption => {}
            What::Finding if finding.is_staged => self.count_warning(event.at, finding),
            What::Finding => self.counts.blocked += 1,
            What::Fixed => self.count_fix(finding),
            What::Approved if is_exemption => self.count_exemption(finding),
            What::Approved => self.counts.approvals += 1,
            What::LeftOpen => self.counts.left_open += 1,
            _ => {}
        }
    }

    fn count_warning(&mut self, at: u64, finding: &FindingNote) {
        self.counts.fired += 1;
        self.counts.sessions = 1;
        if finding.kind.can_be_fixed() && finding.is_observed {
            self.counts.fixable += 1;
            self.open += 1;
        } else if self.first_warning.is_some_and(|first| first < at && first <= self.last_sent) {
            self.counts.repeated += 1;
        } else if at > self.last_sent {
            self.counts.unheard += 1;
        }
        self.first_warning.get_or_insert(at);
    }

    fn count_exemption(&mut self, finding: &'a FindingNote) {
        self.counts.exemptions += 1;
        if self.open > 0 {
            *self.exemptions.entry(finding.path.as_ref()).or_default() += 1;
        }
    }

    fn count_fix(&mut self, finding: &'a FindingNote) {
        if self.open == 0 {
            return;
        }
        self.open -= 1;
        // An exemption closes a finding too, but it fixes nothing.
        match self.exemptions.get_mut(&finding.path.as_ref()) {
            Some(left) if *left > 0 => *left -= 1,
            _ => self.counts.fixed += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Readiness::{ReadyToBlock, SecondLook, Undecided};
    use super::TrackRecord;

    #[test]
    fn each_threshold_decides_at_its_edge() {
        let good = TrackRecord { fired: 10, sessions: 5, fixable: 10, fixed: 8, ..TrackRecord::default() };
        let commands = TrackRecord { fixable: 0, fixed: 0, ..good };
        let blocking = TrackRecord { blocked: 15, ..TrackRecord::default() };
        for (counts, is_staged, expected) in [
            (good, true, ReadyToBlock),
            (good, false, Undecided),
            (TrackRecord { sessions: 4, ..good }, true, Undecided),
            (TrackRecord { fired: 9, fixable: 9, fixed: 9, ..good }, true, Undecided),
            (TrackRecord { fixed: 7, ..good }, true, Undecided),
            (TrackRecord { fixed: 5, ..good }, true, Undecided),
            (TrackRecord { fixed: 4, ..good }, true, SecondLook),
            (TrackRecord { exemptions: 1, ..good }, true, ReadyToBlock),
            (TrackRecord { exemptions: 2, ..good }, true, Undecided),
            (TrackRecord { exemptions: 2, switches: 1, ..good }, true, SecondLook),
            (TrackRecord { repeated: 2, ..commands }, true, ReadyToBlock),
            (TrackRecord { unheard: 1, ..commands }, true, Undecided),
            (TrackRecord { fired: 20, repeated: 15, ..commands }, true, SecondLook),
            (TrackRecord { approvals: 2, left_open: 1, ..blocking }, false, SecondLook),
            (TrackRecord { approvals: 3, blocked: 16, ..blocking }, false, Undecided),
            (TrackRecord { switches: usize::MAX, approvals: usize::MAX, ..good }, true, SecondLook),
        ] {
            assert_eq!(counts.readiness(is_staged), expected, "{counts:?}");
        }
    }
}
