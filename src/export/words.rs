//! Writes the text that we add to an exported file. A model reads it, possibly in a host without inforce.

use super::globs;
use super::sources::Source;
use crate::base::text;
use crate::base::text::series;
use crate::checks::{self, code, codes};
use crate::hosts;
use crate::repo::RepoPath;
use crate::rules::copy::Part;
use crate::rules::formats::own;
use crate::rules::{Agents, Mode, Rule};

/// Builds the first part of a block. In `libraries`, `None` means the project's own rules.
pub fn introduction(libraries: &[Option<&str>]) -> Part {
    let origin = |library: &Option<&str>| match library {
        Some(name) => format!("the library {}", code(name)),
        None => code(&format!("{}/", own::FOLDER)),
    };
    let origins = series(libraries.iter().map(origin), "and");
    Part::note(&format!(
        "## Shared rules\n\n`inforce export` copied these from {origins}. Change them there, not here."
    ))
}

/// Builds the copies of a rule and of each file that it imports. `text_of` returns each text with its links rewritten
/// for the copy.
pub fn copies(source: &Source<'_>, text_of: impl Fn(&Rule) -> String) -> Vec<Part> {
    let rule = source.rule;
    let name = format!("**Rule {}**", code(&rule.id));
    let mut label = match occasions(rule) {
        Some(occasions) => format!("{name}, {occasions}."),
        None => format!("{name}."),
    };
    for sentence in [audience(rule), enforcement(rule)].concat() {
        label += &format!(" {sentence}");
    }
    let mut parts = vec![Part::copy(rule.key(), &label, &text_of(rule))];
    for (key, import) in &source.imports {
        let label = format!("{name}, continued from {}.", code(&import.origin.source));
        parts.push(Part::copy(key.clone(), &label, &text_of(import)));
    }
    parts
}

/// Returns one line that says when to read a rule and where to find it.
pub fn pointer(rule: &Rule, file: &RepoPath) -> String {
    let occasions = occasions(rule).unwrap_or_else(|| "at the start".to_owned());
    let mut line = format!("- {}: read {}.", capitalised(&occasions), code(file.as_str()));
    for sentence in [audience(rule), enforcement(rule)].concat() {
        line += &format!(" {sentence}");
    }
    line
}

pub fn list(pointers: &[String]) -> Part {
    let lead = "**Rules for some of the work.** When a line below fits, first read its file, \
        unless you were given that rule already.";
    Part::note(&format!("{lead}\n\n{}", pointers.join("\n")))
}

/// Returns the description for a host that offers rules by their descriptions.
pub fn description(rule: &Rule) -> String {
    if rule.mode == Mode::OnDemand {
        return topic(rule);
    }
    format!("Read this {}", occasions(rule).unwrap_or_default())
}

/// Returns what an on-demand rule is about. We do not fall back on its first line, because that would put some of its
/// text in every context.
fn topic(rule: &Rule) -> String {
    text::shorten(&text::one_line(rule.description.as_deref().unwrap_or(&rule.id)), 300)
}

/// Describes when a rule applies. Returns `None` if it always does.
fn occasions(rule: &Rule) -> Option<String> {
    let (covered, exceptions) = (globs::covered(&rule.scope), globs::exceptions(&rule.scope));
    let mut paths = String::new();
    if !covered.is_empty() {
        paths = format!("for files that match {}", codes(&covered, "or"));
    }
    if !exceptions.is_empty() {
        let rest = if covered.is_empty() { "for all files" } else { &paths };
        paths = format!("{rest}, except {}", codes(&exceptions, "and"));
    }
    let commands = format!("before you run {}", checks::commands(&rule.commands, "or"));
    let words = match rule.mode {
        Mode::OnDemand | Mode::Manual => format!("for a task about \"{}\" {paths}", topic(rule)),
        Mode::Command => format!("{commands} {paths}"),
        Mode::Automatic if covered.is_empty() || rule.commands.is_empty() => paths,
        Mode::Automatic => format!("{paths}, and {commands}"),
    };
    if words.is_empty() { None } else { Some(words.trim_end().to_owned()) }
}

/// Returns sentences that say whom a rule is for. A file cannot choose its readers, so its text has to name them.
fn audience(rule: &Rule) -> Vec<String> {
    let mut sentences = Vec::new();
    if rule.hosts.is_some() {
        let meant = hosts::ALL.into_iter().filter(|host| rule.is_for_host(host.name()));
        sentences.push(format!("It is only for {}.", series(meant.map(|host| host.about.title.to_owned()), "and")));
    }
    match rule.agents {
        Agents::Main => sentences.push("It is not for subagents.".to_owned()),
        Agents::Subagents => sentences.push("It is only for subagents.".to_owned()),
        Agents::Both => {}
    }
    sentences
}

/// Returns an instruction for each of the rule's checks.
fn enforcement(rule: &Rule) -> Vec<String> {
    if !matches!(rule.mode, Mode::Automatic | Mode::Command) {
        return Vec::new();
    }
    let mut sentences: Vec<String> = checks::of(rule).iter().map(|check| check.instruction(rule)).collect();
    if rule.is_staged() {
        sentences.push("This rule is staged: a violation is a warning, and blocks nothing.".to_owned());
    }
    sentences
}

fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
