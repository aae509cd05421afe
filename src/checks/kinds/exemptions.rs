//! `inforce-allow` anywhere in a file exempts it from the checks that are about whole files. So does a marker that the
//! rule lists under `allow`.

use super::{Check, Subject, Watches};
use crate::checks::activity::Moment;
use crate::checks::allow::Allow;
use crate::checks::content::Content;
use crate::checks::lines::Matcher;
use crate::checks::marks::{self, Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::rules::{Code, Rule};

/// These are the comments that exempt files from one check.
pub struct Exemptions {
    key: &'static str,
    /// The marks for our own comments have this subject.
    own: u64,
    /// If only another tool's marker exempts a file, its mark has this subject.
    foreign: u64,
}

impl Exemptions {
    pub fn of(rule: &Rule, key: &'static str) -> Self {
        let subject = |name: &str| marks::hash(format!("{}\0{key}\0{name}", rule.key()));
        Self { key, own: subject("allow"), foreign: subject("marker") }
    }

    pub fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        let allow = Allow::of(rule);
        let mut marks = lines.exemptions(self.own, &allow);
        if marks.is_empty()
            && !allow.markers().is_empty()
            && let Some(line) = allow.covers_file(lines.text())
        {
            let fingerprint = marks::hash(marks::without_spaces(lines.get(line)));
            marks.push(Mark {
                subject: self.foreign,
                line: line as u32,
                fingerprint,
                is_allowed: true,
                ..Mark::default()
            });
        }
        marks
    }

    pub fn cover(&self, content: &Content) -> bool {
        content.marks().iter().any(|mark| mark.subject == self.own || mark.subject == self.foreign)
    }

    /// Returns a violation for each exemption that is new, and for each file that cannot be read.
    pub fn violations(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        // One comment exempts from all the checks of a rule, so only the first of them reports it.
        let is_first_among = |is_counted: fn(&dyn Check) -> bool| {
            let mut checks = subject.engine.checks().filter(|(rule, _)| std::ptr::eq(*rule, subject.rule));
            let first = checks.find(|(_, check)| check.watches() == Watches::Text && is_counted(*check));
            first.is_some_and(|(_, check)| check.key() == self.key)
        };
        if subject.activity.moment == Moment::TurnEnd || !is_first_among(|check| check.asks_what_is_old()) {
            return Vec::new();
        }
        // A check on lines reports our own comments too, but a marker only where it exempts a match.
        let subjects: &[u64] = if is_first_among(|_| true) { &[self.own, self.foreign] } else { &[self.foreign] };
        let matcher =
            Matcher { key: "exemption", kind: ViolationKind::Exemption, code: Code::ExemptionAdded, subjects };
        matcher.evaluate(subject, state)
    }
}
