//! A wrapper is a program that only starts another one, such as `sudo`, `env A=1`, `timeout 5`, `npx` or `uv run`.

use super::names::name_and_version;
use super::options;
use crate::effects::arguments::{Arguments, after_options, is_among, is_assignment};

pub const SHELLS: &str = "bash sh zsh dash ksh";
/// We remove at most this many wrappers from one command.
pub const MAX_WRAPPERS: usize = 20;

struct Wrapper {
    programs: &'static str,
    /// If this list is not empty, one of its words must follow the program.
    subcommands: &'static str,
    /// These options take a value, besides those in `options`.
    valued: &'static str,
    /// These options name the folder in which the command starts, besides those in `options`.
    folder: &'static str,
    command: Position,
}

/// This says where the command starts among a wrapper's words.
#[derive(Clone, Copy)]
enum Position {
    AfterOptions,
    AfterOneOperand,
    /// It follows one of these words.
    After(&'static str),
}

const fn wrapper(programs: &'static str, subcommands: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { programs, subcommands, valued, folder: "", command: Position::AfterOptions }
}

/// The first row that fits a command counts.
const WRAPPERS: [Wrapper; 25] = [
    wrapper("sudo doas", "", "-u -g --user --group"),
    Wrapper { folder: "-C --chdir", ..wrapper("env cross-env", "", "-u -C --unset --chdir") },
    wrapper("command builtin exec nohup time busybox caffeinate xvfb-run corepack chronic unbuffer", "", ""),
    wrapper("nice ionice stdbuf", "", "-n -c -i -o -e"),
    Wrapper { command: Position::AfterOneOperand, ..wrapper("timeout gtimeout", "", "-s -k --signal --kill-after") },
    Wrapper { command: Position::AfterOneOperand, ..wrapper("flock", "", "-w -E --timeout") },
    wrapper("rtk", "proxy err test summary", ""),
    wrapper("rtk", "", ""),
    wrapper("npx bunx pnpx uvx", "", "-p --package --from --with --python"),
    wrapper("npm pnpm yarn bun", "exec dlx x", ""),
    wrapper("uv poetry", "run", ""),
    wrapper("pipenv pdm pipx hatch rye", "run", "-p --python --spec --project"),
    wrapper("conda mamba micromamba pixi", "run", "-n -p -e --name --prefix --environment"),
    wrapper("bundle composer asdf pyenv rbenv nodenv", "exec", ""),
    wrapper("fnm volta", "exec run", "--using --node --npm --pnpm --yarn"),
    Wrapper { command: Position::AfterOneOperand, ..wrapper("direnv", "exec", "") },
    Wrapper { command: Position::After("--"), ..wrapper("mise rtx", "exec x", "") },
    wrapper("mise rtx", "exec x", ""),
    Wrapper { command: Position::After("--"), ..wrapper("dotenv", "", "") },
    Wrapper { command: Position::After("--"), ..wrapper("dotenvx doppler infisical op devbox", "run", "") },
    Wrapper { command: Position::After("--"), ..wrapper("aws-vault", "exec", "") },
    Wrapper { command: Position::After("-c --command"), ..wrapper("nix", "develop shell", "") },
    Wrapper { command: Position::After("-m"), ..wrapper("coverage", "run", "") },
    wrapper("python", "-m", "-W -X"),
    Wrapper { command: Position::AfterOneOperand, ..wrapper("rustup", "run", "") },
];

impl Wrapper {
    /// Returns the command that this wrapper starts, given all that follows its own name.
    fn command_in<'a>(&self, name: &str, mut rest: &'a [String]) -> Option<&'a [String]> {
        let valued = format!("{} {}", self.valued, options::valued(name));
        if !self.subcommands.is_empty() {
            rest = after_subcommand(rest, self.subcommands, &valued)?;
        }
        match self.command {
            Position::AfterOptions => Some(after_options(rest, &valued)),
            Position::AfterOneOperand => after_options(rest, &valued).get(1..),
            Position::After(marks) => rest.get(rest.iter().position(|word| is_among(word, marks))? + 1..),
        }
    }
}

/// Returns what follows the subcommand, if that is one of `subcommands`. Options may stand before it.
fn after_subcommand<'a>(mut words: &'a [String], subcommands: &str, valued: &str) -> Option<&'a [String]> {
    loop {
        let (word, rest) = words.split_first()?;
        if is_among(word, subcommands) {
            return Some(rest);
        }
        if !word.starts_with('-') {
            return None;
        }
        words = rest.get(usize::from(is_among(word, valued))..)?;
    }
}

/// This is what remains of a command after one wrapper is removed.
pub struct Wrapped<'a> {
    pub command: &'a [String],
    /// The wrapper starts the command in this folder, if it names one.
    pub folder: Option<&'a str>,
}

/// Returns `None` unless the first of these words is a wrapper, and a command follows.
pub fn take_off(words: &[String]) -> Option<Wrapped<'_>> {
    let (program, rest) = words.split_first()?;
    let (name, _) = name_and_version(program);
    let second = rest.first()?;
    if name == "command" && second.eq_ignore_ascii_case("-v") {
        return None;
    }
    // `bash scripts/test` is `scripts/test`.
    if is_among(name, SHELLS) && !second.starts_with(['-', '+']) && second.contains(['/', '.']) {
        return Some(Wrapped { command: rest, folder: None });
    }
    let mut rows = WRAPPERS.iter().filter(|wrapper| is_among(name, wrapper.programs));
    let (wrapper, command) = rows.find_map(|wrapper| Some((wrapper, wrapper.command_in(name, rest)?)))?;
    if command.is_empty() {
        return None;
    }
    let folder_options = options::of_program(name).map_or(wrapper.folder, |options| options.folder);
    let own_words = &rest[..rest.len() - command.len()];
    Some(Wrapped { command, folder: Arguments::new(own_words, folder_options).value(folder_options) })
}

/// This holds a command with all of its wrappers removed.
pub struct Unwrapped<'a> {
    pub words: &'a [String],
    /// The wrappers enter these folders, outermost first.
    pub folders: Vec<&'a str>,
    /// `env` sets these variables, each written as `NAME=value`.
    pub assignments: Vec<&'a String>,
}

pub fn unwrap(words: &[String]) -> Unwrapped<'_> {
    let mut unwrapped = Unwrapped { words, folders: Vec::new(), assignments: Vec::new() };
    for _ in 0..MAX_WRAPPERS {
        let Some(wrapped) = take_off(unwrapped.words) else { break };
        let own_words = &unwrapped.words[..unwrapped.words.len() - wrapped.command.len()];
        unwrapped.assignments.extend(own_words.iter().filter(|word| is_assignment(word)));
        unwrapped.folders.extend(wrapped.folder);
        unwrapped.words = wrapped.command;
    }
    unwrapped
}
