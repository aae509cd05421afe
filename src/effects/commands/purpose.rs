//! This module guesses what a command is for, from its name and its options.

use super::command::Command;
use super::normal::Program;
use super::options::{self, TAKES_TASKS};
use crate::effects::arguments::{Arguments, is_among};

/// With one of these, any program only describes or lists its work.
const IDLE_OPTIONS: &str = "--help --version --dry-run --list --list-tests --listTests --showConfig --show-config \
    --print-config --collect-only --collectonly --no-run --list-suites --list-groups";
/// Each row has some programs, and more arguments that keep them from doing their work.
const IDLE_ARGUMENTS: [(&str, &str); 9] = [
    ("pytest", "-V --co --fixtures --markers --setup-plan --setup-only"),
    ("make", "-n -q -t -v --just-print --recon --question --touch"),
    ("go", "-n -c -list -run=^$"),
    ("cargo", "-V"),
    ("mvn mvnw", "-DskipTests -DskipTests=true -Dmaven.test.skip -Dmaven.test.skip=true"),
    ("gradle gradlew", "-m"),
    ("vitest", "list"),
    ("tsc", "-v --init --listFilesOnly"),
    ("eslint jest", "-v --init --env-info --clearCache"),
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
        let is_idle = asks_for_help || is_among(name, IDLE_OPTIONS) || is_among(name, own) || is_among(word, own);
        skips_the_task || (is_idle && !expected.contains(word))
    };
    Some(words[(0..words.len()).find(idles)?].clone())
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
