//! This module recognises the lines that Claude Code 2.1.358 treats as reading files. It loads the rules for those
//! files itself.
//!
//! The forms were measured. Accepting a wrong form loses a rule, while missing one only repeats a rule.

use std::path::Path;

use crate::base::files;
use crate::effects::arguments::is_among;
use crate::effects::shell;

/// We have not measured lines longer than this.
const MAX_LINE: usize = 1000;

pub fn only_prints(line: &str, folder: &Path) -> bool {
    // These characters rule a line out even if they are in quotes.
    if line.len() > MAX_LINE || line.contains(['|', '<', '>', '`']) || line.contains("$(") {
        return false;
    }
    if !["cat", "nl", "head", "tail", "sed", "grep", "rg"].iter().any(|program| line.contains(program)) {
        return false;
    }
    let line = line.strip_prefix(&format!("cd {} && ", folder.display())).unwrap_or(line);
    let Some(mut commands) = shell::plain_commands(line) else { return false };
    let is_alone = commands.len() == 1;
    commands.retain(|words| !is_among(&words[0], "echo printf true"));
    !commands.is_empty() && commands.iter().all(|words| prints_a_file(words, is_alone, folder))
}

fn prints_a_file(written: &[String], is_alone: bool, folder: &Path) -> bool {
    let program = written[0].as_str();
    let mut options = Vec::new();
    let mut operands = Vec::new();
    let mut words = written[1..].iter();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            operands.push(word.as_str());
        } else if takes_a_number(program, word) {
            let joint = if word.starts_with("--") { "=" } else { "" };
            options.push(format!("{word}{joint}{}", words.next().map_or("", String::as_str)));
        } else {
            options.push(word.clone());
        }
    }
    let Some(file) = operands.pop().and_then(literal) else { return false };
    let options: Vec<&str> = options.iter().map(String::as_str).collect();
    match (program, &options[..], &operands[..]) {
        ("cat", [] | ["-n" | "--number"], []) | ("nl" | "head" | "tail", [], []) => true,
        ("head" | "tail", [count], []) => ["--lines=", "-n", "-"].iter().any(|start| is_count(count, start)),
        ("sed", ["-n" | "-ne" | "--quiet"], [script]) => {
            // If `sed` is one of several commands, we would not learn that it printed nothing. So the file must have
            // that line.
            first_line(script).is_some_and(|first| is_alone || has_lines(&folder.join(file), first))
        }
        ("grep" | "egrep" | "fgrep" | "rg", _, [pattern]) => {
            let is_quoted = pattern.starts_with('\'') || pattern.starts_with('"') && !names_a_variable(pattern);
            let is_known = is_quoted && !pattern[1..].starts_with('-') || literal(pattern).is_some();
            is_alone && is_known && options.iter().all(|option| is_search_option(program, option))
        }
        _ => false,
    }
}

fn takes_a_number(program: &str, option: &str) -> bool {
    match program {
        "head" | "tail" => is_among(option, "-n --lines"),
        "grep" | "egrep" | "fgrep" | "rg" => is_among(option, "-A -B -C"),
        _ => false,
    }
}

fn names_a_variable(word: &str) -> bool {
    word.split('$').skip(1).any(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || "_{".contains(c)))
}

/// Returns a word without its quotes, or `None` if it has a wildcard or a variable.
fn literal(word: &str) -> Option<String> {
    if word.contains(['*', '?', '[', '{', '$', '\\']) {
        return None;
    }
    shlex::split(word)?.pop().filter(|text| !text.is_empty() && !text.starts_with('-'))
}

fn is_count(option: &str, start: &str) -> bool {
    option.strip_prefix(start).and_then(line_number).is_some()
}

fn line_number(digits: &str) -> Option<usize> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok().filter(|number| *number > 0)
}

/// Returns the `N` of sed's `Np` or `N,Mp`.
fn first_line(script: &str) -> Option<usize> {
    let script = literal(script)?;
    let range = script.strip_suffix('p')?;
    let (first, last) = range.split_once(',').unwrap_or((range, range));
    let first = line_number(first)?;
    if first <= line_number(last)? { Some(first) } else { None }
}

fn has_lines(file: &Path, count: usize) -> bool {
    count == 1
        || files::read(file, files::MAX_FILE).is_ok_and(|bytes| memchr::memchr_iter(b'\n', &bytes).count() >= count)
}

fn is_search_option(program: &str, option: &str) -> bool {
    let letters = if program == "rg" { "niFwSN" } else { "niEFPwxHh" };
    let is_cluster = option.len() > 1 && option[1..].chars().all(|letter| letters.contains(letter));
    is_cluster
        || is_among(option, "--line-number --ignore-case --color=never")
        || ["-A", "-B", "-C", "--context="].iter().any(|start| is_count(option, start))
}
