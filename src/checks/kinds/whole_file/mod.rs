//! This module evaluates the checks that judge a file as a whole, `require` and `max_lines`.
//!
//! Existing debt never counts. A file is in breach only if neither its version before the change nor its old version
//! excuses it, whatever the file was called then. The first keeps a turn from answering for others. The second makes
//! the hooks agree with CI.

mod earlier;
mod renames;
mod shape;
mod sketch;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::earlier::Suspect;
pub use self::shape::Shape;
use super::exemptions::Exemptions;
use super::{Check, Subject};
use crate::base::Digest;
use crate::checks::activity::{Change, Moment};
use crate::checks::content::Content;
use crate::checks::marks::{self, Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Force, Line, Standing, Violation, ViolationKind};
use crate::repo::{ForkPoint, ObjectId, RepoPath, Selection};
use crate::rules::{Code, Rule};

/// A model is told of no more files than this about one call.
const MAX_FILES: usize = 50;

pub trait WholeFile: Check {
    /// Returns what its violations count as, and their code in `verify`.
    fn reported_as(&self) -> (ViolationKind, Code);

    /// Returns how a file breaks the check, unless its version `before` the change or its `old` one excuses that.
    fn breach(&self, now: &Shape, before: Option<&Shape>, old: Option<&Shape>) -> Option<Breach>;
}

pub struct Breach {
    pub line: usize,
    /// This completes "the file has ...", as "600 lines" does.
    pub has: String,
    /// This completes "and the rule ...", as "allows 500" does.
    pub rule_says: String,
    /// This says what to do instead of a call that was refused.
    pub advice: &'static str,
}

/// This records a file that was found in breach after a call, and is not fixed yet.
#[derive(Serialize, Deserialize)]
struct Open {
    before: Option<Shape>,
    /// This was the fork point. Without a remote, a commit moves it past the breach.
    fork_point: Option<ObjectId>,
    line: usize,
}

/// Returns the marks of one version of a file. `lacks` are the subjects of the required lines that it does not have.
pub fn marks(check: &dyn WholeFile, rule: &Rule, lines: &Lines<'_>, lacks: Vec<u64>) -> Vec<Mark> {
    let shape = Shape { lines: lines.iter().count(), lacks, ..Shape::default() };
    let is_in_debt = check.breach(&shape, None, None).is_some();
    let mut marks = Shape::marks(subject_of(check, rule), lines, &shape.lacks, is_in_debt);
    marks.extend(Exemptions::of(rule, check.key()).marks(rule, lines));
    marks
}

pub fn evaluate(check: &dyn WholeFile, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
    if subject.activity.changes.is_empty() {
        return Vec::new();
    }
    let exemptions = Exemptions::of(subject.rule, check.key());
    let mut violations = exemptions.violations(subject, state);
    let judge = Judge { check, subject, exemptions, marked_as: subject_of(check, subject.rule) };
    violations.extend(if subject.activity.moment == Moment::TurnEnd {
        judge.still_open(state)
    } else {
        judge.new_breaches(state)
    });
    violations
}

fn subject_of(check: &dyn WholeFile, rule: &Rule) -> u64 {
    marks::hash(format!("{}\0{}\0file", rule.key(), check.key()))
}

/// A judge applies one check to one activity.
struct Judge<'a> {
    check: &'a dyn WholeFile,
    subject: &'a Subject<'a>,
    exemptions: Exemptions,
    /// The check's marks have this subject.
    marked_as: u64,
}

impl Judge<'_> {
    fn new_breaches(&self, state: &mut State<'_>) -> Vec<Violation> {
        let activity = self.subject.activity;
        let changes: Vec<&Change> = activity.changes.iter().filter(|change| self.covers(change)).collect();
        let (mut suspects, moves) = self.suspects(&changes);
        if activity.moment == Moment::AfterCall {
            self.follow_moves(&moves, state);
        }
        if suspects.is_empty() {
            return Vec::new();
        }
        let fork = state.baseline.fork_point(activity);
        self.drop_old_debt(&mut suspects, fork.as_deref(), state);
        if activity.moment != Moment::Diff {
            suspects.truncate(MAX_FILES);
        }

        let mut violations = Vec::new();
        for suspect in suspects {
            let Some(breach) = self.breach(&suspect) else { continue };
            let change = suspect.change;
            if activity.moment == Moment::AfterCall {
                let fork_point = fork.as_ref().map(|fork| fork.commit);
                self.open(change, Open { before: suspect.before, fork_point, line: breach.line }, state);
            }
            let standing = if change.is_doubtful { Standing::Inherited } else { Standing::Caused };
            violations.push(Violation { standing, ..self.violation(change, breach, state) });
        }
        violations
    }

    /// Remembers a breach. Within a turn the first memo of a file stays, since it knows the version to go back to.
    fn open(&self, change: &Change, open: Open, state: &mut State<'_>) {
        let known = state.recall::<Open>(self.subject.rule, self.check.key());
        if let Some(known) = known.iter().find(|known| known.path == change.path) {
            if known.is_from_this_turn || change.is_doubtful {
                return;
            }
            state.forget(known);
        }
        state.remember(self.subject.rule, self.check.key(), &change.path, &open, !change.is_doubtful);
    }

    /// Renaming a file does not fix it.
    fn follow_moves(&self, moves: &BTreeMap<RepoPath, RepoPath>, state: &mut State<'_>) {
        for open in state.recall::<Open>(self.subject.rule, self.check.key()) {
            if let Some(path) = moves.get(&open.path) {
                state.move_memo(&open, path, &open.details);
            }
        }
    }

    /// Returns a violation for each remembered file, which is either still in breach or fixed.
    fn still_open(&self, state: &mut State<'_>) -> Vec<Violation> {
        let activity = self.subject.activity;
        let mut remembered = state.recall::<Open>(self.subject.rule, self.check.key());
        remembered.retain(|open| open.is_this_agents);
        let Some(first) = remembered.first() else { return Vec::new() };
        let fork = match state.baseline.fork_point(activity) {
            Some(fork) if fork.is_on_a_remote => Some(fork),
            _ => first.details.fork_point.and_then(|commit| ForkPoint::at(state.root, commit)).map(Rc::new),
        };
        let change_of = |path: &RepoPath| activity.changes.iter().find(|change| change.path == *path);
        let mut suspects = Vec::new();
        for open in &remembered {
            if let Some(change) = change_of(&open.path).filter(|change| self.covers(change))
                && let Some(now) = self.shape_after(change)
            {
                suspects.push(Suspect { change, now, before: open.details.before.clone(), old: None });
            }
        }
        self.drop_old_debt(&mut suspects, fork.as_deref(), state);

        let mut violations = Vec::new();
        for open in &remembered {
            let Some(change) = change_of(&open.path) else { continue };
            let suspect = suspects.iter().find(|suspect| suspect.change.path == open.path);
            if let Some(breach) = suspect.and_then(|suspect| self.breach(suspect)) {
                let standing = if open.is_from_this_turn { Standing::Caused } else { Standing::Inherited };
                violations.push(Violation { standing, ..self.violation(change, breach, state) });
            } else {
                state.forget(open);
                let cause = format!("{} keeps the rule {} again", state.show(&open.path), self.subject.id());
                violations.push(Violation { standing: Standing::Fixed, ..self.at(change, open.details.line, cause) });
            }
        }
        violations
    }

    fn covers(&self, change: &Change) -> bool {
        let engine = self.subject.engine;
        let is_read = || self.check.reads_rule_files() || !engine.is_rule_file(&change.path);
        !change.is_generated && self.subject.rule.scope.wants(&change.path) && is_read()
    }

    /// Checks whether we know all that the file holds on both sides. Before a call, only a part may be known.
    fn is_known(&self, change: &Change) -> bool {
        let activity = self.subject.activity;
        if !matches!(activity.moment, Moment::BeforeCall { .. }) {
            return !matches!(change.before, Content::Unreadable);
        }
        change.text_after.is_some() && !activity.others.iter().any(|other| other.call.names(&change.path))
    }

    /// Returns `None` if the check does not apply to the file after the change.
    fn shape_after(&self, change: &Change) -> Option<Shape> {
        if change.is_removal || change.is_opaque {
            return None;
        }
        self.shape(&change.after).filter(|shape| !shape.is_exempt)
    }

    fn shape(&self, content: &Content) -> Option<Shape> {
        Some(Shape { is_exempt: self.exemptions.cover(content), ..Shape::of(self.marked_as, content)? })
    }

    fn breach(&self, suspect: &Suspect<'_>) -> Option<Breach> {
        self.check.breach(&suspect.now, suspect.before.as_ref(), suspect.old.as_ref())
    }

    fn violation(&self, change: &Change, breach: Breach, state: &State<'_>) -> Violation {
        let Breach { line, has, rule_says, advice } = breach;
        let (file, id) = (state.show(&change.path), self.subject.id());
        match self.subject.activity.moment {
            Moment::Diff => self.at(change, line, format!("this file has {has}, and `{id}` {rule_says}")),
            Moment::BeforeCall { .. } => {
                let cause = format!("{file} would have {has}, and the rule {id} {rule_says}");
                let mut advice = format!("Nothing was changed. {advice}");
                if change.path.under(state.root).symlink_metadata().is_err() {
                    advice += " If you are only renaming a file, move it with `git mv`, or remove the old one first.";
                }
                Violation { advice, ..self.at(change, line, cause) }
            }
            _ => self.at(change, line, format!("{file} has {has}, and the rule {id} {rule_says}")),
        }
    }

    fn at(&self, change: &Change, number: usize, cause: String) -> Violation {
        let (kind, code) = self.check.reported_as();
        let text = match &change.after {
            Content::Scanned { text, .. } => Lines::new(text).get(number).to_owned(),
            _ => String::new(),
        };
        // The line only shows where to look. The breach stays the same one, whatever that line comes to hold.
        let line = Line { number, hash: Digest::of(self.check.key()), text, matched: None };
        let violation = Violation::new(kind, Force::Fix, cause);
        Violation { path: Some(change.path.clone()), line: Some(line), code: Some(code), ..violation }
    }
}
