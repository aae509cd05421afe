//! Remembers the matches that a file had before a call left it half-written.
//!
//! Syntax errors hide some matches and make up others. So until the file is repaired, each change is compared with the
//! version before the errors.

use serde::{Deserialize, Serialize};

use super::unjudged::left_in_doubt;
use crate::checks::activity::Change;
use crate::checks::content::Content;
use crate::checks::kinds::Subject;
use crate::checks::marks::growth::{self, Placed};
use crate::checks::marks::{Mark, notes};
use crate::checks::state::{Recalled, State};
use crate::checks::violation::Violation;

const KEY: &str = "unfinished";
/// More marks would swell the ledger. The repair of such a file is recognised by its lines alone.
const MAX_MARKS: usize = 300;
/// One call is remembered for at most this many files.
const MAX_FILES: usize = 50;

#[derive(Serialize, Deserialize)]
struct Earlier {
    matches: Vec<Mark>,
    /// That version had syntax errors of its own, which may have hidden more matches.
    had_errors: bool,
}

/// This holds the half-written files of one check.
pub struct Unfinished<'a> {
    subjects: &'a [u64],
    files: Vec<Recalled<Earlier>>,
}

impl<'a> Unfinished<'a> {
    pub fn recall(subjects: &'a [u64], subject: &Subject<'_>, state: &State<'_>) -> Self {
        Self { subjects, files: state.recall(subject.rule, KEY) }
    }

    /// Returns the marks that count as old, if the change continues work on a half-written file.
    pub fn marks_before(&self, change: &Change) -> Option<Vec<Mark>> {
        let before = change.before.marks();
        let earlier = &self.memo_of(change).filter(|_| notes::errors_in(before).is_some())?.details;
        let doubted: Vec<Mark> = notes::doubted(before, self.subjects).collect();
        let sure = self.matches(before).filter(|mark| !doubted.contains(mark));
        let mut marks = growth::union(earlier.matches.clone(), sure.collect());
        if earlier.had_errors {
            marks.extend(notes::damaged_lines(before));
        }
        Some(marks)
    }

    /// Notes the files in which a call has made syntax errors, and forgets those that it has repaired. `in_doubt` holds
    /// the changes with a new match that may be an effect of an error.
    pub fn update(&self, changes: &[&Change], in_doubt: &[&Change], subject: &Subject<'_>, state: &mut State<'_>) {
        let mut room = MAX_FILES;
        for change in changes {
            let [before, after] = [&change.before, &change.after].map(|content| notes::errors_in(content.marks()));
            if let Some(memo) = self.memo_of(change) {
                if before.is_some() && after.is_some() {
                    continue;
                }
                state.forget(memo);
            }
            let is_unfinished =
                after.is_some() && (after != before || in_doubt.iter().any(|it| it.path == change.path));
            let is_old_known = matches!(&change.before,
                Content::Scanned { marks, .. } if notes::obstacle_in(marks, self.subjects).is_none());
            if !is_unfinished || !is_old_known || change.is_doubtful || room == 0 {
                continue;
            }
            let earlier =
                Earlier { matches: self.matches(change.before.marks()).collect(), had_errors: before.is_some() };
            if earlier.matches.len() <= MAX_MARKS {
                state.remember(subject.rule, KEY, &change.path, &earlier, true);
                room -= 1;
            }
        }
    }

    /// Names the files that a turn leaves with a new match which may be an effect of a syntax error.
    pub fn at_turn_end(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let mut violations = Vec::new();
        for change in &subject.activity.changes {
            let Some(memo) = self.memo_of(change).filter(|memo| memo.is_this_agents) else { continue };
            let now = change.after.marks();
            if notes::errors_in(now).is_none() {
                state.forget(memo);
                continue;
            }
            let placed = |marks: &[Mark]| self.matches(marks).map(|mark| Placed { file: 0, mark }).collect();
            let grown = growth::find(placed(&memo.details.matches), placed(now), &growth::Renames::new()).grown;
            let mut doubted = notes::doubted(now, self.subjects);
            if doubted.any(|mark| !mark.is_allowed && grown.iter().any(|new| new.mark == mark)) {
                violations.push(left_in_doubt(&change.path, subject, state));
            }
        }
        violations
    }

    fn memo_of(&self, change: &Change) -> Option<&Recalled<Earlier>> {
        self.files.iter().find(|memo| memo.path == change.path)
    }

    fn matches(&self, marks: &[Mark]) -> impl Iterator<Item = Mark> {
        marks.iter().copied().filter(|mark| self.subjects.contains(&mark.subject))
    }
}
