//! Turns added matches into violations, and remembers them until they are fixed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::added::{self, Added, Move};
use super::surplus::Surplus;
use super::unfinished::Unfinished;
use super::unjudged::{line_in_doubt, unreadable, unsearched};
use crate::base::{Digest, text};
use crate::checks::activity::{Change, Moment};
use crate::checks::allow::{ALLOW, Allow};
use crate::checks::content::Content;
use crate::checks::kinds::Subject;
use crate::checks::marks::trace::Trace;
use crate::checks::marks::{self, Lines, Mark, notes};
use crate::checks::state::State;
use crate::checks::violation::{Force, Line, Standing, Violation, ViolationKind};
use crate::checks::words;
use crate::repo::{RepoPath, Selection};
use crate::rules::Code;

/// We report at most this many lines after one call, which is enough for a model to see the problem. `inforce verify`
/// lists all of them.
const MAX_LINES: usize = 100;
const MAX_UNREADABLE_FILES: usize = 50;
/// A message shows at most this many characters of a match.
const MAX_MATCHED: usize = 120;
const ADVICE: &str = "Nothing was changed. Make the change without that, as the rule says.";

/// A matcher evaluates one check that matches text.
pub struct Matcher<'a> {
    /// This key turns the kind of check on, as `forbid` does.
    pub key: &'static str,
    pub kind: ViolationKind,
    /// `verify` reports the check's violations under this code.
    pub code: Code,
    /// The check's marks have these subjects.
    pub subjects: &'a [u64],
}

/// This records a line that was found after a call, and is not fixed yet.
#[derive(Serialize, Deserialize)]
struct Open {
    trace: Trace,
    hash: Digest,
}

impl Matcher<'_> {
    pub fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let moment = subject.activity.moment;
        let reads_trees = self.kind == ViolationKind::Syntax;
        let unfinished = if reads_trees { Some(Unfinished::recall(self.subjects, subject, state)) } else { None };
        if moment == Moment::TurnEnd {
            let mut violations = self.still_open(subject, state);
            violations.extend(unfinished.iter().flat_map(|unfinished| unfinished.at_turn_end(subject, state)));
            return violations;
        }
        let is_judged = |change: &&Change| !change.is_generated && subject.rule.scope.wants(&change.path);
        let changes: Vec<&Change> = subject.activity.changes.iter().filter(is_judged).collect();
        // What a piece of code means depends on where it stands. The snapshot after the call will show that.
        if reads_trees && changes.iter().any(|change| change.is_guessed) {
            return Vec::new();
        }
        let mut added = added::find(&changes, self.subjects, unfinished.as_ref());
        if moment != Moment::Diff {
            self.compare_with_old_files(&mut added, &changes, subject, state);
            added.new.truncate(MAX_LINES);
            added.unjudged.truncate(MAX_UNREADABLE_FILES);
        }
        if moment == Moment::AfterCall {
            self.follow_moves(&added.moved, subject, state);
            if let Some(unfinished) = &unfinished {
                let in_doubt: Vec<&Change> = added.unconfirmed.iter().map(|(change, _)| *change).collect();
                unfinished.update(&changes, &in_doubt, subject, state);
            }
        }

        let mut violations = Vec::new();
        for_each_line(&added.new, |change, trace, lines| {
            let line = line_of(&trace.mark, lines);
            let stays_open = moment == Moment::AfterCall && !trace.mark.is_allowed;
            if !stays_open || self.open(Open { trace: *trace, hash: line.hash }, change, subject, state) {
                let standing = if change.is_doubtful { Standing::Inherited } else { Standing::Caused };
                let violation = self.violation(&change.path, line, lines.matched_by(&trace.mark), subject, state);
                violations.push(Violation { standing, ..violation });
            }
        });
        // Before a call, nothing is said of a file that is too large. The snapshot after the call names it.
        if !matches!(moment, Moment::BeforeCall { .. }) {
            violations.extend(added.unjudged.iter().map(|(change, obstacle)| match obstacle {
                Some(obstacle) => unsearched(&change.path, *obstacle, subject, state),
                None => unreadable(&change.path, subject, state),
            }));
        }
        if moment == Moment::Diff {
            for_each_line(&added.unconfirmed, |change, trace, lines| {
                violations.push(line_in_doubt(&change.path, line_of(&trace.mark, lines), subject));
            });
        }
        violations
    }

    /// Drops the added matches that the old files had too, and takes in the new ones that have lost their exemption.
    fn compare_with_old_files(
        &self,
        added: &mut Added<'_>,
        changes: &[&Change],
        subject: &Subject<'_>,
        state: &State<'_>,
    ) {
        if added.new.is_empty() && added.exposed.is_empty() {
            return;
        }
        let Some(surplus) = Surplus::of(changes, self.subjects, subject, state) else { return };
        added.new.append(&mut added.exposed);
        added.new.retain(|(_, trace)| surplus.has(&trace.mark));
    }

    /// Remembers a line. Returns false if it is known already, as it is when two calls ran side by side.
    fn open(&self, line: Open, change: &Change, subject: &Subject<'_>, state: &mut State<'_>) -> bool {
        let known = state.recall::<Open>(subject.rule, self.key);
        let twin = known.iter().find(|known| known.path == change.path && known.details.trace == line.trace);
        if let Some(twin) = twin {
            if twin.is_from_this_turn || change.is_doubtful {
                return false;
            }
            state.forget(twin);
        }
        state.remember(subject.rule, self.key, &change.path, &line, !change.is_doubtful);
        true
    }

    /// Moving a line to another file does not fix it.
    fn follow_moves(&self, moves: &[Move<'_>], subject: &Subject<'_>, state: &mut State<'_>) {
        for open in state.recall::<Open>(subject.rule, self.key) {
            // If several equal lines moved together, the last counts as the new one.
            let took_it = |moved: &&Move<'_>| moved.from.path == open.path && open.details.trace.is_of(&moved.was);
            if let Some(moved) = moves.iter().rfind(took_it) {
                state.move_memo(&open, &moved.to.path, &Open { trace: moved.trace, hash: open.details.hash });
            }
        }
    }

    /// Returns a violation for each remembered line, which is either still open or fixed. A line that has been made
    /// exempt counts as fixed.
    fn still_open(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let remembered = state.recall::<Open>(subject.rule, self.key);
        let mut violations = Vec::new();
        for change in &subject.activity.changes {
            let Content::Scanned { marks, text } = &change.after else { continue };
            let lines = Lines::new(text);
            let mut taken = HashSet::new();
            for open in remembered.iter().filter(|open| open.path == change.path && open.is_this_agents) {
                let Open { trace, hash } = open.details;
                let (line, matched, standing) = match trace.find_again(marks, |mark| !taken.contains(&mark.line)) {
                    Some(mark) => {
                        taken.insert(mark.line);
                        let standing = if open.is_from_this_turn { Standing::Caused } else { Standing::Inherited };
                        (line_of(&mark, &lines), lines.matched_by(&mark), standing)
                    }
                    // The match shares its line with another match that is still open.
                    None if trace.find_again(marks, |_| true).is_some() => continue,
                    // The file could not be searched, so the match may well be there.
                    None if notes::obstacle_in(marks, self.subjects).is_some() => continue,
                    None => {
                        state.forget(open);
                        let number = trace.mark.line as usize;
                        (Line { number, hash, text: String::new(), matched: Some(0..0) }, "", Standing::Fixed)
                    }
                };
                violations.push(Violation { standing, ..self.violation(&change.path, line, matched, subject, state) });
            }
        }
        violations
    }

    fn violation(
        &self,
        path: &RepoPath,
        line: Line,
        matched: &str,
        subject: &Subject<'_>,
        state: &State<'_>,
    ) -> Violation {
        let id = subject.id();
        let place = format!("{}:{}", state.show(path), line.number);
        let is_diff = subject.activity.moment == Moment::Diff;
        let mut violation = match &line.matched {
            Some(_) => {
                let joined = matched.lines().map(str::trim).collect::<Vec<_>>().join(" ");
                let matched = text::shorten(if matched.contains('\n') { &joined } else { matched }, MAX_MATCHED);
                let (cause, with_source) = if is_diff {
                    (format!("`{id}` forbids this line"), format!("`{id}` forbids `{matched}`"))
                } else {
                    let cause = format!("{place} has a line that the rule {id} forbids");
                    (cause, format!("{place} would have `{matched}`, which the rule {id} forbids"))
                };
                Violation {
                    cause_with_source: Some(with_source),
                    advice: if is_diff { String::new() } else { ADVICE.to_owned() },
                    code: Some(self.code),
                    ..Violation::new(self.kind, Force::Fix, cause)
                }
            }
            None if is_diff => Violation {
                advice: "a person should agree to it".to_owned(),
                code: Some(Code::ExemptionAdded),
                ..Violation::new(ViolationKind::Exemption, Force::Ask, format!("this line is newly exempt from `{id}`"))
            },
            None => {
                let mut comments = vec![ALLOW.to_owned()];
                comments.extend_from_slice(Allow::of(subject.rule).markers());
                let cause = format!("{place} is made exempt from the rule {id} by {}", words::codes(&comments, "or"));
                let advice = "Nothing was changed, because a person must decide. Keep the rule, or ask the user to add that comment.";
                Violation { advice: advice.to_owned(), ..Violation::new(ViolationKind::Exemption, Force::Ask, cause) }
            }
        };
        if violation.force == Force::Ask && subject.activity.moment == Moment::AfterCall {
            violation.once = Some(format!("{path} {}", line.hash));
        }
        Violation { path: Some(path.clone()), line: Some(line), ..violation }
    }
}

/// Visits each match along with the lines of its file, which are split once.
fn for_each_line(matches: &[(&Change, Trace)], mut visit: impl FnMut(&Change, &Trace, &Lines<'_>)) {
    for in_one_file in matches.chunk_by(|(a, _), (b, _)| a.path == b.path) {
        let change = in_one_file[0].0;
        let Content::Scanned { text, .. } = &change.after else { continue };
        let lines = Lines::new(text);
        in_one_file.iter().for_each(|(_, trace)| visit(change, trace, &lines));
    }
}

/// Returns the line of a mark. An exempt line has no matched range, since the exemption itself is what is new.
fn line_of(mark: &Mark, lines: &Lines<'_>) -> Line {
    let text = lines.get(mark.line as usize);
    let matched = mark.start as usize..text.len().min(mark.end as usize);
    Line {
        number: mark.line as usize,
        hash: Digest::of(marks::without_spaces(text)),
        text: text.to_owned(),
        matched: if mark.is_allowed { None } else { Some(matched) },
    }
}
