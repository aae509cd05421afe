//! This module follows which branch a line has checked out, since a later `git push` of the line pushes that one.

use crate::effects::arguments::Arguments;
use crate::effects::shell::state::State;
use crate::repo::{Project, Refs};

const CREATING: &str = "-b -B -c -C --create --force-create --orphan";
/// This stands in for the branch's name when there is none, or when only a server knows it.
const UNNAMED: &str = "HEAD";
/// We search this many bytes, or entries of a reftable, at the end of the reflog.
const LOG_TAIL: u64 = 1 << 20;

/// Handles the words after `git switch` or `git checkout`.
pub fn switch(state: &mut State, words: &[String]) {
    let arguments = Arguments::new(words, CREATING);
    let name = match (arguments.value(CREATING), arguments.operands.first().copied()) {
        (Some(created), _) => Some(created.to_owned()),
        _ if arguments.has("-d --detach") => Some(UNNAMED.to_owned()),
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
    if let Some(name) = name {
        enter(state, &name);
    }
}

/// Handles the other git commands after which another branch is checked out.
pub fn note_side_effect(state: &mut State, command: &str, words: &[String]) {
    let arguments = Arguments::new(words, "--onto -s -X -x --exec --strategy --strategy-option");
    let renames = command == "branch" && arguments.has("-m -M --move");
    match (command, &arguments.operands[..]) {
        (_, [new]) if renames => state.branch = Some((*new).to_owned()),
        (_, [old, new]) if renames && current(state).as_deref() == Some(old) => state.branch = Some((*new).to_owned()),
        ("rebase", [_, name]) | ("stash", ["branch", name, ..]) if *name != "HEAD" => enter(state, name),
        _ => {}
    }
}

/// Handles the words after `gh` or `glab`, which can check out the branch of a pull request.
pub fn note_pull_request(state: &mut State, words: &[String]) {
    let arguments = Arguments::new(words, "-R --repo -b --branch");
    if let ["pr" | "mr", "checkout", rest @ ..] | ["co", rest @ ..] = &arguments.operands[..] {
        enter(state, arguments.value("-b --branch").or(rest.first().copied()).unwrap_or(UNNAMED));
    }
}

fn enter(state: &mut State, name: &str) {
    let left = state.branch.replace(name.to_owned());
    state.left_branches.push(left);
}

fn project(state: &State) -> Option<Project> {
    Project::containing(state.folder.as_deref()?)
}

fn current(state: &State) -> Option<String> {
    state.branch.clone().or_else(|| project(state)?.branch())
}

/// Returns the branch that was checked out this many switches ago, as `@{-1}` does.
fn earlier(state: &State, steps: usize) -> Option<String> {
    let skipped = steps.checked_sub(1)?;
    if let Some(left) = state.left_branches.iter().rev().nth(skipped) {
        return left.clone().or_else(|| project(state)?.branch()).or_else(|| Some(UNNAMED.to_owned()));
    }
    let refs = Refs::open(&project(state)?.git_folders()?);
    let log = refs.log_after(refs.end_of_log().saturating_sub(LOG_TAIL));
    let mut moves = log.iter().rev().filter_map(|entry| entry.message.strip_prefix("checkout: moving from "));
    moves.nth(skipped - state.left_branches.len())?.split(' ').next().map(str::to_owned)
}
