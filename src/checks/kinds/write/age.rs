//! For a guard with `changes`, this module decides whether a write creates, edits or deletes a file.

use crate::checks::activity::{Change, Moment};
use crate::checks::content::Text;
use crate::checks::kinds::Subject;
use crate::checks::kinds::changes::ChangeKind;
use crate::checks::state::State;
use crate::effects::Command;
use crate::effects::arguments::Arguments;
use crate::effects::snapshot::MAX_FILE;
use crate::repo::{ForkPoint, GitFolders, ObjectId, Refs, RepoPath, Selection};

/// Without git, a memo of this name marks a file that the session has created.
const CREATED: &str = "write-created";
/// We remember at most this many files of one call.
const MAX_CREATED: usize = 200;

/// Returns `None` if the write leaves the file as it is in the baseline.
pub fn kind_of(change: &Change, subject: &Subject<'_>, state: &State<'_>) -> Option<ChangeKind> {
    let activity = subject.activity;
    if state.baseline.whole_work(activity).is_some() {
        let kind = ChangeKind::of(state.baseline.has(&change.path, activity), change.is_removal);
        return if state.baseline.is_undone(&change.path) { None } else { kind };
    }
    // `FOLDER/*` stands for files of a folder that are rewritten, as by a formatter. That creates none.
    if change.path.name() == "*" {
        let is_old = state.baseline.is_without_git() || state.baseline.has(&change.path.parent(), activity);
        let is_restored = || state.baseline.fork_point(activity).is_some_and(|it| is_restored(change, &it, subject));
        return if is_old && !is_restored() { Some(ChangeKind::Edit) } else { None };
    }
    if state.baseline.is_without_git() {
        return ChangeKind::of(was_there_before_the_session(change, subject, state), change.is_removal);
    }
    let Some(fork) = state.baseline.fork_point(activity) else { return ChangeKind::of(false, change.is_removal) };
    let is_old = fork.id_of(&change.path).is_some();
    if is_old && is_restored(change, &fork, subject) { None } else { ChangeKind::of(is_old, change.is_removal) }
}

/// Without git, this remembers the files that a call has created, so that the session may go on working on them.
pub fn remember_new_files(subject: &Subject<'_>, state: &mut State<'_>) {
    let is_new = |change: &&Change| change.id_before.is_none() && subject.rule.scope.wants(&change.path);
    for change in subject.activity.changes.iter().filter(is_new).take(MAX_CREATED) {
        state.remember(subject.rule, CREATED, &change.path, &(), false);
    }
}

fn was_there_before_the_session(change: &Change, subject: &Subject<'_>, state: &State<'_>) -> bool {
    let was_there = match subject.activity.moment {
        Moment::BeforeCall { .. } => change.path.under(state.root).symlink_metadata().is_ok(),
        _ => change.id_before.is_some(),
    };
    was_there && !state.recall::<()>(subject.rule, CREATED).iter().any(|created| created.path == change.path)
}

/// Checks whether a change takes an old file back, by git or by writing its old text.
fn is_restored(change: &Change, fork: &ForkPoint, subject: &Subject<'_>) -> bool {
    let old = fork.id_of(&change.path);
    if subject.activity.moment == Moment::AfterCall {
        return change.id_after == old;
    }
    if let Some(text) = &change.text_after {
        // A binary file has no text, so an empty text does not restore it.
        let has_this_text =
            |bytes: Vec<u8>| bytes.is_empty() == text.is_empty() && Text::of(bytes) == Text::Known(text.clone());
        return old.and_then(|id| fork.read(id, MAX_FILE)).is_some_and(has_this_text);
    }
    let path = if change.path.name() == "*" { change.path.parent() } else { change.path.clone() };
    let changes_it = |command: &&Command| command.changes.iter().any(|changed| path.is_in(changed));
    let last = subject.activity.call.commands.iter().rfind(changes_it);
    last.is_some_and(|command| restores(command, &path, fork, subject))
}

/// Checks whether a command puts back what git has: the staged or committed version, or the old one.
fn restores(command: &Command, path: &RepoPath, fork: &ForkPoint, subject: &Subject<'_>) -> bool {
    let Some((subcommand @ ("restore" | "checkout"), words)) = command.git() else { return false };
    let arguments = Arguments::new(words, "-s --source");
    let source = if subcommand == "restore" {
        arguments.value("-s --source")
    } else {
        let is_a_path = |word: &&str| command.folder.as_ref().is_some_and(|folder| folder.join(word).exists());
        match words.iter().position(|word| word == "--") {
            Some(dashes) => words[..dashes].iter().map(String::as_str).find(|word| !word.starts_with('-')),
            None if arguments.operands.len() > 1 => arguments.operands.first().copied().filter(|it| !is_a_path(it)),
            None => None,
        }
    };
    let Some(source) = source.filter(|source| *source != "HEAD") else { return true };
    let is_the_fork_point = source.len() >= 4 && fork.commit.to_string().starts_with(source);
    let commit = ObjectId::parse(source).or_else(|| Refs::open(&GitFolders::of(subject.engine.root)?).resolve(source));
    is_the_fork_point || commit.is_some_and(|commit| fork.id_in(commit, path) == fork.id_of(path))
}
