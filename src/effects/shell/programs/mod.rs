//! This module knows what the usual programs do with their arguments.
//!
//! The list is closed. What any other program changes is seen after the call, by `snapshot`.

mod branches;
mod copy;
mod filters;
mod find;
mod formatters;
mod git;
mod patches;
mod print;
mod ran;
mod shows;

pub use ran::Inner;
pub use shows::{hides_its_input, repeats_its_words};

use super::parse::MAX_WORDS;
use super::state::State;
use super::status::Options;
use super::stream::{Stream, UNKNOWN};
use crate::effects::arguments::{Arguments, is_among, program_name};
use crate::effects::commands::wrappers::SHELLS;
use crate::effects::{Reach, Use};
use ran::Ran;

/// These programs change no file, and their arguments are not paths.
const BUILTINS: &str = "true false : local declare readonly exit return which type command sleep date \
    read shift wait whoami uname hostname id printenv env seq tr";
/// These change no file, whatever their arguments.
const READERS: &str = "ls wc cut stat file du df diff cmp comm jq basename dirname realpath readlink test [ od hexdump \
    strings column paste fold rev md5sum sha1sum sha256sum shasum cksum ps";
/// To these programs a bare word is a task or a package, even if a folder has the same name.
const RUNNERS: &str = "npm pnpm yarn bun cargo go make just mvn gradle gradlew dotnet docker gh pip uv rake";
const SYSTEM_FOLDERS: [&str; 4] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// Adds the paths that a command uses to `state`. `input` is what the command reads.
pub fn run(state: &mut State, words: &[String], input: &Stream) -> Ran {
    let Some((program, rest)) = words.split_first() else { return Ran::reads() };
    if !program.contains('/') || SYSTEM_FOLDERS.iter().any(|folder| program.starts_with(folder)) {
        let mut ran = by_name(state, program_name(program), rest, input);
        // `sed -i s/a/b/ $(git ls-files)` names files that we cannot list.
        if ran.reach == Reach::WritesNamed && rest.iter().any(|word| word.starts_with(UNKNOWN)) {
            ran.reach = Reach::Writes;
        }
        return ran;
    }
    // A script of the project may have the name of a harmless program.
    state.add(Use::Named, program);
    Ran { reach: Reach::Writes, ..by_name(state, program_name(program), rest, input) }
}

fn by_name(state: &mut State, name: &str, rest: &[String], input: &Stream) -> Ran {
    shows::note(state, name, rest);
    match name {
        "cd" | "pushd" | "popd" => change_folder(state, name, rest),
        "set" => Ran::starts(Inner::Set(rest.to_vec())),
        "eval" => Ran::starts(Inner::Eval(rest.join(" ").into())),
        _ if is_among(name, SHELLS) => shell(state, rest, input),
        "export" => {
            rest.iter().for_each(|assignment| state.export(assignment));
            Ran::reads()
        }
        "unset" => {
            state.exported.retain(|(name, _)| !rest.contains(name));
            Ran::reads()
        }
        _ if is_among(name, BUILTINS) => Ran::reads(),
        "pwd" => Ran::prints(state.variable("PWD").map_or(Stream::Unknown, |folder| Stream::text(&folder))),
        "echo" => print::echo(rest),
        "printf" => print::printf(rest),
        "mktemp" => make_temporary(rest),
        "mkdir" | "rmdir" | "chmod" | "chown" => Ran { reach: Reach::WritesNamed, ..other(state, name, rest) },
        "cat" => print::cat(state, rest, input),
        "tee" => print::tee(state, rest, input),
        "less" | "more" | "bat" | "nl" | "tac" => read(state, rest, ""),
        "head" | "tail" => read(state, rest, "-n -c --lines --bytes"),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => filters::search(state, rest),
        "sed" | "gsed" => filters::sed(state, rest),
        "awk" | "gawk" => filters::awk(state, rest),
        "perl" | "ruby" => filters::interpreter(state, rest),
        "touch" | "sponge" | "ed" | "dos2unix" => write(state, Arguments::new(rest, "-d -r -t").operands),
        "truncate" => write(state, Arguments::new(rest, "-s -r --size").operands),
        "dd" => write(state, rest.iter().filter_map(|word| word.strip_prefix("of=")).collect()),
        "rm" | "unlink" | "shred" | "trash" => copy::remove(state, name, rest),
        "cp" | "mv" | "ln" | "install" => copy::copy(state, name, rest),
        "rsync" => copy::rsync(state, rest),
        "apply_patch" | "applypatch" => patches::apply_patch(state, rest, input),
        "patch" => patches::patch(state, rest, input),
        "git" => git::git(state, rest, input),
        "gh" | "glab" => {
            branches::note_pull_request(state, rest);
            other(state, name, rest)
        }
        "find" => find::find(state, rest),
        "xargs" => find::xargs(state, rest, input),
        "inforce" => {
            if state.found.own_commands.len() < MAX_WORDS {
                state.found.own_commands.push(rest.to_vec());
            }
            Ran::writes()
        }
        _ => formatters::format(state, name, rest).unwrap_or_else(|| other(state, name, rest)),
    }
}

fn change_folder(state: &mut State, name: &str, rest: &[String]) -> Ran {
    match Arguments::new(rest, "").operands.first() {
        _ if name == "popd" => state.go_back(),
        Some(&"-") => state.go_back(),
        Some(folder) => state.enter(folder),
        None => state.enter(&state.variable("HOME").unwrap_or_default()),
    }
    Ran::reads()
}

fn shell(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let arguments = Arguments::new(rest, "-o -O");
    let script = arguments.operands.first().copied();
    let mut options = Options::default();
    options.set(&rest[..rest.iter().take_while(|word| Some(word.as_str()) != script).count()]);
    match (script, input) {
        (Some(line), _) if arguments.has("-c") => {
            Ran::starts(Inner::Script { line: line.into(), options, reads_input: true })
        }
        (Some(_), _) if !arguments.has("-s") => {
            state.add_all(Use::Named, arguments.operands);
            Ran::writes()
        }
        (_, Stream::Text(line)) => Ran::starts(Inner::Script { line: line.clone(), options, reads_input: false }),
        _ => Ran::writes(),
    }
}

fn read(state: &mut State, rest: &[String], valued: &str) -> Ran {
    state.add_all(Use::Read, Arguments::new(rest, valued).operands);
    Ran::reads()
}

fn write(state: &mut State, files: Vec<&str>) -> Ran {
    state.add_all(Use::Write, files);
    Ran::writes_named()
}

/// Handles `mktemp`. It prints a path in the folder that the new file will be in, so that a scratch repository is not
/// mistaken for the project.
fn make_temporary(rest: &[String]) -> Ran {
    let arguments = Arguments::new(rest, "-p");
    let template = arguments.operands.first().copied();
    let system_folder = std::env::temp_dir();
    let start = match (arguments.value("-p --tmpdir"), template) {
        (Some(folder), _) if !folder.is_empty() => format!("{folder}/"),
        (None, Some(template)) if !arguments.has("-t") => template.trim_end_matches('X').to_owned(),
        _ => format!("{}/", system_folder.display()),
    };
    Ran { printed: Stream::text(&format!("{start}{UNKNOWN}")), ..Ran::writes_named() }
}

/// Any word of another program may name a file that it reads.
fn other(state: &mut State, name: &str, rest: &[String]) -> Ran {
    let output_options = match name {
        "sort" | "curl" | "tree" => "-o --output",
        "wget" => "-O --output-document",
        _ => "",
    };
    let arguments = Arguments::new(rest, output_options);
    state.add_all(Use::Write, arguments.value(output_options));

    let is_runner = is_among(name, RUNNERS);
    let operands = arguments.operands.iter().copied().filter(|word| !is_runner || word.contains(['/', '.']));
    let values = arguments.options.iter().map(|(_, value)| *value);
    state.add_all(Use::Named, operands.chain(values).map(without_place));

    let only_reads = match name {
        "sort" | "tree" => !arguments.has(output_options),
        // `uniq` writes to its second operand.
        "uniq" => arguments.operands.len() < 2,
        _ => is_among(name, READERS),
    };
    if only_reads { Ran::reads() } else { Ran::writes() }
}

/// Removes the position from a word such as `tests/a.py::case` or `src/a.rs:12`, leaving the file.
fn without_place(word: &str) -> &str {
    match word.split_once(':') {
        Some((file, _)) if file.contains('.') => file,
        _ => word,
    }
}
