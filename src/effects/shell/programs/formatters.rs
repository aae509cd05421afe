//! This module handles formatters, linters that fix, and other programs that are told to rewrite their files.

use super::ran::Ran;
use crate::effects::Use;
use crate::effects::arguments::{Arguments, is_among};
use crate::effects::shell::state::State;

/// Each program rewrites its files if it is given one of the options in its row. If the row has no options, it always
/// does.
const FORMATTERS: [(&str, &str); 7] = [
    ("prettier gofmt gofumpt goimports shfmt", "-w --write"),
    ("eslint stylelint oxlint markdownlint ruff golangci-lint", "--fix"),
    ("biome", "--write --fix --apply"),
    ("clang-format autopep8 yapf autoflake swift-format", "-i --in-place"),
    ("rubocop standardrb", "-a -A --autocorrect --auto-correct --fix"),
    ("ktlint", "-F --format"),
    ("black isort rustfmt stylua swiftformat", ""),
];
/// These rewrite their files if their first word is one of `FORMAT_WORDS`.
const TOOLCHAINS: &str = "ruff cargo go deno dart mix zig terraform tofu dotnet sqlfluff dprint taplo buf";
const FORMAT_WORDS: &str = "fmt format fix";
const ONLY_CHECKS: &str = "-check --check --check-only --diff --dry-run --verify-no-changes";
/// Any program with one of these is taken to rewrite its files.
const REWRITES: &str = "--write --fix --in-place --inplace";
/// The values of these options are only read, never rewritten.
const SETTINGS: &str = "-c --config --config-path --settings-path --rulesdir --plugin --ext --parser --rule --select \
    --edition --stdin-filepath --stdin-filename --cache-location --manifest-path";
const EXCLUSIONS: &str = "--ignore-pattern --ignore-path --exclude --extend-exclude --force-exclude --skip --skip-glob";

/// Returns `None` if the command does not say that it rewrites files.
pub fn format(state: &mut State, name: &str, rest: &[String]) -> Option<Ran> {
    // A package manager may start the formatter, as in `pnpm prettier -w a.ts`.
    if is_among(name, "pnpm yarn bun")
        && let Some((program, rest)) = rest.split_first()
        && options_of(program).is_some()
    {
        return format(state, program, rest);
    }
    // We drop `--` so that we see the option in `npm run lint -- --fix a.ts`.
    let words: Vec<String> = rest.iter().filter(|word| *word != "--").cloned().collect();
    let arguments = Arguments::new(&words, &format!("{SETTINGS} {EXCLUSIONS}"));
    let only_checks = words.iter().any(|word| is_among(word, ONLY_CHECKS));
    let is_formatting = is_formatter(name, &arguments, only_checks);
    if !is_formatting && !arguments.has(REWRITES) {
        return None;
    }

    let has_exclusions = arguments.has(EXCLUSIONS) || arguments.operands.iter().any(|word| word.starts_with('!'));
    // A script of the project may format more than it is given.
    let mut names_its_files = options_of(name).is_some() && arguments.operands.iter().any(|word| word.contains('.'));
    for word in &arguments.operands {
        let is_folder = state.path(word).is_some_and(|path| path.is_dir());
        let has_ending = word.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
        // The excluded files may be exactly the guarded ones.
        let may_be_excluded = has_exclusions && (is_folder || word.contains(['*', '{']));
        let may_be_subcommand = !has_ending && !word.contains('/');
        if may_be_excluded || (may_be_subcommand && is_folder) {
            names_its_files = false;
        }
        let how = if may_be_excluded || may_be_subcommand {
            Use::Named
        } else if is_formatting {
            Use::Format
        } else {
            Use::Rewrite
        };
        state.add(how, word);
    }
    state.add_all(Use::Named, arguments.values(SETTINGS));
    Some(if names_its_files { Ran::writes_named() } else { Ran::writes() })
}

fn options_of(program: &str) -> Option<&'static str> {
    FORMATTERS.iter().find(|(names, _)| is_among(program, names)).map(|(_, options)| *options)
}

fn is_formatter(name: &str, arguments: &Arguments<'_>, only_checks: bool) -> bool {
    let first = arguments.operands.first().copied().unwrap_or_default();
    if is_among(name, TOOLCHAINS) && is_among(first, FORMAT_WORDS) {
        return !only_checks;
    }
    match options_of(name) {
        Some("") => !only_checks && !arguments.has("-c"),
        Some(options) => arguments.has(options),
        None => {
            let is_format_task = |word: &&str| ["format", "fmt", "prettier"].iter().any(|task| word.starts_with(task));
            arguments.has("--fix") || arguments.has("--write") && arguments.operands.iter().take(2).any(is_format_task)
        }
    }
}
