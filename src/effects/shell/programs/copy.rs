//! This module handles the programs that copy, move and remove files.

use std::path::PathBuf;

use super::ran::Ran;
use crate::effects::arguments::{Arguments, is_among};
use crate::effects::shell::state::State;
use crate::effects::{Put, Use};

/// With more exclude patterns than this, we do not predict what rsync copies.
const MAX_EXCLUDES: usize = 100;

pub fn remove(state: &mut State, name: &str, rest: &[String]) -> Ran {
    let arguments = Arguments::new(rest, "");
    let takes_folders = name == "trash" || arguments.has("-r -R --recursive");
    state.add_all(if takes_folders { Use::Remove } else { Use::Unlink }, arguments.operands);
    Ran::writes_named()
}

/// Handles `cp`, `mv`, `ln` and `install`.
pub fn copy(state: &mut State, name: &str, rest: &[String]) -> Ran {
    let valued = if name == "install" { "-t -m -o -g --target-directory" } else { "-S -t --target-directory" };
    let arguments = Arguments::new(rest, valued);
    if name == "install" && arguments.has("-d") {
        return Ran::writes();
    }
    let folder = arguments.value("-t --target-directory");
    let mut sources = arguments.operands;
    let Some(target) = folder.or_else(|| sources.pop()) else { return Ran::writes() };
    let is_into_folder = folder.is_some() || target.ends_with('/') || sources.len() > 1;
    for source in sources {
        state.add(if name == "mv" { Use::Remove } else { Use::Named }, source);
        if is_among(target, "/dev/stdout /dev/stderr /dev/tty") {
            state.show(source);
        }
        if let Some(put) = put(state, source, target, is_into_folder) {
            state.note_copy(&put.from, &put.to);
            state.keep(Use::Put(put));
        }
    }
    Ran::writes_named()
}

pub fn rsync(state: &mut State, rest: &[String]) -> Ran {
    const OTHER_FILTERS: &str = "-f --filter --include --exclude-from --include-from --files-from";
    let arguments = Arguments::new(rest, &format!("-e --rsh --exclude {OTHER_FILTERS}"));
    let except: Vec<String> = arguments.values("--exclude").map(str::to_owned).collect();
    // With a filter that we do not understand, we would report files that rsync leaves alone.
    if arguments.has("-n --dry-run") || arguments.has(OTHER_FILTERS) || except.len() > MAX_EXCLUDES {
        state.add_all(Use::Named, arguments.operands);
        return Ran::writes();
    }
    let Some((target, sources)) = arguments.operands.split_last() else { return Ran::writes() };
    let deletes = except.is_empty() && arguments.options.iter().any(|(name, _)| name.starts_with("--del"));
    for source in sources {
        state.add(Use::Named, source);
        // To rsync, `src/` means the contents of the folder.
        let source = if source.ends_with('/') { format!("{source}.") } else { (*source).to_owned() };
        if let Some(put) = put(state, &source, target, target.ends_with('/') || sources.len() > 1) {
            if deletes && is_contents(&source) {
                state.keep(Use::Remove(put.to.join("*")));
            }
            state.keep(Use::Put(Put { except: except.clone(), ..put }));
        }
    }
    Ran::writes()
}

fn put(state: &State, source: &str, target: &str, is_into_folder: bool) -> Option<Put> {
    let from = match state.path(source) {
        Some(folder) if is_contents(source) => folder.join("*"),
        Some(path) => path,
        None => PathBuf::from("unknown"),
    };
    let is_into_folder = is_into_folder || is_contents(source);
    Some(Put { from, to: state.path(target)?, is_into_folder, except: Vec::new() })
}

/// Checks whether a source means the contents of a folder, as `src/.` does.
fn is_contents(source: &str) -> bool {
    source == "." || source.ends_with("/.")
}
