//! This module finds what git itself adds to a commit's message, and which commits a call has made.

use std::path::Path;

use crate::base::User;
use crate::checks::activity::{Commit, Ended};
use crate::effects::Command;
use crate::effects::arguments::{Arguments, is_among};
use crate::effects::commands::commit;
use crate::repo::{self, GitFolders, Objects, Refs};

/// Git begins the messages that it writes itself with one of these.
const GITS_OWN_STARTS: [&str; 11] = [
    "fixup! ",
    "squash! ",
    "amend! ",
    "Revert \"",
    "Reapply \"",
    "Merge branch '",
    "Merge branches '",
    "Merge remote-tracking branch '",
    "Merge tag '",
    "Merge commit '",
    "Merge pull request #",
];

/// Returns whether a message is that of a merge, a revert, or a commit that is to be squashed.
pub fn is_exempt(message: &str) -> bool {
    GITS_OWN_STARTS.iter().any(|start| message.starts_with(start))
        || message.lines().any(|line| line.starts_with("This reverts commit "))
}

/// Returns whether the next commit may conclude a merge. `earlier` are the commands of the line that run before it.
pub fn may_be_a_merge(git: &GitFolders, earlier: &[Command]) -> bool {
    let may_start_one = |command: &Command| match command.git() {
        Some((subcommand, words)) if is_among(subcommand, "merge pull") => {
            !Arguments::new(words, "").has("--squash --abort --ff-only --rebase")
        }
        _ => false,
    };
    Refs::open(git).stamp("MERGE_HEAD").is_some() || earlier.iter().any(may_start_one)
}

/// Returns whether an amended commit is a merge, which it stays.
pub fn is_head_a_merge(git: &GitFolders) -> bool {
    let head = || Objects::open(git)?.message_of(Refs::open(git).resolve("HEAD")?);
    head().is_some_and(|(_, parents)| parents > 1)
}

/// Returns whether the repository has a git hook of this name, which may rewrite a message.
pub fn has_hook(name: &str, git: &GitFolders, root: &Path) -> bool {
    let folder = repo::hooks_folder(git, root, &User::current());
    // Husky puts a stub for every hook in `.husky/_`. It runs the project's own hook in `.husky`, if there is one.
    let folder = if folder.ends_with(".husky/_") { folder.join("..") } else { folder };
    folder.join(name).is_file()
}

/// Returns the commits with a new message that a call has left at the tip of the branch, newest first.
pub fn made_during(ended: &Ended, root: &Path) -> Vec<Commit> {
    let moves = ended.git.moves_since(root);
    let Some(objects) = GitFolders::of(root).and_then(|git| Objects::open(&git)) else { return Vec::new() };
    let mut commits = Vec::new();
    let mut is_replaced = false;
    for entry in moves.iter().rev().take_while(|entry| entry.message.starts_with("commit")) {
        let is_amended = entry.message.starts_with("commit (amend)");
        let Some((message, parents)) = objects.message_of(entry.to) else { break };
        let keeps_its_message = is_amended && objects.message_of(entry.from).is_some_and(|(old, _)| old == message);
        if !is_replaced && !keeps_its_message {
            commits.push(Commit {
                id: entry.to.to_string(),
                message: commit::cleaned(&message),
                is_merge: parents > 1,
            });
        }
        is_replaced = is_amended;
    }
    commits
}
