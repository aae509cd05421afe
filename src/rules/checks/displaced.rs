//! Finds the keys of a check that stand where they are not read.

use super::KINDS;
use crate::base::text::is_fence;
use crate::rules::frontmatter::{Field, NESTING_KEYS};
use crate::rules::value::key_of;
use crate::rules::{Code, Fault, Help, Rule};

/// A sentence is unlikely to start with one of these keys, as it may with `run` or `needs`.
const SURE_KEYS: [&str; 5] = ["paths", "commands", "description", "forbid", "via"];

/// Returns an error for a key that is indented under another one, and for a block of keys in the rule's text.
pub fn displaced_keys(rule: &Rule) -> Vec<Fault> {
    let fault = |message: String, remedy: &str, line: usize| {
        Fault::error(Code::KeyMisplaced, message, Help::new(remedy).until_then("it checks nothing")).at_line(line)
    };
    let mut faults = Vec::new();
    let holds_no_keys = |field: &&Field| !field.written.starts_with(['|', '>']) && !NESTING_KEYS.contains(&&*field.key);
    for field in rule.front.fields.iter().filter(holds_no_keys) {
        for (line, number) in field.written.lines().zip(field.line..).skip(1) {
            let Some((key, _)) = key_of(line.trim_start()) else { continue };
            // A wrapped description may well continue with a line such as "needs: care".
            if KINDS.contains(&key) && (field.key != "description" || matches!(key, "forbid" | "max_lines")) {
                let message = format!("`{key}` is indented, so it is read as part of `{}`", field.key);
                faults.push(fault(message, "remove the indent", number));
            }
        }
    }
    if let Some((key, index)) = key_in_text(rule) {
        let message = format!("`{key}` is in the rule's text, and not in its frontmatter");
        let remedy = "put it between two lines `---` that start on line 1, or in a code fence if it is an example";
        faults.push(fault(message, remedy, rule.first_line + index));
    }
    faults
}

/// Returns the first key of a check in the rule's text, and the index of its line.
fn key_in_text(rule: &Rule) -> Option<(&str, usize)> {
    let lines = prose_lines(&rule.text);
    lines.iter().enumerate().find_map(|(index, line)| {
        let (key, value) = key_of(line).filter(|(key, _)| KINDS.contains(key))?;
        let value = value.trim();
        let neighbours = [index.checked_sub(1), Some(index + 1)].map(|at| lines.get(at?).copied());
        let is_own_key = |line: &str| key_of(line).is_some_and(|(key, _)| SURE_KEYS.contains(&key));
        let is_in_a_block = neighbours.into_iter().flatten().any(|line| is_border(line) || is_own_key(line));
        let opens_the_file = index == 0 && rule.front.fields.is_empty();
        let is_meant = match key {
            "write" | "read" | "run" => matches!(value.trim_matches(['"', '\'']), "deny" | "ask"),
            // Prose may well quote a setting or a log entry under one of these names.
            "syntax" | "require" | "with" | "message" | "max_lines" => {
                is_in_a_block && value.starts_with(['[', '"', '\''])
            }
            _ => is_in_a_block || value.starts_with(['[', '"', '\'']) || opens_the_file && key == "forbid",
        };
        is_meant.then_some((key, index))
    })
}

/// Returns the lines of a text. Those in a code fence or an HTML comment are empty.
fn prose_lines(text: &str) -> Vec<&str> {
    let mut closing: Option<&str> = None;
    let mut lines = Vec::new();
    for line in text.lines() {
        let trimmed = line.trim();
        lines.push(if closing.is_none() { line } else { "" });
        closing = match closing {
            Some("-->") if line.contains("-->") => None,
            Some(fence) if trimmed.starts_with(fence) => None,
            None if is_fence(line) => Some(&trimmed[..trimmed.len() - trimmed.trim_start_matches(['`', '~']).len()]),
            None if trimmed.starts_with("<!--") && !line.contains("-->") => Some("-->"),
            unchanged => unchanged,
        };
    }
    lines
}

/// Checks for `---`, or for what a word processor makes of it.
fn is_border(line: &str) -> bool {
    !line.trim().is_empty() && line.trim().chars().all(|sign| "-–—―─".contains(sign))
}
