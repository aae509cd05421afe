//! Finds package scripts, make targets and just recipes that a rule tells the model to run, but that are not defined.

use std::collections::HashMap;

use memchr::memmem::Finder;

use super::citations::{CitationKind, Cited};
use super::tasks::{Runner, Tasks};
use crate::base::text;
use crate::lint::subject::Subject;
use crate::rules::{Code, Fault};

const PROGRAMS: [&str; 5] = ["npm ", "yarn ", "bun ", "make ", "just "];
/// Without `run`, we take these words after `pnpm` or `yarn` for scripts. Another word may be a built-in command or a
/// dependency's program.
const USUAL_SCRIPTS: [&str; 12] = [
    "build",
    "test",
    "lint",
    "dev",
    "format",
    "fmt",
    "typecheck",
    "type-check",
    "e2e",
    "codegen",
    "coverage",
    "preview",
];
const PLACEHOLDERS: [&str; 9] = ["script", "script-name", "command", "target", "recipe", "task", "name", "foo", "x"];
/// These options can come before a task, and take a value.
const VALUED: [&str; 9] = ["-C", "-F", "-f", "-j", "--filter", "--dir", "--cwd", "--prefix", "--workspace"];
/// With more tasks than this, we do not suggest a correction for a misspelt name.
const MAX_COMPARED: usize = 500;

pub fn find(subject: &Subject<'_>, rules: &[Cited<'_>]) -> Vec<Fault> {
    let mut defined: HashMap<Runner, Tasks> = HashMap::new();
    let mut faults = Vec::new();
    let programs = PROGRAMS.map(Finder::new);
    let may_name_a_task =
        |cited: &&Cited<'_>| programs.iter().any(|name| name.find(cited.rule.text.as_bytes()).is_some());
    for cited in rules.iter().filter(may_name_a_task) {
        for citation in cited.citations() {
            for (runner, name) in tasks_in(citation.text, citation.kind) {
                let tasks = defined.entry(runner).or_insert_with(|| Tasks::read(subject, runner));
                if !tasks.lacks(name) {
                    continue;
                }
                let sentence = cited.sentence(citation, name);
                if !(sentence.is_example() || sentence.knows_it_is_absent() || sentence.is_refused()) {
                    faults.push(cited.at(name, undefined(runner, name, tasks)));
                }
            }
        }
    }
    faults
}

fn undefined(runner: Runner, name: &str, tasks: &Tasks) -> Fault {
    let message = match runner {
        Runner::Package => format!("no package.json defines the script `{name}`"),
        Runner::Make => format!("no Makefile defines the target `{name}`"),
        Runner::Just => format!("no justfile defines the recipe `{name}`"),
    };
    let mut known: Vec<&str> = Vec::new();
    if tasks.names.len() <= MAX_COMPARED {
        known.extend(tasks.names.iter().map(String::as_str));
        known.sort_unstable();
    }
    let help = match text::nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "name the command that took its place, or define it".to_owned(),
    };
    Fault::warning(Code::ScriptStale, message, help)
}

fn tasks_in(text: &str, kind: CitationKind) -> Vec<(Runner, &str)> {
    match kind {
        CitationKind::Link => Vec::new(),
        // "make sure" and "just run" are English, but "npm run" is not.
        CitationKind::Prose => {
            let words: Vec<&str> = text.split_whitespace().collect();
            let runs = words.windows(3).filter(|words| matches!(words[..2], ["npm" | "pnpm" | "yarn", "run"]));
            let names = runs.map(|words| words[2].trim_end_matches(['.', ',', ';', ':', ')']));
            let is_plainly_a_script = |name: &&str| name.contains([':', '-']) || USUAL_SCRIPTS.contains(name);
            names.filter(is_plainly_a_script).filter(|name| is_name(name)).map(|name| (Runner::Package, name)).collect()
        }
        CitationKind::Code | CitationKind::Fenced => {
            let line = text.split('#').next().unwrap_or_default();
            // Such a command is meant for another checkout.
            if line.contains("../") || line.contains("~/") {
                return Vec::new();
            }
            line.split(['&', '|', ';']).flat_map(tasks_of_command).collect()
        }
    }
}

fn tasks_of_command(command: &str) -> Vec<(Runner, &str)> {
    let mut words = command.split_whitespace().skip_while(|word| *word == "$" || word.contains('='));
    let Some(program) = words.next() else { return Vec::new() };
    let mut operands = Vec::new();
    while let Some(word) = words.next() {
        if word == "--if-present" {
            return Vec::new();
        } else if word == "--" || word.contains(['<', '>']) && !operands.is_empty() {
            break;
        } else if VALUED.contains(&word) || word == "-w" && program == "npm" {
            words.next();
        } else if !word.starts_with('-') && !word.contains('=') {
            operands.push(word);
        }
    }
    let is_script = |name: &str| name.contains(':') || USUAL_SCRIPTS.contains(&name);
    let (runner, names) = match (program, &operands[..]) {
        ("npm", ["run" | "run-script", name, ..]) if *name != "env" => (Runner::Package, vec![*name]),
        ("npm", [name @ "test", ..]) => (Runner::Package, vec![*name]),
        ("pnpm", ["run", name, ..]) => (Runner::Package, vec![*name]),
        // These two run a dependency's program with `run` as well.
        ("yarn" | "bun", ["run", name, ..]) if is_script(name) => (Runner::Package, vec![*name]),
        ("pnpm" | "yarn", [name, ..]) if is_script(name) => (Runner::Package, vec![*name]),
        // A longer line, or one that starts like this, is a sentence.
        ("make", ["sure" | "it" | "a" | "the", ..] | [_, _, _, _, ..]) | ("just", [_, _, _, _, ..]) => {
            return Vec::new();
        }
        ("make", targets) => (Runner::Make, targets.to_vec()),
        // `just docs::build` is a recipe of the module `docs`.
        ("just", [recipe, ..]) => (Runner::Just, Vec::from_iter(recipe.split("::").next())),
        _ => return Vec::new(),
    };
    names.into_iter().filter(|name| is_name(name)).map(|name| (runner, name)).collect()
}

/// Checks that a word is a task name rather than a placeholder, a pattern or a file.
fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && !word.ends_with([':', '-'])
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
        && !PLACEHOLDERS.contains(&word)
        && !word.starts_with("my-")
        && !word.starts_with("your-")
}
