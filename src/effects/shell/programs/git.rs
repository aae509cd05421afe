//! This module handles git's commands.

use super::ran::Ran;
use super::{branches, copy, patches, shows};
use crate::effects::arguments::{Arguments, is_among};
use crate::effects::commands::commit;
use crate::effects::shell::state::State;
use crate::effects::shell::stream::Stream;
use crate::effects::{Reach, Use};
use crate::repo::Project;

const READS: &str = "status diff log show blame grep ls-files ls-tree ls-remote cat-file rev-parse rev-list describe \
    shortlog merge-base name-rev check-ignore diff-tree show-ref for-each-ref reflog version help";
const RECORDS: &str = "add commit push fetch branch tag remote config notes update-index";
const BRINGS: &str = "switch pull merge rebase stash reset cherry-pick revert bisect worktree submodule \
    sparse-checkout clone";
/// The operands of these commands are branches and remotes, even if a folder has the same name.
const TAKES_NO_PATHS: &str = "branch switch merge rebase push pull fetch tag remote cherry-pick revert";

pub fn git(state: &mut State, mut words: &[String], input: &Stream) -> Ran {
    let outer_folder = state.folder.clone();
    loop {
        words = match words {
            [option, folder, rest @ ..] if option == "-C" => {
                state.folder = state.path(folder);
                rest
            }
            [option, _, rest @ ..] if is_among(option, "-c --git-dir --work-tree --namespace") => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            _ => break,
        };
    }
    if let Some(index) = state.command
        && state.folder != outer_folder
    {
        let command = &mut state.found.commands[index];
        command.folder.clone_from(&state.folder);
        command.branch = state.checkouts.branch_in(state.folder.as_deref(), &command.runs_after);
    }
    let ran = match words.split_first() {
        Some((command, rest)) => subcommand(state, command, rest, input),
        None => Ran::reads(),
    };
    state.folder = outer_folder;
    ran
}

fn subcommand(state: &mut State, command: &str, rest: &[String], input: &Stream) -> Ran {
    let arguments = Arguments::new(rest, "-m -b -B -s --source --message --orphan");
    let is_dry_run = arguments.has("-n --dry-run");
    branches::note_side_effect(state, command, rest);
    shows::note_git(state, command, rest);
    if command == "commit" {
        note_message(state, rest, input);
    }
    match command {
        "rm" if !is_dry_run && !arguments.has("--cached") => {
            state.add_all(Use::Remove, arguments.operands);
            Ran::writes_named()
        }
        "mv" if !is_dry_run => copy::copy(state, "mv", rest),
        "apply" | "am" => patches::git_apply(state, rest, input),
        "restore" if !arguments.has("--staged -S") || arguments.has("--worktree -W") => {
            state.add_all(Use::Rewrite, arguments.operands);
            Ran::writes_named()
        }
        "checkout" => {
            let ran = checkout(state, rest, &arguments);
            let restores_a_folder = matches!(rest, [word] if branches::is_only_a_folder(state, word));
            if ran.reach != Reach::WritesNamed && !restores_a_folder {
                branches::switch(state, rest);
            }
            ran
        }
        "switch" => {
            branches::switch(state, rest);
            Ran::reaching(reach(command, &arguments))
        }
        "init" => Ran::reaching(Reach::GitRecords),
        "diff" | "show" | "cat-file" => {
            show(state, rest);
            Ran::reaching(reach(command, &arguments))
        }
        "rev-parse" if arguments.has("--show-toplevel") => match &state.folder {
            Some(folder) => Ran::prints(Stream::text(&Project::find(folder).root.to_string_lossy())),
            None => Ran::reads(),
        },
        "branch" | "rev-parse" | "symbolic-ref" if asks_for_the_branch(command, &arguments) => {
            Ran::prints(branches::current(state).map_or(Stream::Unknown, |branch| Stream::text(&branch)))
        }
        _ => {
            if !is_among(command, TAKES_NO_PATHS) {
                state.add_all(Use::Named, arguments.operands.iter().copied());
            }
            Ran::reaching(reach(command, &arguments))
        }
    }
}

fn asks_for_the_branch(command: &str, arguments: &Arguments<'_>) -> bool {
    match command {
        "branch" => arguments.has("--show-current"),
        "rev-parse" => arguments.has("--abbrev-ref") && arguments.operands == ["HEAD"],
        _ => arguments.has("--short") && arguments.operands == ["HEAD"],
    }
}

/// Records what `git commit -F` reads, and whether the text on the line can be trusted to be whole.
fn note_message(state: &mut State, rest: &[String], input: &Stream) {
    let Some(index) = state.command else { return };
    let read = match Arguments::new(rest, commit::OPTIONS_WITH_VALUES).value("-F --file") {
        Some("-" | "/dev/stdin") => state.input_from(input),
        Some(file) => state.input_from(&Stream::Files(Vec::from_iter(state.path(file)))),
        None => None,
    };
    let command = &mut state.found.commands[index];
    command.input = read;
    command.may_lack_text = state.has_partial_text;
}

fn reach(command: &str, arguments: &Arguments<'_>) -> Reach {
    let action = arguments.operands.first().copied();
    match command {
        _ if arguments.has("--output") => Reach::Writes,
        "stash" | "worktree" | "submodule" if matches!(action, Some("list" | "show" | "status")) => Reach::Reads,
        "branch" | "tag" | "remote" if action.is_none() => Reach::Reads,
        "reset" if !arguments.has("--hard --merge --keep") => Reach::GitRecords,
        "switch" if arguments.has("-c --create") && arguments.operands.len() == 1 => Reach::GitRecords,
        // The forms that change the working tree were handled earlier.
        "rm" | "mv" | "restore" => Reach::GitRecords,
        _ if is_among(command, READS) => Reach::Reads,
        _ if is_among(command, RECORDS) => Reach::GitRecords,
        _ if is_among(command, BRINGS) => Reach::GitBrings,
        _ => Reach::Writes,
    }
}

/// Returns the words before `--`, and the paths after it.
fn split_at_dashes(words: &[String]) -> (&[String], Vec<&str>) {
    let before = words.iter().take_while(|word| *word != "--").count();
    (&words[..before], words.iter().skip(before + 1).map(String::as_str).collect())
}

fn checkout(state: &mut State, rest: &[String], arguments: &Arguments<'_>) -> Ran {
    if arguments.has("-b -B --orphan") {
        // A new branch brings files only if it starts somewhere else.
        return Ran::reaching(if arguments.operands.is_empty() { Reach::GitRecords } else { Reach::GitBrings });
    }
    let (_, mut paths) = split_at_dashes(rest);
    if paths.is_empty() {
        paths.clone_from(&arguments.operands);
        let takes_a_side = arguments.has("--ours --theirs");
        if !takes_a_side && paths.first().is_some_and(|first| !is_path(state, first)) {
            paths.remove(0);
        }
    }
    if paths.is_empty() {
        return Ran::reaching(Reach::GitBrings);
    }
    state.add_all(Use::Rewrite, paths);
    Ran::writes_named()
}

/// Checks whether the first operand of `git checkout` is a path rather than a branch.
fn is_path(state: &State, word: &str) -> bool {
    let Some(path) = state.path(word) else { return false };
    if word.contains('*') || word.starts_with('.') || path.is_file() {
        return true;
    }
    // Branches are often named after a folder, such as `docs`.
    if path.is_dir() {
        return word.contains('/');
    }
    // The word may name a deleted file, but a branch such as `release/1.2` must not count.
    let has_ending = path.extension().is_some_and(|ending| ending.to_string_lossy().starts_with(char::is_alphabetic));
    has_ending && word.contains('/') && path.parent().is_some_and(std::path::Path::is_dir)
}

/// `git diff PATH` and `git show REV:PATH` read those paths, even if they are gone from the working tree.
fn show(state: &mut State, rest: &[String]) {
    let (before, paths) = split_at_dashes(rest);
    for word in Arguments::new(before, "-S -G").operands {
        match word.rsplit_once(':') {
            Some((_, path)) if path.starts_with("./") || path.starts_with("../") => state.add(Use::Read, path),
            Some((_, path)) if !path.is_empty() && !path.starts_with('/') => {
                let Some(path) = state.path_from_root(path) else { continue };
                state.add(Use::Read, &path.to_string_lossy());
            }
            _ => state.add(Use::Named, word),
        }
    }
    // `:!path` leaves a path out.
    state.add_all(Use::Read, paths.into_iter().filter(|path| !path.starts_with(':')));
}
