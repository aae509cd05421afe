//! This module handles the programs that take a script or a pattern, and then files. Most can rewrite those files in
//! place.

use super::ran::Ran;
use crate::effects::Use;
use crate::effects::arguments::Arguments;
use crate::effects::shell::state::State;
use crate::effects::shell::stream::UNKNOWN;

pub fn search(state: &mut State, rest: &[String]) -> Ran {
    let valued = "-e -f -m -A -B -C -g -t --regexp --file --glob --type --include --exclude --exclude-dir --max-count";
    let arguments = Arguments::new(rest, valued);
    state.add_all(Use::Read, arguments.after_script("-e -f --regexp --file --files"));
    // ripgrep's `--pre` runs a program on each file.
    if arguments.has("--pre") { Ran::writes() } else { Ran::reads() }
}

pub fn sed(state: &mut State, rest: &[String]) -> Ran {
    const SCRIPTS: &str = "-e -f --expression --file";
    let words = without_backup_endings(rest);
    let arguments = Arguments::new(&words, SCRIPTS);
    let files = arguments.after_script(SCRIPTS);
    if arguments.has("-i -I --in-place") {
        state.add_all(Use::Write, files);
        return Ran::writes_named();
    }
    state.add_all(Use::Read, files);

    let mut scripts: Vec<&str> = arguments.values("-e --expression").collect();
    if scripts.is_empty() {
        scripts.extend(arguments.operands.first());
    }
    if arguments.has("-f --file") || scripts.into_iter().any(may_write_or_run) { Ran::writes() } else { Ran::reads() }
}

/// Rewrites `-i.bak` and BSD's `-i .bak` as `-i`, so that the ending is not mistaken for options or a file.
fn without_backup_endings(words: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let follows_option = kept.last().is_some_and(|last| last == "-i");
        let is_ending = word.starts_with('.') && !word.contains('/') && at + 1 < words.len();
        if word.starts_with("-i") {
            kept.push("-i".to_owned());
        } else if !(follows_option && is_ending) {
            kept.push(word.clone());
        }
    }
    kept
}

/// Checks whether a sed script may hold the command `w` or `e`. A false match only costs a snapshot.
fn may_write_or_run(script: &str) -> bool {
    let has = |endings: &[&str]| endings.iter().any(|ending| script.contains(ending));
    script.contains(UNKNOWN) || has(&["w ", "W ", "e ", "e;", "e}", "e\n"]) || script.ends_with('e')
}

pub fn awk(state: &mut State, rest: &[String]) -> Ran {
    let arguments = Arguments::new(rest, "-f -v -F -i");
    if arguments.value("-i").is_some_and(|library| library.starts_with("inplace")) {
        state.add_all(Use::Write, arguments.after_script("-f"));
        return Ran::writes();
    }
    let script = arguments.operands.first().copied().unwrap_or_default();
    let may_write = arguments.has("-f -i") || script.contains(['>', '|', UNKNOWN]) || script.contains("system");
    state.add_all(Use::Named, arguments.operands);
    if may_write { Ran::writes() } else { Ran::reads() }
}

/// Handles `perl` and `ruby`.
pub fn interpreter(state: &mut State, rest: &[String]) -> Ran {
    let arguments = Arguments::new(rest, "-e -E -M -I -r");
    if arguments.has("-i") {
        state.add_all(Use::Write, arguments.after_script("-e -E"));
        return Ran::writes_named();
    }
    state.add_all(Use::Named, arguments.operands);
    Ran::writes()
}
