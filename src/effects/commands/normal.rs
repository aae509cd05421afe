//! The normal form of a command is the chain of programs in it, each under its usual name.
//!
//! `timeout 60 pnpm --filter web exec eslint@9 .` is a chain of three: `timeout`, `pnpm` and `eslint`.

use super::names::name_and_version;
use super::wrappers::{self, MAX_WRAPPERS, SHELLS};
use super::{options, package_managers};
use crate::effects::arguments::{Arguments, after_options, is_among};

/// Package managers put the programs of packages here, and find them by name.
const PROGRAM_FOLDERS: [&str; 2] = ["node_modules/.bin/", "vendor/bin/"];
/// Each row has some interpreters, their options that take a value, and those that give code in place of a script.
const INTERPRETERS: [(&str, &str, &str); 4] = [
    (SHELLS, "-o", "-c -s -n"),
    ("python pypy", "-W -X", "-c -m"),
    ("node tsx ts-node", "-r --require --import --loader", "-e -p -c --eval --print --check --test"),
    ("php ruby", "-d -I", "-r -e -l -c -S"),
];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Program {
    /// The name has no folder and no version.
    pub name: String,
    pub version: String,
    /// This is the path as it was written, if the program is a file and not a name to look up.
    pub path: Option<String>,
    /// The arguments are all the words after the program, including those of any command that it starts.
    pub arguments: Vec<String>,
    /// If the program starts the next one in the chain, these arguments are its own.
    pub wrapper_arguments: Vec<String>,
    /// The program only runs the script that is next in the chain.
    pub is_interpreter: bool,
    /// The name may refer to a package's script instead of a program, like the `lint` in `pnpm lint`.
    pub is_guessed: bool,
}

impl Program {
    /// Returns the subcommand and its arguments, if this is git.
    pub fn git(&self) -> Option<(&str, &[String])> {
        if self.name != "git" {
            return None;
        }
        let (subcommand, rest) = after_options(&self.arguments, options::valued("git")).split_first()?;
        Some((subcommand, rest))
    }

    /// Returns the folder that an option such as `--prefix` names.
    pub fn folder_option(&self) -> Option<&str> {
        let options = options::of_program(&self.name)?;
        let named = self.own_arguments().value(options.folder)?;
        Some(named.strip_suffix("Cargo.toml").unwrap_or(named))
    }

    /// Returns the packages that options such as `--filter` choose.
    pub fn package_filters(&self) -> Vec<&str> {
        let Some(options) = options::of_program(&self.name) else { return Vec::new() };
        self.own_arguments().values(options.filter).collect()
    }

    /// Returns whether an option such as `--workspace` chooses all packages.
    pub fn is_for_all_packages(&self) -> bool {
        options::of_program(&self.name).is_some_and(|options| self.own_arguments().has(options.everywhere))
    }

    /// The words of a script or a wrapped command are left out, since `-w` means something else there.
    fn own_arguments(&self) -> Arguments<'_> {
        let valued = options::valued(&self.name);
        let mut words = &self.arguments[..];
        if !self.wrapper_arguments.is_empty() {
            words = &self.wrapper_arguments;
        } else if is_among(&self.name, "pnpm yarn bun") {
            let script = after_options(after_options(words, valued).get(1..).unwrap_or_default(), valued);
            words = &words[..words.len() - script.len()];
        }
        let before_dashes = words.iter().take_while(|word| *word != "--").count();
        Arguments::new(&words[..before_dashes], valued)
    }
}

/// Returns the chain, outermost first. It is empty if there are no words.
pub fn programs(words: &[String]) -> Vec<Program> {
    let mut chain: Vec<Program> = Vec::new();
    let mut next = Some(Next { words: words.to_vec(), is_script: false, is_guessed: false });
    while let Some(current) = next.take()
        && !current.words.is_empty()
        && chain.len() <= MAX_WRAPPERS
    {
        let (program, started) = first_program(current);
        chain.push(program);
        next = started;
    }
    chain
}

/// This holds the command that a program starts.
struct Next {
    words: Vec<String>,
    is_script: bool,
    is_guessed: bool,
}

fn first_program(Next { mut words, is_script, is_guessed }: Next) -> (Program, Option<Next>) {
    let written = words[0].clone();
    // `composer.phar` is `composer`.
    let unpacked = written.strip_suffix(".phar").unwrap_or(&written);
    unpacked.clone_into(&mut words[0]);
    let (name, version) = name_and_version(unpacked);
    if is_among(name, "python pypy") {
        separate_module_option(&mut words);
    }
    words.splice(1.., package_managers::with_filters_as_options(name, &words[1..]));
    let spelled = package_managers::spell_out(name, with_usual_subcommand(name, &words[1..]));
    let mut program = Program {
        name: name.to_owned(),
        version: version.to_owned(),
        path: path_of(&written, is_script),
        arguments: spelled.arguments,
        is_guessed,
        ..Program::default()
    };

    let rest = &words[1..];
    let script = script_in(name, rest);
    program.is_interpreter = script.is_some();
    if let Some(command) = script.or_else(|| Some(wrappers::take_off(&words)?.command)) {
        program.wrapper_arguments = with_usual_subcommand(name, &rest[..rest.len() - command.len()]);
        let next = Next { words: command.to_vec(), is_script: program.is_interpreter, is_guessed };
        return (program, Some(next));
    }
    let Some(at) = spelled.program_at else { return (program, None) };
    // As a wrapper, `pnpm eslint` is `pnpm exec eslint`.
    program.wrapper_arguments = [&program.arguments[..at - 1], &["exec".to_owned()]].concat();
    let next = Next { words: program.arguments[at..].to_vec(), is_script: false, is_guessed: true };
    (program, Some(next))
}

/// Gives Python's `-m` a word of its own, so that `-Impytest` is `-I -m pytest`.
fn separate_module_option(words: &mut Vec<String>) {
    let options = words.len() - after_options(&words[1..], "-W -X").len();
    for at in 1..options {
        let Some((flags, module)) = words[at].split_once('m') else { continue };
        if flags.strip_prefix('-').is_some_and(|flags| flags.chars().all(|flag| "bBdEiIOPqRsSuvx".contains(flag))) {
            let parts = [flags, "-m", module].into_iter().filter(|part| !matches!(*part, "" | "-"));
            let parts: Vec<String> = parts.map(str::to_owned).collect();
            words.splice(at..=at, parts);
            return;
        }
    }
}

fn path_of(written: &str, is_script: bool) -> Option<String> {
    let path = written.replace('\\', "/");
    let is_a_packages = path.starts_with('@') || PROGRAM_FOLDERS.iter().any(|folder| path.contains(folder));
    let is_a_file = is_script || path.contains('/');
    if is_a_file && !is_a_packages { Some(path) } else { None }
}

/// Returns the script and its arguments, if the program is an interpreter that runs one.
fn script_in<'a>(name: &str, rest: &'a [String]) -> Option<&'a [String]> {
    let (_, valued, gives_code) = INTERPRETERS.iter().find(|(names, ..)| is_among(name, names))?;
    let script = after_options(rest, valued);
    let options = Arguments::new(&rest[..rest.len() - script.len()], valued);
    if script.is_empty() || options.has(gives_code) { None } else { Some(script) }
}

/// Replaces an alias of a subcommand with its usual name. It also drops a toolchain such as cargo's `+nightly`, which
/// does not identify the command.
fn with_usual_subcommand(name: &str, arguments: &[String]) -> Vec<String> {
    let toolchains =
        if name == "cargo" { arguments.iter().take_while(|word| word.starts_with('+')).count() } else { 0 };
    let mut arguments = arguments[toolchains..].to_vec();
    let at = arguments.len() - after_options(&arguments, options::valued(name)).len();
    if let Some(subcommand) = arguments.get_mut(at) {
        *subcommand = options::usual_subcommand(name, subcommand).to_owned();
    }
    arguments
}
