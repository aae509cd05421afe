//! This module decides whether a command involves any of a rule's files. If it does, the needed commands must pass
//! first.

use super::files::Files;
use super::staging::{Due, Staging};
use super::{Needs, may_change_any_file};
use crate::checks::kinds::Subject;
use crate::checks::place;
use crate::effects::commands::{Program, Push, Source};
use crate::effects::{Command, Reach};
use crate::repo::{GitFolders, Objects, Refs, RepoPath};

/// These may put commits on the branch that we cannot see before the line has run.
const BRING_COMMITS: [&str; 7] = ["merge", "cherry-pick", "revert", "am", "reset", "switch", "checkout"];

/// Returns the files that make a run due before `gate`, or `None` if no run is due.
///
/// `program` is the program of `gate` that the rule names. `earlier` are the commands that run before it, and `written`
/// are the files that tools write.
pub fn before(
    (gate, program): (&Command, &Program),
    earlier: &[&Command],
    written: &[&RepoPath],
    files: &Files<'_>,
    subject: &Subject<'_>,
) -> Option<Vec<RepoPath>> {
    let Some(uncommitted) = files.uncommitted() else { return Due::IN_DOUBT.changed_files() };
    let mut staging = Staging::new(files, uncommitted.clone());
    written.iter().for_each(|path| staging.write(path));
    let mut committed = Due::default();
    for command in earlier {
        command.changes.iter().for_each(|path| staging.write(path));
        if may_change_any_file(command, subject) {
            staging.write_anything(command);
            // A script may make a commit of its own.
            committed.is_in_doubt |= command.reach == Reach::Writes;
        }
        match command.git() {
            Some(_) if !place::runs_in(command, files.root) => {}
            Some(("commit", words)) => committed.add(staging.commit(command, words)),
            Some((subcommand, words)) => {
                staging.follow(command, subcommand, words);
                let moves_head = command.reach == Reach::GitBrings || subcommand == "am";
                committed.is_in_doubt |= moves_head && BRING_COMMITS.contains(&subcommand);
            }
            None => {}
        }
    }
    let due = match program.git() {
        Some(("commit", words)) => staging.commit(gate, words),
        Some(("push", words)) => {
            let push = Push::of(gate, words);
            let sources: Vec<&Source> = push.sources().filter(|source| **source != Source::Nothing).collect();
            if sources.is_empty() {
                return None;
            }
            committed.add(unpushed(&sources, gate.branch.as_deref(), files).unwrap_or(Due::IN_DOUBT));
            committed
        }
        _ => Due { files: &staging.now.changed | &staging.now.staged, is_in_doubt: staging.has_unknown_changes },
    };
    due.changed_files()
}

/// Returns the files that would make a run due before one of the rule's `commands`, or `None` if there are none.
pub fn at_some_point(needs: &Needs, files: &Files<'_>) -> Option<Vec<RepoPath>> {
    let Some(uncommitted) = files.uncommitted() else { return Due::IN_DOUBT.changed_files() };
    let mut due = Due { files: &uncommitted.changed | &uncommitted.staged, is_in_doubt: false };
    if needs.gates.iter().any(|gate| gate.contains("push")) {
        due.add(unpushed(&[&Source::Revision("HEAD".to_owned())], None, files).unwrap_or(Due::IN_DOUBT));
    }
    due.changed_files()
}

/// Returns the rule's files that unpushed commits have changed, or `None` if we cannot tell. `new_branch` is a branch
/// that the line has switched to, and may have just created.
fn unpushed(sources: &[&Source], new_branch: Option<&str>, files: &Files<'_>) -> Option<Due> {
    let git = GitFolders::of(files.root)?;
    let refs = Refs::open(&git);
    let mut tips = Vec::new();
    for source in sources {
        match source {
            Source::Revision(name) if name == "HEAD" || Some(name.as_str()) == new_branch => {
                tips.extend(refs.resolve(name).or_else(|| refs.resolve("HEAD")));
            }
            Source::Revision(name) => match refs.resolve(name) {
                Some(tip) => tips.push(tip),
                // The name comes from a variable, or the line has yet to create it. It is one of our own commits.
                None => tips.extend(refs.resolve("HEAD").into_iter().chain(refs.branch_tips())),
            },
            Source::AllBranches => tips.extend(refs.branch_tips()),
            Source::Nothing => {}
        }
    }
    let files = Objects::open(&git)?.changed_beyond(&tips, &refs.remote_tips(), files.scope)?;
    Some(Due { files, is_in_doubt: false })
}
