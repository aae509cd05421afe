//! This module handles a rule without `commands`. A turn that has changed the rule's files may end only once the needs
//! are met.

use serde::{Deserialize, Serialize};

use super::files::Files;
use super::results::{Results, Run};
use super::{KEY, Need, Needs, packages};
use crate::base::Digest;
use crate::checks::activity::{Change, Ended};
use crate::checks::kinds::Subject;
use crate::checks::state::State;
use crate::checks::violation::Violation;
use crate::repo::{GitFolders, ObjectId, Objects, RepoPath, Selection};

/// We remember at most this many files for one turn. Hardly any turn undoes so many changes and keeps others.
const MAX_FILES: usize = 50;
/// The memo of this name holds the fingerprint at the last run, until the turn changes another file.
const LAST_RUN: &str = "needs-run";

/// This records a file that the turn has changed. The change counts as undone if the file returns to either of these
/// versions.
#[derive(Serialize, Deserialize)]
struct Edited {
    /// Each is `None` if there was no such file.
    before: Option<ObjectId>,
    committed: Option<ObjectId>,
}

pub fn remember_changes(subject: &Subject<'_>, ended: &Ended, state: &mut State<'_>) {
    let is_its = |change: &&Change| !change.is_doubtful && subject.rule.scope.wants(&change.path);
    let mut changes: Vec<&Change> = subject.activity.changes.iter().filter(is_its).collect();
    if changes.is_empty() {
        return;
    }
    forget_run(subject, state);
    let mut known = state.recall::<Edited>(subject.rule, KEY);
    known.retain(|edited| edited.is_from_this_turn);
    changes.retain(|change| !known.iter().any(|edited| edited.path == change.path));
    changes.truncate(MAX_FILES.saturating_sub(known.len()));
    if changes.is_empty() {
        return;
    }
    let objects = GitFolders::of(state.root).and_then(|git| Objects::open(&git));
    let head = ended.git.head(state.root);
    for change in changes {
        let committed = match (&objects, head) {
            (Some(objects), Some(head)) => {
                objects.in_commit(&head.to_string(), &change.path).and_then(|id| ObjectId::parse(&id))
            }
            _ => change.id_before,
        };
        state.remember(subject.rule, KEY, &change.path, &Edited { before: change.id_before, committed }, true);
    }
}

/// Remembers the files on which a needed command has just run. If it passed, what others change later is not the turn's.
pub fn remember_run(fingerprint: Digest, subject: &Subject<'_>, state: &mut State<'_>) {
    forget_run(subject, state);
    state.remember(subject.rule, LAST_RUN, &RepoPath::ROOT, &fingerprint, true);
}

fn forget_run(subject: &Subject<'_>, state: &mut State<'_>) {
    state.recall::<Digest>(subject.rule, LAST_RUN).iter().for_each(|run| state.forget(run));
}

pub fn evaluate(needs: &Needs, subject: &Subject<'_>, state: &mut State<'_>) -> Option<Violation> {
    if state.is_subagent {
        return None;
    }
    let (edited, earlier): (Vec<_>, Vec<_>) =
        state.recall::<Edited>(subject.rule, KEY).into_iter().partition(|edited| edited.is_from_this_turn);
    earlier.iter().for_each(|edited| state.forget(edited));
    if edited.is_empty() {
        forget_run(subject, state);
        return None;
    }
    if !needs.branches.cover_checkout(state.root) {
        return None;
    }
    let files = match Files::now(&subject.rule.scope, state) {
        Ok(files) => files,
        Err(unknown) => return unknown.violation(&subject.id()),
    };
    let mut changed: Vec<RepoPath> = Vec::new();
    for file in edited {
        let now = files.ids.get(&file.path).copied();
        if now != file.details.before && now != file.details.committed {
            changed.push(file.path);
        }
    }
    let first = changed.first()?;
    let results = Results::load(state)?;
    let counts = |run: &Run| packages::counts(run, &changed, files.scope, files.root);
    let statuses_on = |fingerprint: Digest| {
        let record_of = |need: &Need| results.record_of(subject.rule, need, fingerprint);
        needs.needs.iter().map(|need| record_of(need).status(counts)).collect::<Vec<_>>()
    };
    let last_runs = state.recall::<Digest>(subject.rule, LAST_RUN);
    if last_runs.iter().any(|run| run.is_from_this_turn && needs.is_met(&statuses_on(run.details))) {
        return None;
    }
    needs.violation(&statuses_on(files.fingerprint()), Some(first), subject, state)
}
