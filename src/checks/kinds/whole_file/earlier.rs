//! Finds the earlier versions of a file, whose debt does not count: the one before a change, and the old one.

use std::collections::{BTreeMap, BTreeSet};

use super::Judge;
use super::renames::{self, Sides};
use super::shape::Shape;
use crate::checks::activity::{Change, Moment};
use crate::checks::content::Text;
use crate::checks::state::State;
use crate::checks::work;
use crate::effects::snapshot::MAX_FILE;
use crate::repo::{ForkPoint, ObjectId, RepoPath};

/// A hook reads at most this many files in its search for renames.
const MAX_READ: usize = 2_000;

/// A suspect is a file that breaks the check, unless an earlier version excuses it.
pub struct Suspect<'a> {
    pub change: &'a Change,
    pub now: Shape,
    /// This is the file before the change, under whichever name it had.
    pub before: Option<Shape>,
    /// This is the file in the baseline, under whichever name it had.
    pub old: Option<Shape>,
}

impl Judge<'_> {
    /// Returns the suspects among the changes that the file's previous version does not excuse. Also returns the new
    /// path of each file whose debt has moved.
    pub(super) fn suspects<'c>(&self, changes: &[&'c Change]) -> (Vec<Suspect<'c>>, BTreeMap<RepoPath, RepoPath>) {
        let mut suspects = Vec::new();
        for change in changes.iter().filter(|change| self.is_known(change)) {
            let Some(now) = self.shape_after(change) else { continue };
            // An empty file is not yet written, and an exempt one is no excuse for a file that is not.
            let before = self.shape(&change.before).filter(|before| before.lines > 0 && !before.is_exempt);
            suspects.push(Suspect { change, now, before, old: None });
        }
        // Only the old version can tell whether an emptied file has lost anything.
        let may_break = |suspect: &Suspect<'_>| suspect.now.lines == 0 || self.breach(suspect).is_some();
        suspects.retain(may_break);
        if suspects.is_empty() {
            return (suspects, BTreeMap::new());
        }

        let is_ahead = matches!(self.subject.activity.moment, Moment::BeforeCall { .. });
        let sides_of = |(at, change): (usize, &&Change)| {
            let is_unread = is_ahead && change.is_removal && at < MAX_READ;
            let before = if is_unread { self.shape_on_disk(&change.path) } else { self.shape(&change.before) };
            self.sides(change, before.filter(|before| before.lines > 0))
        };
        let files: Vec<Sides> = changes.iter().enumerate().filter_map(sides_of).collect();
        let sources = renames::sources(&files, |file| self.has_gained(file));
        for suspect in &mut suspects {
            if let Some(source) = sources.get(&suspect.change.path) {
                suspect.before.clone_from(&source.before);
            }
        }
        suspects.retain(may_break);
        (suspects, sources.into_iter().map(|(heir, source)| (source.path.clone(), heir.clone())).collect())
    }

    /// Looks up each suspect's old version, and keeps the suspects that it does not excuse. Only a hook has a `fork`.
    pub(super) fn drop_old_debt(&self, suspects: &mut Vec<Suspect<'_>>, fork: Option<&ForkPoint>, state: &State<'_>) {
        let activity = self.subject.activity;
        let files = if let Some(work) = state.baseline.whole_work(activity) {
            let sides_of = |change: &Change| {
                let is_old = state.baseline.has(&change.path, activity);
                self.sides(change, if is_old { self.shape(&change.before) } else { None })
            };
            let files: Vec<Sides> = work.iter().filter(|change| self.covers(change)).filter_map(sides_of).collect();
            let by_path: BTreeMap<&RepoPath, &Sides> = files.iter().map(|file| (&file.path, file)).collect();
            // A file that is not part of the work is back at its old version.
            suspects.retain(|suspect| by_path.contains_key(&suspect.change.path));
            suspects.iter_mut().for_each(|suspect| suspect.old.clone_from(&by_path[&suspect.change.path].before));
            files
        } else if let Some(fork) = fork {
            for suspect in suspects.iter_mut() {
                let path = &suspect.change.path;
                // If we cannot read the old version, we assume that it was like this one.
                suspect.old = fork.id_of(path).map(|id| self.shape_in(fork, path, id).unwrap_or(suspect.now.clone()));
            }
            suspects.retain(|suspect| self.breach(suspect).is_some());
            self.work_on_disk(suspects, fork, state)
        } else {
            Vec::new()
        };

        let sources = renames::sources(&files, |file| self.has_gained(file));
        for suspect in suspects.iter_mut() {
            if let Some(source) = sources.get(&suspect.change.path) {
                suspect.old.clone_from(&source.before);
            }
        }
        suspects.retain(|suspect| self.breach(suspect).is_some());
    }

    /// Returns the files of the work as they are after the activity, or none if no rename can be among them. The
    /// suspects come last, so that a file which took over a debt earlier keeps it.
    fn work_on_disk(&self, suspects: &[Suspect<'_>], fork: &ForkPoint, state: &State<'_>) -> Vec<Sides> {
        if suspects.is_empty() {
            return Vec::new();
        }
        let mut work = work::since(Some(fork), &self.subject.rule.scope, state).files;
        for change in self.subject.activity.changes.iter().filter(|change| change.is_removal && self.covers(change)) {
            work.insert(change.path.clone(), work::Difference { old: fork.id_of(&change.path), now: None });
        }
        let paths: BTreeSet<&RepoPath> = suspects.iter().map(|suspect| &suspect.change.path).collect();
        work.retain(|path, _| !paths.contains(path) && self.subject.engine.reads(path));
        let sides_of = |(path, difference): (&RepoPath, &work::Difference)| Sides {
            path: path.clone(),
            before: difference.old.and_then(|id| self.shape_in(fork, path, id)),
            after: difference.now.and_then(|_| self.shape_on_disk(path)),
        };
        let (old, new): (Vec<_>, Vec<_>) = work.iter().partition(|(_, difference)| difference.old.is_some());
        let mut files: Vec<Sides> = old.into_iter().take(MAX_READ).map(sides_of).collect();
        if !files.iter().any(Sides::has_given_up_debt) {
            return Vec::new();
        }
        files.extend(new.into_iter().take(MAX_READ).map(sides_of));
        files.extend(suspects.iter().map(|suspect| Sides {
            path: suspect.change.path.clone(),
            before: suspect.old.clone(),
            after: Some(suspect.now.clone()),
        }));
        files
    }

    /// Returns `None` if nothing is known of what the file will hold.
    fn sides(&self, change: &Change, before: Option<Shape>) -> Option<Sides> {
        let after = if change.is_removal { None } else { Some(self.shape(&change.after)?) };
        Some(Sides { path: change.path.clone(), before, after })
    }

    fn has_gained(&self, file: &Sides) -> bool {
        let breaks = |now: &Shape| !now.is_exempt && self.check.breach(now, None, file.before.as_ref()).is_some();
        file.after.as_ref().is_some_and(breaks)
    }

    fn shape_on_disk(&self, path: &RepoPath) -> Option<Shape> {
        let engine = self.subject.engine;
        self.shape(&engine.scan(path, Text::on_disk(engine.root, path)))
    }

    fn shape_in(&self, fork: &ForkPoint, path: &RepoPath, blob: ObjectId) -> Option<Shape> {
        self.shape(&self.subject.engine.scan(path, Text::of(fork.read(blob, MAX_FILE)?)))
    }
}
