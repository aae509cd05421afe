//! This module finds the matches of one check that a set of changes has added or moved.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::unfinished::Unfinished;
use super::{renames, repairs};
use crate::checks::activity::Change;
use crate::checks::content::Content;
use crate::checks::marks::growth::{self, Growth, Placed, Renames};
use crate::checks::marks::trace::{Counts, Trace};
use crate::checks::marks::{Mark, notes};
use crate::checks::tree::Obstacle;

#[derive(Default)]
pub struct Added<'a> {
    /// These are in the order of the changes, with at most one for each line.
    pub new: Vec<(&'a Change, Trace)>,
    /// These are new too, but may be an effect of a syntax error.
    pub unconfirmed: Vec<(&'a Change, Trace)>,
    /// These were there before, but have lost their exemption. Only the whole work can show whether they are new.
    pub exposed: Vec<(&'a Change, Trace)>,
    pub moved: Vec<Move<'a>>,
    /// In each of these changes, the old or the new version could not be checked. Without an obstacle, it is too large
    /// to read or cannot be read.
    pub unjudged: Vec<(&'a Change, Option<Obstacle>)>,
}

/// A move is a match that has left one file for another. It is not a violation, unless it already was one.
pub struct Move<'a> {
    pub from: &'a Change,
    pub to: &'a Change,
    /// This is the match as it was. In a renamed file, it may have been reworded since.
    pub was: Mark,
    pub trace: Trace,
}

/// Compares all files together, since a line may have moved between them. `subjects` are the subjects of the check's
/// marks. `unfinished` is given if they come from syntax trees.
pub fn find<'a>(changes: &[&'a Change], subjects: &[u64], unfinished: Option<&Unfinished<'_>>) -> Added<'a> {
    let marks_before = |change: &&'a Change| match unfinished.and_then(|unfinished| unfinished.marks_before(change)) {
        Some(marks) => Cow::Owned(marks),
        None => Cow::Borrowed(change.before.marks()),
    };
    let befores: Vec<Cow<'_, [Mark]>> = changes.iter().map(marks_before).collect();
    let mut added = Added::default();
    let mut old = Vec::new();
    let mut new = Vec::new();
    let mut in_doubt = HashSet::new();
    for (file, (change, before)) in changes.iter().zip(&befores).enumerate() {
        match (&change.before, &change.after) {
            (Content::Scanned { .. }, Content::Scanned { marks: after, .. }) => {
                // The old version matters only if the new one has a match.
                let in_old = || placed(file, after, subjects).next().and_then(|_| notes::obstacle_in(before, subjects));
                if let Some(obstacle) = notes::obstacle_in(after, subjects).or_else(in_old) {
                    added.unjudged.push((change, Some(obstacle)));
                    continue;
                }
                old.extend(placed(file, before, subjects));
                new.extend(placed(file, after, subjects));
                in_doubt.extend(notes::doubted(after, subjects).map(|mark| place(&Placed { file, mark })));
            }
            (Content::Unreadable, _) | (_, Content::Unreadable) => added.unjudged.push((change, None)),
            _ => {}
        }
    }
    let mut counts = Counts::of(&new);
    let mut growth = growth_with_renames(changes, old, new);
    if unfinished.is_some() {
        drop_revealed(&mut growth.grown, changes, &befores);
    }

    let grown = growth.grown.iter().zip(counts.traces_of(growth.grown.iter()));
    let (unconfirmed, new): (Vec<_>, Vec<_>) =
        grown.partition(|(placed, _)| !placed.mark.is_allowed && in_doubt.contains(&place(placed)));
    added.new = one_for_each_line(new, changes);
    added.unconfirmed = one_for_each_line(unconfirmed, changes);
    growth.exposed.retain(|placed| !in_doubt.contains(&place(placed)));
    let exposed = growth.exposed.iter().zip(counts.traces_of(growth.exposed.iter()));
    added.exposed = one_for_each_line(exposed.collect(), changes);
    let traces = counts.traces_of(growth.moved.iter().map(|(_, placed)| placed));
    for ((from, to), trace) in growth.moved.iter().zip(traces) {
        added.moved.push(Move { from: changes[from.file], to: changes[to.file], was: from.mark, trace });
    }
    added
}

/// Looks for renamed files only if a match would otherwise be new, and a removed file had one.
fn growth_with_renames(changes: &[&Change], old: Vec<Placed>, new: Vec<Placed>) -> Growth {
    if !old.iter().any(|placed| changes[placed.file].is_removal) {
        return growth::find(old, new, &Renames::new());
    }
    let growth = growth::find(old.clone(), new.clone(), &Renames::new());
    let renames = renames::find(changes, &old, &growth.grown);
    if renames.is_empty() { growth } else { growth::find(old, new, &renames) }
}

fn placed(file: usize, marks: &[Mark], subjects: &[u64]) -> impl Iterator<Item = Placed> {
    marks.iter().filter(|mark| subjects.contains(&mark.subject)).map(move |&mark| Placed { file, mark })
}

fn place(Placed { file, mark }: &Placed) -> (usize, u64, u32, u32) {
    (*file, mark.subject, mark.line, mark.start)
}

/// Drops the matches that only came to light because a syntax error was repaired.
fn drop_revealed(grown: &mut Vec<Placed>, changes: &[&Change], befores: &[Cow<'_, [Mark]>]) {
    let was_damaged_and_removed =
        |file: &usize| changes[*file].is_removal && notes::errors_in(&befores[*file]).is_some();
    let removed: Vec<usize> = (0..changes.len()).filter(was_damaged_and_removed).collect();
    let mut excused: HashMap<usize, Vec<u32>> = HashMap::new();
    grown.retain(|Placed { file, mark }| {
        let old = removed.iter().chain([file]).map(|file| &*befores[*file]);
        let lines = excused.entry(*file).or_insert_with(|| repairs::excused_lines(old, &changes[*file].after));
        lines.binary_search(&mark.line).is_err()
    });
}

fn one_for_each_line<'a>(mut grown: Vec<(&Placed, Trace)>, changes: &[&'a Change]) -> Vec<(&'a Change, Trace)> {
    grown.dedup_by(|(this, _), (last, _)| {
        // A new comment and the new match below it are one exemption. Only the comment's mark has no width.
        let is_comment = last.mark.is_allowed && last.mark.end == 0 && last.mark.matched == 0;
        let is_its_match = is_comment && this.mark.is_allowed && this.mark.end > 0;
        this.file == last.file && this.mark.line <= last.mark.line + u32::from(is_its_match)
    });
    grown.into_iter().map(|(placed, trace)| (changes[placed.file], trace)).collect()
}
