//! This module handles the programs that apply a patch.

use super::ran::Ran;
use crate::effects::Use;
use crate::effects::arguments::Arguments;
use crate::effects::patch::{self, Applied};
use crate::effects::shell::state::State;
use crate::effects::shell::stream::Stream;
use crate::repo::Project;
use crate::stack::wildcard;

/// We read at most this many patch files for one command.
const MAX_FILES: usize = 100;

pub fn apply_patch(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let Some(folder) = state.folder.clone() else { return Ran::writes() };
    let source = rest.first().map_or_else(|| input.clone(), |text| Stream::text(text));
    for text in state.patches(&source) {
        for used in patch::uses(&text, &folder) {
            state.keep(used);
        }
    }
    Ran::writes()
}

/// Handles `patch [OPTIONS] [FILE [PATCH]]`.
pub fn patch(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let arguments = Arguments::new(rest, "-p -i -d -o -F -r -z --strip --input --directory --output");
    if arguments.has("--dry-run") {
        state.add_all(Use::Named, arguments.operands);
        return Ran::reads();
    }
    let outer_folder = state.folder.clone();
    if let Some(folder) = arguments.value("-d --directory") {
        state.folder = state.path(folder);
    }
    if let Some(file) = arguments.value("-o --output").or(arguments.operands.first().copied()) {
        state.add(Use::Write, file);
    } else if let Some(folder) = state.folder.clone() {
        let files = Vec::from_iter(arguments.value("-i --input"));
        let source = source(state, &files, input);
        for text in state.patches(&source) {
            for used in patch::unified_uses(&text, &folder, applied(&arguments)) {
                state.keep(used);
            }
        }
    }
    state.folder = outer_folder;
    Ran::writes()
}

/// Handles `git apply` and `git am`.
pub fn git_apply(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let arguments = Arguments::new(rest, "-p -C --directory --exclude --include --whitespace");
    let is_read_only = arguments.has("--check --stat --numstat --summary") && !arguments.has("--apply");
    // With a filter that we do not understand, we would report files that git leaves alone.
    if is_read_only || arguments.has("--cached --exclude --include") {
        state.add_all(Use::Named, arguments.operands);
        return if is_read_only { Ran::reads() } else { Ran::writes() };
    }
    let Some(folder) = state.folder.clone() else { return Ran::writes() };
    let source = source(state, &arguments.operands, input);
    for text in state.patches(&source) {
        // Git's own diffs name files from the root, wherever they are applied.
        let is_from_git = text.lines().any(|line| line.starts_with("diff --git "));
        let base = if is_from_git { Project::find(&folder).root } else { folder.clone() };
        let base = base.join(arguments.value("--directory").unwrap_or_default());
        for used in patch::unified_uses(&text, &base, applied(&arguments)) {
            state.keep(used);
        }
    }
    Ran::writes()
}

fn applied(arguments: &Arguments<'_>) -> Applied {
    let strip = arguments.value("-p --strip").and_then(|count| count.parse().ok());
    Applied { strip, is_reversed: arguments.has("-R --reverse") }
}

/// Returns the patch files that a command names, or else its input.
fn source(state: &mut State, files: &[&str], input: &Stream) -> Stream {
    if files.iter().all(|file| *file == "-") {
        return input.clone();
    }
    let mut paths = Vec::new();
    for file in files.iter().take(MAX_FILES) {
        let Some(path) = state.path(file) else { continue };
        state.keep(Use::Named(path.clone()));
        if file.contains('*') && !file.contains("**") {
            paths.extend(wildcard::expand(&path, false));
        } else {
            paths.push(path);
        }
    }
    paths.truncate(MAX_FILES);
    Stream::Files(paths)
}
