//! This module predicts from a call's arguments what it will do.

use std::path::Path;

use super::call::{Call, Edit};
use super::shown::Shown;
use super::touch::{Effects, Tool};
use super::trace::{Tracer, Wildcards};
use super::uses::Use;
use super::{patch, powershell, shell};
use crate::base::{Error, User};
use crate::repo::Project;

/// Returns what a call will do in `project`, along with an error if it exceeded a limit.
///
/// `cwd` need not be in `project`, so one call can be predicted for each checkout that it touches.
pub fn predict(call: &Call, cwd: &Path, project: &Project, user: &User) -> (Effects, Option<Error>) {
    let at = |path: &String| user.expand(path, cwd);
    let mut uses = Vec::new();
    let mut shown = Vec::new();
    let tool = match call {
        Call::Read(path) => {
            shown.push(Shown::File(at(path)));
            uses.push(Use::Read(at(path)));
            Tool::Read
        }
        Call::Search { paths, shows } => {
            shown.extend(shows.iter().map(at).map(Shown::Pattern));
            uses.extend(paths.iter().map(at).map(Use::Read));
            Tool::Search
        }
        Call::Write { paths, edits } => {
            uses.extend(paths.iter().flat_map(|path| edited(&at(path), edits, Use::Write)));
            Tool::Write
        }
        Call::Delete(path) => {
            uses.push(Use::Remove(at(path)));
            Tool::Write
        }
        Call::Patch(text) => {
            uses = patch::uses(text, cwd);
            Tool::Write
        }
        Call::Unknown { reads, writes, edits, shows_its_reads } => {
            if *shows_its_reads {
                shown.extend(reads.iter().map(at).map(Shown::File));
            }
            uses.extend(reads.iter().map(at).map(Use::Named));
            uses.extend(writes.iter().flat_map(|path| edited(&at(path), edits, Use::Rewrite)));
            // We treat an unknown tool like a shell, since no host loads a rule for either.
            Tool::Shell
        }
        Call::Shell { command, folder, .. } => {
            let folder = folder.as_ref().map_or_else(|| cwd.to_owned(), at);
            let mut parsed = shell::effects(command, &folder, user.home().as_deref());
            for used in powershell::uses(command, &folder, user.home().as_deref()) {
                // Of PowerShell's commands, only those that print a file count as reading it.
                if let Use::Read(path) = &used {
                    parsed.shown.push(path.clone());
                }
                parsed.uses.push((used, None));
            }
            return of_shell_line(parsed, project);
        }
        Call::Spawn { .. } | Call::Other => Tool::Read,
    };

    let wildcards = if tool == Tool::Search { Wildcards::Search } else { Wildcards::None };
    let mut tracer = Tracer::new(project, tool, wildcards);
    for used in uses {
        tracer.trace(used);
    }
    let (mut effects, error) = tracer.finish();
    effects.may_write = !matches!(call, Call::Read(_) | Call::Search { .. } | Call::Other);
    effects.shown = shown;
    (effects, error)
}

fn edited(path: &Path, edits: &[Edit], unseen: fn(std::path::PathBuf) -> Use) -> Vec<Use> {
    if edits.is_empty() {
        return vec![unseen(path.to_owned())];
    }
    edits.iter().map(|edit| Use::Edit(path.to_owned(), edit.clone())).collect()
}

fn of_shell_line(parsed: shell::Parsed, project: &Project) -> (Effects, Option<Error>) {
    let may_write = parsed.may_write();
    let mut tracer = Tracer::new(project, Tool::Shell, Wildcards::Shell);
    let mut commands = parsed.commands;
    for (used, by) in parsed.uses {
        let is_removal = matches!(used, Use::Remove(_) | Use::Unlink(_));
        let changes = tracer.trace(used);
        if let Some(command) = by.map(|index| &mut commands[index])
            && !changes.is_empty()
        {
            command.only_removes = is_removal && (command.only_removes || command.changes.is_empty());
            command.changes.extend(changes);
        }
    }

    let (effects, mut error) = tracer.finish();
    // A line for another shell, such as PowerShell, is not worth an error.
    if let Some(cause) = parsed.skimmed
        && cause != shell::NOT_POSIX
    {
        error.get_or_insert_with(|| Error::new(format!("a shell line was only skimmed for paths, because {cause}")));
    }
    let shown = parsed.shown.into_iter().map(Shown::Pattern).collect();
    (Effects { commands, own_commands: parsed.own_commands, shown, may_write, ..effects }, error)
}
