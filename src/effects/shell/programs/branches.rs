//! This module knows the commands that check out a branch. A later command of the line runs on that branch.

use crate::effects::Reach;
use crate::effects::arguments::{Arguments, is_among};
use crate::effects::commands::DETACHED;
use crate::effects::shell::checkouts::How;
use crate::effects::shell::state::State;
use crate::repo::{Project, Refs};

const CREATING: &str = "-b -B -c -C --create --force-create --orphan";
/// We search this many bytes, or entries of a reftable, at the end of the reflog.
const LOG_TAIL: u64 = 1 << 20;

/// Handles the words after `git switch` or `git checkout`.
pub fn switch(state: &mut State, words: &[String]) {
    let arguments = Arguments::new(words, CREATING);
    let name = match (arguments.value(CREATING), arguments.operands.first().copied()) {
        (Some(created), _) => Some(created.to_owned()),
        _ if arguments.has("-d --detach") => Some(DETACHED.to_owned()),
        (_, None | Some("HEAD" | "@")) => None,
        (_, Some("-")) => earlier(state, 1),
        (_, Some(name)) if arguments.has("-t --track") => {
            Some(name.split_once('/').map_or(name, |(_, local)| local).to_owned())
        }
        (_, Some(name)) => match name.strip_prefix("@{-").and_then(|rest| rest.strip_suffix('}')?.parse().ok()) {
            Some(steps) => earlier(state, steps),
            None => Some(name.to_owned()),
        },
    };
    let Some(name) = name else { return };
    let is_taken = arguments.has("-b -c --create") && surely_exists(state, &name);
    match state.command {
        Some(command) if is_taken => enter(state, &name, How::Failed(command)),
        _ => enter(state, &name, How::Switched),
    }
}

/// Handles the other git commands after which another branch is checked out.
pub fn note_side_effect(state: &mut State, command: &str, words: &[String]) {
    let valued = match command {
        "clone" | "init" => "-b -o -c --branch --initial-branch --origin --depth --config --template --reference",
        "worktree" => "-b -B --reason",
        _ => "--onto -s -X -x --exec --strategy --strategy-option",
    };
    let arguments = Arguments::new(words, valued);
    let renames = command == "branch" && arguments.has("-m -M --move");
    match (command, &arguments.operands[..]) {
        (_, [new]) if renames => enter(state, new, How::Renamed),
        (_, [old, new]) if renames && current(state).as_deref() == Some(old) => enter(state, new, How::Renamed),
        ("rebase", [_, name]) | ("stash", ["branch", name, ..]) if *name != "HEAD" => enter(state, name, How::Switched),
        ("worktree", ["add", folder, start @ ..]) => {
            let named = arguments.value("-b -B").or(start.first().copied()).unwrap_or(last_name(folder));
            let branch = if arguments.has("-d --detach") { DETACHED } else { named };
            let root = state.path(folder);
            state.checkouts.enter(root.as_deref(), branch, How::NewWorktree);
        }
        ("init", []) => make_repository(state, "."),
        ("init", [folder]) | ("clone", [_, folder]) => make_repository(state, folder),
        ("clone", [source]) => make_repository(state, last_name(source).trim_end_matches(".git")),
        _ => {}
    }
}

/// Handles the words after `gh` or `glab`, which can check out the branch of a pull request.
pub fn note_pull_request(state: &mut State, words: &[String]) {
    let arguments = Arguments::new(words, "-R --repo -b --branch");
    if let ["pr" | "mr", "checkout", rest @ ..] | ["co", rest @ ..] = &arguments.operands[..] {
        enter(state, arguments.value("-b --branch").or(rest.first().copied()).unwrap_or(DETACHED), How::Switched);
    }
}

/// Returns the branch that the current command runs on, or `None` if there is none.
pub fn current(state: &State) -> Option<String> {
    let switched_to = state.command.and_then(|index| state.found.commands[index].branch.clone());
    switched_to.or_else(|| project(state)?.branch())
}

fn last_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or(path)
}

fn enter(state: &mut State, name: &str, how: How) {
    state.checkouts.enter(state.folder.as_deref(), name, how);
    if let Some(index) = state.command.filter(|index| how != How::Failed(*index)) {
        state.found.commands[index].switches_to = Some(name.to_owned());
    }
}

fn make_repository(state: &mut State, folder: &str) {
    let root = state.path(folder);
    // `git init` changes nothing in a folder that is a repository already.
    if !root.as_ref().is_some_and(|root| root.join(".git").exists()) {
        state.checkouts.enter(root.as_deref(), DETACHED, How::NewRepository);
    }
}

fn project(state: &State) -> Option<Project> {
    Project::containing(state.folder.as_deref()?)
}

/// Returns whether the word in `git checkout WORD` is a folder to restore, since no branch has its name.
pub fn is_only_a_folder(state: &State, word: &str) -> bool {
    if !state.path(word).is_some_and(|path| path.is_dir()) {
        return false;
    }
    let may_be_new = state.found.commands.iter().any(|command| command.reach != Reach::Reads);
    let Some(git) = project(state).and_then(|project| project.git_folders()) else { return false };
    let refs = Refs::open(&git);
    !may_be_new && refs.resolve(word).is_none() && refs.resolve(&format!("origin/{word}")).is_none()
}

/// Returns whether a branch exists now, and no earlier command of the line may delete it.
fn surely_exists(state: &State, name: &str) -> bool {
    let may_delete_it = state.found.commands.iter().any(|command| {
        let changes_branches = command.git().is_some_and(|(subcommand, _)| is_among(subcommand, "branch update-ref"));
        command.reach == Reach::Writes || (changes_branches && command.reach != Reach::Reads)
    });
    let git = if may_delete_it { None } else { project(state).and_then(|project| project.git_folders()) };
    git.is_some_and(|git| Refs::open(&git).resolve(&format!("refs/heads/{name}")).is_some())
}

/// Returns the branch that was checked out this many switches ago, as `@{-1}` does.
fn earlier(state: &State, steps: usize) -> Option<String> {
    let skipped = steps.checked_sub(1)?;
    let left_branches = state.checkouts.left_in(state.folder.as_deref());
    if let Some(left) = left_branches.iter().rev().nth(skipped) {
        return left.clone().or_else(|| project(state)?.branch()).or_else(|| Some(DETACHED.to_owned()));
    }
    let refs = Refs::open(&project(state)?.git_folders()?);
    let log = refs.log_after(refs.end_of_log().saturating_sub(LOG_TAIL));
    let mut moves = log.iter().rev().filter_map(|entry| entry.message.strip_prefix("checkout: moving from "));
    moves.nth(skipped - left_branches.len())?.split(' ').next().map(str::to_owned)
}
