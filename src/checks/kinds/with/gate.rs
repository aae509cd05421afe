//! This module stops any of a rule's `commands` that would go ahead while a changed file lacks its companion.

use std::collections::BTreeSet;

use super::turn::{self, Edited};
use super::{KEY, With, Work};
use crate::checks::activity::{Activity, Exit};
use crate::checks::kinds::changes::ChangeKind;
use crate::checks::kinds::{Subject, needs};
use crate::checks::place;
use crate::checks::state::State;
use crate::checks::violation::Violation;
use crate::effects::commands::{Patterns, Program, Wrappers};
use crate::effects::{Command, Reach};
use crate::repo::{ForkPoint, GitFolders, ObjectId, Refs, RepoPath, Selection};

/// We check at most this many gates in one line, since each check reads git's trees.
const MAX_GATES: usize = 20;

pub fn before(with: &With, subject: &Subject<'_>, state: &State<'_>) -> Vec<Violation> {
    let gates = gates_of(with, subject, state);
    let mut found = gates.iter().map(|(gate, program)| before_one(with, *gate, program, subject, state));
    found.find(|violations| !violations.is_empty()).unwrap_or_default()
}

/// A script before a gate may write the companion, so its line is let through. This says whether it did.
pub fn after(with: &With, subject: &Subject<'_>, state: &State<'_>) -> Vec<Violation> {
    let activity = subject.activity;
    let follows_a_script =
        |(gate, _): &(usize, Program)| activity.call.commands[..*gate].iter().any(may_write_anything);
    let has_failed = activity.ended.as_ref().is_some_and(|ended| ended.exit == Exit::Failed);
    if has_failed || !gates_of(with, subject, state).iter().any(follows_a_script) {
        return Vec::new();
    }
    turn::of_edits(with, &state.recall(subject.rule, KEY), subject, state)
}

/// Returns the index of each of the call's commands that the rule names, with the program that it names.
fn gates_of(with: &With, subject: &Subject<'_>, state: &State<'_>) -> Vec<(usize, Program)> {
    let commands = &subject.activity.call.commands;
    if commands.is_empty() || with.gates.is_empty() {
        return Vec::new();
    }
    let patterns = Patterns::new(&with.gates);
    let gate_at = |at: usize| {
        let found = patterns.find(&commands[at], Wrappers::Guessed)?;
        let is_here =
            place::runs_in(&commands[at], state.root) && !place::runs_in_a_new_repository(at, commands, state.root);
        if is_here && with.branches.cover_command(&commands[at], &found.program, state.root) {
            Some((at, found.program))
        } else {
            None
        }
    };
    (0..commands.len()).filter_map(gate_at).take(MAX_GATES).collect()
}

fn before_one(with: &With, gate: usize, program: &Program, subject: &Subject<'_>, state: &State<'_>) -> Vec<Violation> {
    let activity = subject.activity;
    let commands = &activity.call.commands;
    // Some hosts run the hooks for all the calls in a model response before they run the first call.
    let waiting = || activity.others.iter().map(|other| &other.call);
    let earlier: Vec<&Command> = waiting().flat_map(|call| &call.commands).chain(&commands[..gate]).collect();
    if earlier.iter().copied().any(may_write_anything) || state.files.is_none() {
        return Vec::new();
    }

    let fork = state.baseline.fork_point(activity);
    let edited = state.recall::<Edited>(subject.rule, KEY);
    let files = match turn::differences(fork.as_deref(), &edited, subject, state) {
        Ok(files) => files,
        Err(unchecked) => return vec![*unchecked],
    };
    let mut work = turn::kinds_of(&files);
    let ahead = add_what_comes_first(&mut work, activity, gate, fork.as_deref());

    let is_gits = matches!(program.git(), Some(("commit" | "push", _))) && !state.baseline.is_without_git();
    let changed: Vec<RepoPath> = if is_gits {
        let written: Vec<&RepoPath> =
            waiting().filter(|call| call.writes_only_those).flat_map(|call| &call.writes).collect();
        needs::files_taken_by((&commands[gate], program), &earlier, &written, subject, state)
    } else {
        // Any other command is about the branch's commits, and the agent's own changes on top of them.
        let mut changed: BTreeSet<RepoPath> = turn::still_changed(&edited, &files).into_iter().chain(ahead).collect();
        changed.extend(fork.as_ref().and_then(|fork| committed(&work, fork, subject)).unwrap_or_default());
        changed.into_iter().collect()
    };
    let may_commit = |command: &&Command| command.git().is_some() && command.reach != Reach::Reads;
    let pushes_as_it_is = matches!(program.git(), Some(("push", _))) && !earlier.iter().any(may_commit);
    if pushes_as_it_is && let Some(fork) = &fork {
        drop_uncommitted(&mut work, fork, subject);
    }
    let mut violations = with.in_hook(&changed, (&work, fork.as_deref()), subject, state);
    if pushes_as_it_is {
        violations.iter_mut().for_each(|violation| violation.advice += " For a push, the change must be committed.");
    }
    violations
}

/// Takes out of the work what no commit of the branch holds. A push leaves that behind, so CI would miss it.
fn drop_uncommitted(work: &mut Work, fork: &ForkPoint, subject: &Subject<'_>) {
    if fork.is_on_a_remote
        && let Some(head) = head_of(subject)
    {
        work.retain(|path, _| fork.id_in(head, path) != fork.id_of(path));
    }
}

fn head_of(subject: &Subject<'_>) -> Option<ObjectId> {
    Refs::open(&GitFolders::of(subject.engine.root)?).resolve("HEAD")
}

/// Adds to the work what the answer's other calls and the line's earlier commands write. Returns those paths.
fn add_what_comes_first(work: &mut Work, activity: &Activity, gate: usize, fork: Option<&ForkPoint>) -> Vec<RepoPath> {
    let mut writes: Vec<(&RepoPath, bool)> = Vec::new();
    for call in activity.others.iter().map(|other| &other.call) {
        let removes = |path: &RepoPath| call.commands.iter().any(|it| it.only_removes && it.changes.contains(path));
        writes.extend(call.writes.iter().map(|path| (path, removes(path))));
    }
    for change in &activity.changes {
        let changes_it = |command: &&Command| command.changes.iter().any(|changed| change.path.is_in(changed));
        let Some(command) = activity.call.commands[..gate].iter().rfind(changes_it) else { continue };
        // What git puts back, or a formatter goes over, is no new change.
        let is_restored = matches!(command.git(), Some(("restore" | "checkout", _)));
        if !is_restored && change.path.name() != "*" {
            writes.push((&change.path, change.is_removal));
        }
    }
    for (path, is_removal) in &writes {
        let is_old = fork.is_some_and(|fork| fork.id_of(path).is_some());
        match ChangeKind::of(is_old, *is_removal) {
            Some(kind) => work.insert((*path).clone(), kind),
            None => work.remove(*path),
        };
    }
    writes.into_iter().map(|(path, _)| path.clone()).collect()
}

/// Returns the rule's files that the branch's commits have changed.
fn committed(work: &Work, fork: &ForkPoint, subject: &Subject<'_>) -> Option<Vec<RepoPath>> {
    let head = head_of(subject).filter(|head| *head != fork.commit)?;
    let is_committed = |path: &&RepoPath| subject.rule.scope.wants(path) && fork.id_in(head, path) != fork.id_of(path);
    Some(work.keys().filter(is_committed).cloned().collect())
}

fn may_write_anything(command: &Command) -> bool {
    command.reach == Reach::Writes && !command.leaves_source_alone()
}
