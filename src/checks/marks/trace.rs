//! Finds a match again after its file has changed.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::growth::Placed;
use super::mark::Mark;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub mark: Mark,
    /// The file may hold this many marks with the same fingerprint once this one is fixed. They are the old ones, and
    /// the new ones before it.
    twins: usize,
    /// This works like `twins`, but counts all marks with the same subject.
    others: usize,
}

impl Trace {
    pub fn is_of(&self, mark: &Mark) -> bool {
        self.mark.subject == mark.subject && self.mark.fingerprint == mark.fingerprint
    }

    /// Returns the mark that this one has become: the same statement anywhere in the file, or else
    /// another match between the same two lines.
    pub fn find_again(&self, marks: &[Mark], is_free: impl Fn(&Mark) -> bool) -> Option<Mark> {
        let old = self.mark;
        let alike: Vec<&Mark> =
            marks.iter().filter(|mark| mark.subject == old.subject && mark.is_allowed == old.is_allowed).collect();
        let neighbours_changed = |mark: &Mark| u8::from(mark.above != old.above) + u8::from(mark.below != old.below);
        let is_twin = |mark: &&Mark| mark.fingerprint == old.fingerprint;
        let mut candidates: Vec<&Mark> = alike.iter().copied().filter(is_twin).collect();
        if candidates.len() <= self.twins {
            if alike.len() <= self.others {
                return None;
            }
            candidates = alike.into_iter().filter(|mark| !is_twin(mark) && neighbours_changed(mark) == 0).collect();
        }
        let free = candidates.into_iter().filter(|mark| is_free(mark));
        free.min_by_key(|mark| (neighbours_changed(mark), mark.line.abs_diff(old.line))).copied()
    }
}

/// Marks are grouped by file, subject, exemption and fingerprint. A fingerprint of `None` counts all of them.
type Group = (usize, u64, bool, Option<u64>);

/// This counts the marks in each file, by subject and by fingerprint.
pub struct Counts(HashMap<Group, usize>);

impl Counts {
    fn groups(Placed { file, mark }: &Placed) -> [Group; 2] {
        [Some(mark.fingerprint), None].map(|fingerprint| (*file, mark.subject, mark.is_allowed, fingerprint))
    }

    pub fn of(marks: &[Placed]) -> Self {
        let mut counts = HashMap::new();
        for group in marks.iter().flat_map(Self::groups) {
            *counts.entry(group).or_default() += 1;
        }
        Self(counts)
    }

    /// Counts down from the last mark, so that each trace leaves room for those before it.
    pub fn traces_of<'a>(&mut self, marks: impl DoubleEndedIterator<Item = &'a Placed>) -> Vec<Trace> {
        let mut traces: Vec<Trace> = marks.rev().map(|placed| self.take(placed)).collect();
        traces.reverse();
        traces
    }

    /// Takes one mark out of the counts, and notes what is left.
    fn take(&mut self, placed: &Placed) -> Trace {
        let [twins, others] = Self::groups(placed).map(|group| {
            let count = self.0.entry(group).or_default();
            *count = count.saturating_sub(1);
            *count
        });
        Trace { mark: placed.mark, twins, others }
    }
}
