//! For a guard with `changes`, this module decides whether a write creates, edits or deletes a file.

use std::path::Path;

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
    let Some(command) = subject.activity.call.commands.iter().rfind(changes_it) else { return false };
    if let Some(source) = source_in_git(command, &path) {
        return is_old_or_recorded(source, &path, fork, subject.engine.root);
    }
    // A file that is gone may be coming back, as when a rename is undone. The snapshot after the call will tell.
    !change.is_removal && path.under(subject.engine.root).symlink_metadata().is_err()
}

/// Returns the revision from which a git command takes a file. The index counts as `HEAD`.
fn source_in_git<'a>(command: &'a Command, path: &RepoPath) -> Option<&'a str> {
    let (subcommand, words) = command.git()?;
    let arguments = Arguments::new(words, "-s --source");
    let is_a_path = |word: &&str| command.folder.as_ref().is_some_and(|folder| folder.join(word).exists());
    let named = match (subcommand, words.iter().position(|word| word == "--")) {
        ("show", _) => return words.first()?.strip_suffix(path.as_str())?.strip_suffix(':'),
        ("restore", _) => arguments.value("-s --source"),
        ("checkout", Some(dashes)) => words[..dashes].iter().map(String::as_str).find(|word| !word.starts_with('-')),
        ("checkout", None) if arguments.operands.len() == 1 => None,
        ("checkout", None) => arguments.operands.first().copied().filter(|word| !is_a_path(word)),
        _ => return None,
    };
    Some(named.unwrap_or("HEAD"))
}

/// Checks whether a revision has the file's old version, or is the one that is checked out.
fn is_old_or_recorded(source: &str, path: &RepoPath, fork: &ForkPoint, root: &Path) -> bool {
    let is_the_fork_point = source.len() >= 4 && fork.commit.to_string().starts_with(source);
    if source == "HEAD" || is_the_fork_point {
        return true;
    }
    let commit = ObjectId::parse(source).or_else(|| Refs::open(&GitFolders::of(root)?).resolve(source));
    commit.is_some_and(|commit| fork.id_in(commit, path) == fork.id_of(path))
}
