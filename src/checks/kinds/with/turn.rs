//! This module remembers what a session has changed. A turn may end only once its own changes have their companions.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{KEY, With, Work};
use crate::checks::activity::Change;
use crate::checks::kinds::Subject;
use crate::checks::kinds::changes::ChangeKind;
use crate::checks::state::{Recalled, State};
use crate::checks::violation::Violation;
use crate::checks::work::{self, Difference};
use crate::repo::{ForkPoint, ObjectId, RepoPath, Selection};

/// We remember at most this many files. `inforce verify` finds the rest.
const MAX_FILES: usize = 200;

/// This records a file under the rule's paths, or a companion, that the agent has changed.
#[derive(Serialize, Deserialize)]
pub struct Edited {
    /// The change counts as undone if the file returns to this version. It is `None` if there was no such file.
    before: Option<ObjectId>,
    /// The agent last left the file like this.
    after: Option<ObjectId>,
    /// This was the fork point at the first change. A commit or a push may since have moved it past the change.
    fork_point: Option<ObjectId>,
}

pub fn remember_changes(with: &With, subject: &Subject<'_>, state: &mut State<'_>) {
    let activity = subject.activity;
    if activity.changes.is_empty() {
        return;
    }
    let companions = with.patterns.rooted_for(&subject.rule.scope.folder).for_any_file();
    let is_its = |change: &&Change| {
        !change.is_doubtful && (subject.rule.scope.wants(&change.path) || companions.matches(&change.path))
    };
    let mut known = state.recall::<Edited>(subject.rule, KEY);
    // A command may come due in a later turn, but a turn's end asks only about that turn.
    for earlier in known.extract_if(.., |edited| with.gates.is_empty() && !edited.is_from_this_turn) {
        state.forget(&earlier);
    }
    let mut room = MAX_FILES.saturating_sub(known.len());
    // A script that rewrites many companions must leave room for the files that need them.
    let mut changes: Vec<&Change> = activity.changes.iter().filter(is_its).collect();
    changes.sort_by_cached_key(|change| companions.matches(&change.path));
    let mut fork_point = None;
    for change in changes {
        if let Some(edited) = known.iter().find(|edited| edited.path == change.path) {
            state.move_memo(edited, &change.path, &Edited { after: change.id_after, ..edited.details });
        } else if room > 0 {
            room -= 1;
            let fork_point = *fork_point.get_or_insert_with(|| state.baseline.fork_point(activity).map(|it| it.commit));
            let edited = Edited { before: change.id_before, after: change.id_after, fork_point };
            state.remember(subject.rule, KEY, &change.path, &edited, true);
        }
    }
}

pub fn evaluate(with: &With, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
    if state.is_subagent || state.files.is_none() {
        return Vec::new();
    }
    let (edited, earlier): (Vec<_>, Vec<_>) =
        state.recall::<Edited>(subject.rule, KEY).into_iter().partition(|edited| edited.is_from_this_turn);
    earlier.iter().for_each(|edited| state.forget(edited));
    of_edits(with, &edited, subject, state)
}

/// Returns the violations for the agent's own changes.
pub fn of_edits(with: &With, edited: &[Recalled<Edited>], subject: &Subject<'_>, state: &State<'_>) -> Vec<Violation> {
    // A companion that the agent has created cannot be one that it took back.
    let may_matter =
        |edited: &Recalled<Edited>| edited.details.before.is_some() || subject.rule.scope.wants(&edited.path);
    if !edited.iter().any(may_matter) {
        return Vec::new();
    }
    let fork = fork_point_for(edited, subject, state);
    let files = match differences(fork.as_deref(), edited, subject, state) {
        Ok(files) => files,
        Err(unchecked) => return vec![*unchecked],
    };
    let work = kinds_of(&files);
    let mut due: BTreeSet<RepoPath> = still_changed(edited, &files).into_iter().collect();
    if let Some(fork) = &fork {
        let was_in_the_work = |edited: &&Recalled<Edited>| {
            edited.details.before.is_some() && edited.details.before != fork.id_of(&edited.path)
        };
        let changed = edited.iter().filter(was_in_the_work).map(|edited| &edited.path);
        due.extend(with.left_behind(changed, &work, subject.rule).into_iter().cloned());
    }
    with.in_hook(&Vec::from_iter(due), (&work, fork.as_deref()), subject, state)
}

/// Returns the fork point as it is, unless the agent's own changes have become part of it.
fn fork_point_for(edited: &[Recalled<Edited>], subject: &Subject<'_>, state: &State<'_>) -> Option<Rc<ForkPoint>> {
    let now = state.baseline.fork_point(subject.activity)?;
    let holds_it = |edited: &&Recalled<Edited>| {
        let Edited { before, after, fork_point } = edited.details;
        fork_point != Some(now.commit) && before != after && now.id_of(&edited.path) == after
    };
    match edited.iter().find(holds_it) {
        Some(edited) => ForkPoint::at(state.root, edited.details.fork_point?).map(Rc::new),
        None => Some(now),
    }
}

/// Returns the watched files that differ from the baseline. The error says that they could not be compared.
pub fn differences(
    fork: Option<&ForkPoint>,
    edited: &[Recalled<Edited>],
    subject: &Subject<'_>,
    state: &State<'_>,
) -> Result<BTreeMap<RepoPath, Difference>, Box<Violation>> {
    let work = work::since(fork, subject.engine, state);
    if let Some(reason) = work.gap {
        let what = format!("the companions that the rule {} needs, because {reason}", subject.id());
        return Err(Box::new(Violation::unchecked(&what)));
    }
    if !state.baseline.is_without_git() {
        return Ok(work.files);
    }
    // Without git, the work is what the agent has changed.
    let difference = |edited: &Recalled<Edited>| {
        let now = work.files.get(&edited.path).and_then(|file| file.now);
        (edited.path.clone(), Difference { old: edited.details.before, now })
    };
    Ok(edited.iter().map(difference).filter(|(_, file)| file.old != file.now).collect())
}

/// Returns the files whose change the agent has not undone.
pub fn still_changed(edited: &[Recalled<Edited>], files: &BTreeMap<RepoPath, Difference>) -> Vec<RepoPath> {
    let is_changed =
        |edited: &&Recalled<Edited>| files.get(&edited.path).is_some_and(|it| it.now != edited.details.before);
    edited.iter().filter(is_changed).map(|edited| edited.path.clone()).collect()
}

pub fn kinds_of(files: &BTreeMap<RepoPath, Difference>) -> Work {
    let kind_of = |(path, file): (&RepoPath, &Difference)| {
        Some((path.clone(), ChangeKind::of(file.old.is_some(), file.now.is_none())?))
    };
    files.iter().filter_map(kind_of).collect()
}
