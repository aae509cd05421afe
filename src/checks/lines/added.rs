//! This module finds the matches of one check that a set of changes has added or moved.

use crate::checks::activity::Change;
use crate::checks::content::Content;
use crate::checks::marks::Mark;
use crate::checks::marks::growth::{self, Placed};
use crate::checks::marks::trace::{Counts, Trace};

pub struct Added<'a> {
    /// These are in the order of the changes, with at most one for each line.
    pub new: Vec<(&'a Change, Trace)>,
    pub moved: Vec<Move<'a>>,
    /// In each of these changes, the old or the new version is too large or cannot be read.
    pub unreadable: Vec<&'a Change>,
}

/// A move is a match that has left one file for another. It is not a violation, unless it already was one.
pub struct Move<'a> {
    pub from: &'a Change,
    pub to: &'a Change,
    pub trace: Trace,
}

/// Compares all files together, since a line may have moved between them. `subjects` are the subjects of the check's
/// marks.
pub fn find<'a>(changes: &[&'a Change], subjects: &[u64]) -> Added<'a> {
    let mut old = Vec::new();
    let mut new = Vec::new();
    let mut unreadable = Vec::new();
    for (file, change) in changes.iter().enumerate() {
        let placed = |marks: &'a [Mark]| {
            marks.iter().filter(|mark| subjects.contains(&mark.subject)).map(move |&mark| Placed { file, mark })
        };
        match (&change.before, &change.after) {
            (Content::Scanned { marks: before, .. }, Content::Scanned { marks: after, .. }) => {
                old.extend(placed(before));
                new.extend(placed(after));
            }
            (Content::Unreadable, _) | (_, Content::Unreadable) => unreadable.push(*change),
            _ => {}
        }
    }
    let mut counts = Counts::of(&new);
    let growth = growth::find(old, new);

    let mut grown: Vec<(&Placed, Trace)> = growth.grown.iter().zip(counts.traces_of(growth.grown.iter())).collect();
    grown.dedup_by_key(|(placed, _)| (placed.file, placed.mark.line));
    let traces = counts.traces_of(growth.moved.iter().map(|(_, placed)| placed));
    let moves = growth.moved.iter().zip(traces);
    Added {
        new: grown.into_iter().map(|(placed, trace)| (changes[placed.file], trace)).collect(),
        moved: moves.map(|((from, to), trace)| Move { from: changes[*from], to: changes[to.file], trace }).collect(),
        unreadable,
    }
}
