//! This module guesses what a command is for, from its name and its options.

use super::command::Command;
use super::normal::Program;
use super::options::{self, TAKES_TASKS};
use crate::effects::arguments::{Arguments, after_options, is_among};

/// With one of these, any program only describes or lists its work.
const IDLE_OPTIONS: &str = "--help --version --dry-run --list --list-tests --listTests --showConfig --show-config \
    --print-config --collect-only --collectonly --no-run --list-suites --list-groups";
/// Each row has some programs, and more arguments that keep them from doing their work.
const IDLE_ARGUMENTS: [(&str, &str); 11] = [
    ("pytest", "-V --co --fixtures --markers --setup-plan --setup-only"),
    ("make", "-n -q -t -v --just-print --recon --question --touch"),
    ("go", "-n -c -list -run=^$"),
    ("cargo mypy", "-V"),
    ("ruff", "-V --show-files --show-settings"),
    ("rspec", "-v"),
    ("mvn mvnw", "-v -DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true"),
    ("gradle gradlew", "-m -v"),
    ("vitest", "-v list"),
    ("tsc", "-v --init --listFilesOnly"),
    ("eslint jest", "-v --init --env-info --clearCache"),
];
/// Each row has some programs, and the arguments with which they succeed whatever they find.
const FAILURE_HIDING_ARGUMENTS: [(&str, &str); 4] = [
    ("ruff", "-e --exit-zero --fix-only --add-noqa"),
    ("flake8 pylint bandit", "--exit-zero"),
    ("make", "-i --ignore-errors"),
    ("mvn mvnw", "-fn --fail-never -Dmaven.test.failure.ignore -Dmaven.test.failure.ignore=true"),
];

/// A program or a task with one of these words in its name reports on the source and leaves it as it is.
const CHECKING_WORDS: &str = "test tests spec specs e2e check checks lint typecheck types verify validate vet audit \
    build compile clippy nextest pytest unittest tox nox mypy pyright flake8 pylint tsc jest vitest mocha playwright \
    eslint oxlint stylelint shellcheck actionlint rspec rubocop phpunit pest phpstan psalm ctest";
/// One of these words in a name outweighs those above.
const REWRITING_WORDS: &str = "fix fmt format prettier pint black write update gen generate codegen sync snapshot";
const REWRITING_OPTIONS: &str = "--fix --write -u --update --updateSnapshot --snapshot-update --bless --autocorrect";
/// With one of these, a formatter only reports.
const REPORTING_OPTIONS: &str = "--check --diff --test --dry-run --verify-no-changes --list-different";
/// Each row has programs that write no source, and the subcommands that are exceptions.
const HARMLESS_PROGRAMS: [(&str, &str); 3] = [
    ("gh glab", "checkout merge clone download sync"),
    ("inforce", "rule export install uninstall library skills run review"),
    ("curl wget", ""),
];
/// These take a task or a subcommand, which says more than their own name.
const RUNNERS: &str = "npm pnpm yarn bun deno composer cargo go dotnet mix swift just task nx ruff biome";

/// Returns the argument that keeps a program from doing its work, unless it is among the `expected` ones.
pub fn idling_argument(program: &Program, expected: &[String]) -> Option<String> {
    let own = IDLE_ARGUMENTS.iter().find(|(names, _)| is_among(&program.name, names)).map_or("", |(_, own)| own);
    let words = &program.arguments;
    let idles = |at: &usize| {
        let word = &words[*at];
        let name = word.split('=').next().unwrap_or(word);
        // `-h` with a value names a host.
        let asks_for_help = word == "-h" && words.get(at + 1).is_none_or(|next| next.starts_with('-'));
        let skips_the_task = at.checked_sub(1).is_some_and(|before| is_among(&words[before], "-x --exclude-task"))
            && is_among(&program.name, "gradle gradlew")
            && expected.contains(word);
        let selects_no_test = program.name == "go" && word == "^$" && *at > 0 && is_among(&words[at - 1], "-run --run");
        let asks_for_version = word == "-v" && *at < count_managers_words(program);
        let is_listed = is_among(name, IDLE_OPTIONS) || is_among(name, own) || is_one_of(program, word, own);
        let is_idle = asks_for_help || asks_for_version || selects_no_test || is_listed;
        skips_the_task || (is_idle && !expected.contains(word))
    };
    Some(words[(0..words.len()).find(idles)?].clone())
}

/// Returns the argument with which a program succeeds whatever it finds, unless it is among the `expected` ones.
pub fn failure_hiding_argument(program: &Program, expected: &[String]) -> Option<String> {
    let (_, hiding) = FAILURE_HIDING_ARGUMENTS.iter().find(|(names, _)| is_among(&program.name, names))?;
    program.arguments.iter().find(|word| is_one_of(program, word, hiding) && !expected.contains(word)).cloned()
}

/// Checks whether a word is one of `names`. For make, it may also be a cluster that holds one, such as `-ik`.
fn is_one_of(program: &Program, word: &str, names: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|_| program.name == "make").unwrap_or_default();
    let mut flags = letters.chars().take_while(|letter| "BdeikLnpqrRsStvw".contains(*letter));
    is_among(word, names) || flags.any(|flag| is_among(&format!("-{flag}"), names))
}

/// Returns how many of the first arguments a package manager reads itself. It passes the others on to a script.
fn count_managers_words(program: &Program) -> usize {
    let words = &program.arguments;
    match program.name.as_str() {
        "npm" => words.iter().take_while(|word| *word != "--").count(),
        "pnpm" | "yarn" | "bun" => words.len() - after_options(words, options::valued(&program.name)).len(),
        _ => 0,
    }
}

/// Returns whether a command certainly does no more than print its help. `expected` are the pattern's arguments.
///
/// A project's script may ignore `--help`, and BSD's `rm` takes it for a file.
pub fn only_asks_for_help(program: &Program, expected: &[String]) -> bool {
    let Some((last, before)) = program.arguments.split_last() else { return false };
    if expected.contains(last) {
        return false;
    }
    if let Some((_, words)) = program.git() {
        return words.first().is_some_and(|word| is_among(word, "--help -h"));
    }
    let runs_a_script =
        program.path.is_some() || is_among(&program.name, RUNNERS) && before.iter().any(|word| word == "run");
    let takes_files = is_among(&program.name, "rm cp mv") && !before.is_empty();
    last == "--help" && expected.starts_with(before) && !runs_a_script && !takes_files
}

impl Command {
    /// Returns whether it looks like a formatter, a generator or a linter that fixes what it finds.
    pub fn rewrites_source(&self) -> bool {
        let has_option = |names: &str| self.words.iter().any(|word| is_among(word, names));
        // A script such as `format:check` only reports.
        let only_reports = has_option(REPORTING_OPTIONS) || self.is_named_with("check");
        has_option(REWRITING_OPTIONS) || (self.is_named_with(REWRITING_WORDS) && !only_reports)
    }

    /// Returns whether it looks like a test, a linter, a build or another program that changes no source.
    pub fn leaves_source_alone(&self) -> bool {
        let Some(program) = self.programs().last() else { return false };
        if let Some((_, writing)) = HARMLESS_PROGRAMS.iter().find(|(names, _)| is_among(&program.name, names)) {
            return !program.arguments.iter().take(2).any(|word| is_among(word, writing));
        }
        let only_describes = program.arguments.iter().any(|word| is_among(word, "--help --version"));
        // A formatter that rewrites nothing is a checker too.
        let is_checker = self.is_named_with(CHECKING_WORDS) || self.is_named_with(REWRITING_WORDS);
        only_describes || (is_checker && !self.rewrites_source())
    }

    /// Returns whether the program's name, or its task's, holds one of these words.
    fn is_named_with(&self, words: &str) -> bool {
        let Some(program) = self.programs().last() else { return false };
        let operands = Arguments::new(&program.arguments, options::valued(&program.name)).operands;
        let tasks = operands.into_iter().filter(|word| *word != "run");
        let count = match program.name.as_str() {
            name if is_among(name, TAKES_TASKS) => usize::MAX,
            name if is_among(name, RUNNERS) => 1,
            _ => 0,
        };
        let names = std::iter::once(program.name.as_str()).chain(tasks.take(count));
        names.flat_map(|name| name.split([':', '-', '_', '.'])).any(|word| is_among(word, words))
    }
}
