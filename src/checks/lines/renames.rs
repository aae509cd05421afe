//! This module recognises a renamed file, so that a match which is reworded along with it does not count as new.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::checks::activity::Change;
use crate::checks::content::Content;
use crate::checks::marks::growth::{Placed, Renames};
use crate::checks::marks::{self, Mark};

/// We look for the original of at most this many files, since each is compared with every removed one.
const MAX_FILES: usize = 200;
/// As in git, a file is renamed if it keeps this many percent of its lines.
const LEAST_LIKENESS: usize = 50;

/// Pairs the files that have `grown` marks with the removed files that they were. Each removed file counts once.
pub fn find(changes: &[&Change], old: &[Placed], grown: &[Placed]) -> Renames {
    let with_old_marks: BTreeSet<usize> = old.iter().map(|placed| placed.file).collect();
    let removed = with_old_marks.iter().filter(|file| changes[**file].is_removal);
    let mut sources: HashMap<usize, HashSet<&str>> =
        removed.map(|file| (*file, lines_of(&changes[*file].before))).collect();
    let heirs: BTreeSet<usize> = grown.iter().map(|placed| placed.file).collect();

    let mut renames = Renames::new();
    for &heir in heirs.difference(&with_old_marks).take(MAX_FILES) {
        let lines = lines_of(&changes[heir].after);
        let rank = |(source, old_lines): (&usize, &HashSet<&str>)| {
            // A snapshot keeps no text, so after a call only the marks can tell.
            let percent = if !old_lines.is_empty() {
                100 * old_lines.intersection(&lines).count() / old_lines.len().max(lines.len())
            } else if share_a_place(changes[*source].before.marks(), changes[heir].after.marks()) {
                LEAST_LIKENESS
            } else {
                0
            };
            (percent, *source)
        };
        let best = sources.iter().map(rank).max();
        if let Some((_, source)) = best.filter(|(percent, _)| *percent >= LEAST_LIKENESS) {
            sources.remove(&source);
            renames.insert(source, heir);
        }
    }
    renames
}

fn lines_of(content: &Content) -> HashSet<&str> {
    let Content::Scanned { text, .. } = content else { return HashSet::new() };
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// Checks whether an old match and a new one stand between the same two lines.
fn share_a_place(old: &[Mark], new: &[Mark]) -> bool {
    let no_line = marks::hash("");
    let places = |marks: &[Mark]| -> HashSet<(u64, u64, u64)> {
        let matches = marks.iter().filter(|mark| mark.end > mark.start);
        let with_a_neighbour = matches.filter(|mark| mark.above != no_line || mark.below != no_line);
        with_a_neighbour.map(|mark| (mark.subject, mark.above, mark.below)).collect()
    };
    !places(old).is_disjoint(&places(new))
}
