//! In a hook, this module counts the matches that the whole work has more of than the old files have.
//!
//! One call shows only a part of the work. A line that it adds may be an old one that an earlier call took out, and a
//! line whose exemption it removes may be new. `verify --base` sees both, and the hooks must agree with it.

use std::collections::HashMap;

use crate::checks::activity::{Change, Moment};
use crate::checks::content::{Content, Text};
use crate::checks::kinds::Subject;
use crate::checks::marks::{Mark, notes};
use crate::checks::state::State;
use crate::checks::work;
use crate::effects::Reach;
use crate::effects::snapshot::MAX_FILE;

/// A hook reads both versions of at most this many files. In a larger work, it judges a call by itself.
const MAX_FILES: usize = 100;

/// For each statement, this holds how often it occurs now, less how often it occurs in the old files.
#[derive(Default)]
pub struct Surplus(HashMap<(u64, u64, u64), isize>);

impl Surplus {
    /// Counts the marks with these subjects, as they are after `changes`. Returns `None` if that cannot be known.
    pub fn of(changes: &[&Change], subjects: &[u64], subject: &Subject<'_>, state: &State<'_>) -> Option<Self> {
        let Subject { rule, activity, engine } = *subject;
        // A call that commits and then moves to another commit may have made its own lines look old.
        if activity.call.commands.iter().any(|command| command.reach == Reach::GitBrings) {
            return None;
        }
        // So has a call that made the repository's first commit.
        if activity.ended.as_ref().is_some_and(|ended| ended.git.head(engine.root).is_none()) {
            return None;
        }
        let fork = state.baseline.fork_point(activity)?;
        let mut work = work::since(Some(&fork), &rule.scope, state);
        work.files.retain(|path, _| engine.reads(path));
        if work.gap.is_some() || work.files.len() > MAX_FILES {
            return None;
        }

        let mut surplus = Self::default();
        for (path, difference) in &work.files {
            if let Some(blob) = difference.old {
                surplus.add(&engine.scan(path, Text::of(fork.read(blob, MAX_FILE)?)), subjects, -1)?;
            }
            if difference.now.is_some() {
                surplus.add(&engine.scan(path, Text::on_disk(engine.root, path)), subjects, 1)?;
            }
        }
        if matches!(activity.moment, Moment::BeforeCall { .. }) {
            for change in changes.iter().filter(|change| !matches!(change.after, Content::NotRead)) {
                surplus.add(&change.before, subjects, -1)?;
                surplus.add(&change.after, subjects, 1)?;
            }
        }
        // A file that is back at its old version is no part of the work, and adds nothing.
        let is_restored = |change: &&&Change| change.id_after.is_some() && change.id_after == fork.id_of(&change.path);
        for change in changes.iter().filter(is_restored) {
            surplus.add(&change.after, subjects, 0)?;
        }
        Some(surplus)
    }

    /// Checks whether a mark's statement occurs more often than it did in the old files.
    pub fn has(&self, mark: &Mark) -> bool {
        // A statement that we have not counted is taken to be new.
        self.0.get(&statement_of(mark)).is_none_or(|count| *count > 0)
    }

    /// Returns `None` if the content could not be searched.
    fn add(&mut self, content: &Content, subjects: &[u64], sign: isize) -> Option<()> {
        let Content::Scanned { marks, .. } = content else { return None };
        if notes::obstacle_in(marks, subjects).is_some() {
            return None;
        }
        for mark in marks.iter().filter(|mark| subjects.contains(&mark.subject)) {
            *self.0.entry(statement_of(mark)).or_default() += sign;
        }
        Some(())
    }
}

fn statement_of(mark: &Mark) -> (u64, u64, u64) {
    (mark.subject, mark.fingerprint, mark.matched)
}
