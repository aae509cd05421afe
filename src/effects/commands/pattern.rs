//! A pattern is the text with which a rule names a command, such as `git push --force`.
//!
//! The program must be the same. The pattern's other plain words must be the command's first ones, and its options may
//! appear anywhere. A wrapper or a variable in the pattern must be in the command too.

use std::cell::OnceCell;
use std::path::{Component, Path};

use super::command::{Command, UNKNOWN};
use super::normal::{self, Program};
use super::options::{self, TAKES_TASKS};
use super::push::Push;
use super::{package_managers, purpose, unknown_wrappers};
use crate::base::{files, paths};
use crate::effects::arguments::{Arguments, is_among, is_assignment};

/// This chooses which programs we treat as wrappers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrappers {
    /// Only the wrappers in our table count. Use this where a match would allow something.
    Known,
    /// An unknown program counts too, if the pattern follows it. Use this where a match would stop something.
    Guessed,
}

/// This holds a list of patterns. One that starts with `!` is an exception to the others.
#[derive(Debug, Clone, Default)]
pub struct Patterns {
    wanted: Vec<Pattern>,
    exceptions: Vec<Pattern>,
}

/// A match describes a command that a pattern names.
#[derive(Debug, Clone)]
pub struct Match<'p> {
    /// The rule spells the pattern this way.
    pub written: &'p str,
    /// The pattern matched this program in the command.
    pub program: Program,
    /// The command has no argument beyond the pattern's.
    pub is_plain: bool,
    /// This argument keeps the command from doing its work, as `--help` does, or from reporting a failure, as
    /// `--exit-zero` does. The pattern's own arguments do not count.
    pub idled_by: Option<String>,
    /// The command does its work, though it may hide a failure.
    pub does_its_work: bool,
    only_asks_for_help: bool,
}

impl Patterns {
    pub fn new(written: &[String]) -> Self {
        let mut patterns = Self::default();
        for item in written {
            let is_exception = item.starts_with('!');
            let text = item.strip_prefix('!').unwrap_or(item);
            let list = if is_exception { &mut patterns.exceptions } else { &mut patterns.wanted };
            list.extend(readings(text).filter_map(|reading| Pattern::new(text, reading, is_exception)));
        }
        patterns
    }

    /// Returns the match of the first pattern that names the command.
    pub fn find(&self, command: &Command, wrappers: Wrappers) -> Option<Match<'_>> {
        let match_in = |chain: &[Program], pattern| {
            let is_excepted = || self.exceptions.iter().any(|exception| exception.find(command, chain).is_some());
            let found = Pattern::find(pattern, command, chain)?;
            let is_harmless = wrappers == Wrappers::Guessed && found.only_asks_for_help;
            if is_harmless || is_excepted() { None } else { Some(found) }
        };
        // The guesses depend only on whether a pattern has several words, so there are two sets of them at most.
        let guesses: [OnceCell<Vec<Vec<Program>>>; 2] = Default::default();
        for pattern in &self.wanted {
            if let Some(found) = match_in(command.programs(), pattern) {
                return Some(found);
            }
            if wrappers == Wrappers::Guessed
                && let Some(innermost) = command.programs().last()
            {
                let chains = guesses[usize::from(pattern.has_several_words)].get_or_init(|| {
                    let started = unknown_wrappers::started_by(innermost, pattern.has_several_words);
                    started.iter().map(|words| normal::programs(words)).collect()
                });
                if let Some(found) = chains.iter().find_map(|chain| match_in(chain, pattern)) {
                    return Some(found);
                }
            }
        }
        None
    }

    /// Returns whether a pattern itself says in which package or folder its command runs.
    pub fn names_a_place(&self) -> bool {
        let mut programs = self.wanted.iter().flat_map(|pattern| &pattern.chain);
        programs.any(|program| program.folder_option().is_some() || !program.package_filters().is_empty())
    }
}

/// Returns the ways to read a pattern. `npm run test:*` names `npm run test`, as in a host's list of permissions, and
/// also the scripts whose names start with `test:`.
fn readings(text: &str) -> impl Iterator<Item = &str> {
    let stems = [":*", ".*", "*"].into_iter().filter_map(|ending| text.strip_suffix(ending));
    let stem = stems.into_iter().find(|stem| stem.ends_with(char::is_alphanumeric));
    // To `git push`, `main:*` would name every branch.
    let is_refspec = stem.is_some() && text.ends_with(":*") && text.contains("git push");
    stem.into_iter().chain((!is_refspec).then_some(text))
}

#[derive(Debug, Clone)]
struct Pattern {
    written: String,
    variables: Vec<(String, String)>,
    /// Interpreters are left out, since `sh test.sh` is `./test.sh`.
    chain: Vec<Program>,
    has_several_words: bool,
    /// An exception needs the exact version, since `!python3` must not exclude `python`.
    needs_exact_version: bool,
}

impl Pattern {
    /// Returns `None` if the text names no program.
    fn new(written: &str, reading: &str, is_exception: bool) -> Option<Self> {
        let words = shlex::split(reading)?;
        let (assignments, words) = words.split_at(words.iter().take_while(|word| is_assignment(word)).count());
        let variables = assignments.iter().filter_map(|word| word.split_once('='));
        let mut chain = normal::programs(words);
        chain.retain(|program| !program.is_interpreter);
        let has_several_words = !chain.first()?.arguments.is_empty();
        Some(Self {
            written: written.to_owned(),
            variables: variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            chain,
            has_several_words,
            needs_exact_version: is_exception,
        })
    }

    /// `given` is the command's own chain, or that of a command which it may start.
    fn find(&self, command: &Command, given: &[Program]) -> Option<Match<'_>> {
        if !self.variables.iter().all(|(name, value)| is_set(command, name, value)) {
            return None;
        }
        // `pnpm eslint` names the script of that name, and also the program.
        let certain = self.chain.iter().take_while(|program| !program.is_guessed).count();
        let as_script = self.find_chain(&self.chain[..certain], command, given);
        if as_script.is_some() || certain == self.chain.len() {
            return as_script;
        }
        self.find_chain(&self.chain, command, given)
    }

    fn find_chain(&self, chain: &[Program], command: &Command, given: &[Program]) -> Option<Match<'_>> {
        let (wanted, wanted_wrappers) = chain.split_last()?;
        let innermost = given.last()?;
        let mut given = given.iter();
        for wrapper in wanted_wrappers {
            given.find(|program| {
                self.is_same_program(wrapper, program, command)
                    && has_arguments(&program.name, &wrapper.wrapper_arguments, &program.wrapper_arguments)
            })?;
        }
        let program = given
            .find(|program| self.is_same_program(wanted, program, command) && does_it(wanted, program, command))?;
        let count = |program: &Program| program.arguments.iter().filter(|word| *word != "--").count();
        let idling = purpose::idling_argument(program, &wanted.arguments);
        Some(Match {
            written: &self.written,
            is_plain: count(program) == count(wanted),
            does_its_work: idling.is_none(),
            idled_by: idling.or_else(|| purpose::failure_hiding_argument(program, &wanted.arguments)),
            only_asks_for_help: program == innermost && purpose::only_asks_for_help(program, &wanted.arguments),
            program: program.clone(),
        })
    }

    fn is_same_program(&self, wanted: &Program, given: &Program, command: &Command) -> bool {
        wanted.name == given.name && self.is_same_version(wanted, given) && is_same_file(wanted, given, command)
    }

    fn is_same_version(&self, wanted: &Program, given: &Program) -> bool {
        let is_within =
            given.version.strip_prefix(&wanted.version).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        // A plain `python` or `pip` is version 3.
        let is_implied = wanted.version == "3" && given.version.is_empty() && is_among(&wanted.name, "python pip");
        wanted.version.is_empty() || is_within || (is_implied && !self.needs_exact_version)
    }
}

/// A pattern's `*` stands for any value.
fn is_set(command: &Command, name: &str, wanted: &str) -> bool {
    let Some((_, value)) = command.variables.iter().rfind(|(set, _)| set == name) else { return false };
    wanted == "*" || value == wanted || value.contains(UNKNOWN)
}

/// A pattern that is a path names that file: `./test` is not the shell's `test`, and `a/test` is not `b/test`.
fn is_same_file(wanted: &Program, given: &Program, command: &Command) -> bool {
    let Some(wanted) = wanted.path.as_deref().filter(|path| !Path::new(path).has_root()) else { return true };
    // A launcher such as `uv run` takes a script by its bare name.
    let has_an_ending = given.name.contains('.');
    let Some(given) = given.path.as_ref().or(has_an_ending.then_some(&given.name)) else { return false };
    let wanted = paths::shown(&files::tidy(Path::new(wanted)));
    let folder = command.folder.as_deref().unwrap_or(Path::new(""));
    files::tidy(&folder.join(given)).ends_with(wanted)
}

fn does_it(wanted: &Program, given: &Program, command: &Command) -> bool {
    if let (Some(("push", wanted_words)), Some(("push", given_words))) = (wanted.git(), given.git()) {
        // The checkout's settings are read only if the pattern asks about the push.
        return wanted_words.is_empty() || Push::of(command, given_words).is_named_by(&Push::parse(wanted_words));
    }
    if package_managers::installs_by_default(&given.name, &given.arguments) {
        let spelled_out = [&["install".to_owned()], &given.arguments[..]].concat();
        return has_arguments(&wanted.name, &wanted.arguments, &spelled_out);
    }
    has_arguments(&wanted.name, &wanted.arguments, &given.arguments)
}

fn has_arguments(program: &str, wanted_words: &[String], given_words: &[String]) -> bool {
    // To git, `--` starts the paths. Most other programs pass what follows on to a script.
    let comparable = |words: &[String]| -> Vec<String> {
        words.iter().filter(|word| program == "git" || *word != "--").cloned().collect()
    };
    let wanted_words = comparable(wanted_words);
    let given_words = comparable(given_words);
    // A pattern that ends with `--` asks for paths. Git cannot take `.` for anything else.
    let asks_for_paths = wanted_words.last().is_some_and(|word| word == "--");
    if asks_for_paths && !given_words.iter().any(|word| word == "--" || is_same_path(".", word)) {
        return false;
    }
    let wanted = Arguments::new(&wanted_words, options::valued(program));
    let given = Arguments::new(&given_words, options::valued(program));

    let has_operands = if is_among(program, TAKES_TASKS) {
        wanted.operands.iter().all(|task| given.operands.iter().any(|word| is_word(task, word)))
    } else if options::of_program(program).is_some() {
        let mut pairs = wanted.operands.iter().zip(&given.operands);
        wanted.operands.len() <= given.operands.len() && pairs.all(|(wanted, word)| is_word(wanted, word))
    } else {
        starts_with_past_values(&given_words, &wanted.operands)
    };
    let subcommand = given.operands.first().copied().unwrap_or_default();
    let has_it =
        |(option, value): &(String, &str)| has_option(&given, options::spellings(program, subcommand, option), value);
    has_operands && wanted.options.iter().all(has_it)
}

/// A `*` at the end of a name stands for any ending. In `*`, `.*` and `/*` it is the shell's, and is compared as text.
fn is_word(wanted: &str, word: &str) -> bool {
    let start = wanted.strip_suffix('*').filter(|start| start.contains(char::is_alphanumeric));
    wanted == word || is_same_path(wanted, word) || start.is_some_and(|start| word.starts_with(start))
}

/// `./` is `.`, and `./build/` is `build`.
fn is_same_path(wanted: &str, word: &str) -> bool {
    fn names(path: &str) -> impl Iterator<Item = Component<'_>> {
        Path::new(path).components().filter(|name| *name != Component::CurDir)
    }
    !wanted.is_empty() && !word.is_empty() && names(wanted).eq(names(word))
}

fn has_option(given: &Arguments<'_>, spellings: &str, value: &str) -> bool {
    if value.is_empty() {
        return given.has(spellings);
    }
    // `--env=prod` is also `--env prod`.
    given.values(spellings).any(|found| found == value || found.is_empty() && given.operands.contains(&value))
}

/// Checks whether the plain words start with `wanted`. We do not know this program's options, so any word after an
/// option may be its value.
fn starts_with_past_values(words: &[String], mut wanted: &[&str]) -> bool {
    let mut may_be_value = false;
    for word in words {
        let Some((next, later)) = wanted.split_first() else { break };
        let is_option = word.starts_with('-');
        if is_word(next, word) {
            wanted = later;
        } else if !is_option && !may_be_value {
            return false;
        }
        may_be_value = is_option && !word.contains('=');
    }
    wanted.is_empty()
}
