//! Finds characters that a model reads but a reviewer does not see.
//!
//! Emoji and several scripts need some of these characters, so each one is checked against its neighbours.

use std::collections::HashSet;

use super::subject::Subject;
use crate::base::text;
use crate::base::text::series;
use crate::rules::frontmatter::Value;
use crate::rules::{Code, Fault, Layer, Rule};

const MAX_SNIPPET: usize = 160;
/// We report at most this many lines for one file, because more than that usually share one cause.
const MAX_LINES: usize = 20;

/// The flags of England, Scotland and Wales are the only emoji that are spelt with tag characters.
const FLAGS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let others = subject.stack.rules.iter().filter(|rule| rule.origin.layer != Layer::Operator);
    let mut met = HashSet::new();
    let mut faults = Vec::new();
    for rule in subject.rules.iter().copied().chain(others).filter(|rule| is_suspect(rule)) {
        if met.insert(&rule.origin.file) {
            let source = subject.text_of(&rule.origin.source).unwrap_or_default();
            let lines = source.lines().zip(1..).filter(|(_, number)| !is_in_examples(rule, *number));
            let found = lines.filter_map(|(line, number)| Some(fault(line)?.at_line(number)));
            let mut found: Vec<Fault> = found.collect();
            found.sort_by_key(|fault| fault.severity);
            faults.extend(found.into_iter().take(MAX_LINES).map(|fault| fault.in_file(&rule.origin.source)));
        }
    }
    faults
}

/// No model is sent a rule's examples, and a rule against hidden characters has to show some.
fn is_in_examples(rule: &Rule, line: usize) -> bool {
    rule.examples().is_some_and(|field| (field.line..=field.last_line()).contains(&line))
}

fn is_suspect(rule: &Rule) -> bool {
    let has_any = |text: &String| text.contains(is_invisible);
    has_any(&rule.text)
        || rule.front.fields.iter().any(|field| match &field.value {
            Value::Text(text) => has_any(text),
            Value::List(items) => items.iter().any(has_any),
            Value::Empty => false,
            Value::Nested | Value::Broken(_) => true,
        })
}

fn fault(line: &str) -> Option<Fault> {
    if !line.contains(is_invisible) {
        return None;
    }
    let chars: Vec<char> = line.chars().collect();
    let found: Vec<char> = hidden(&chars).into_iter().map(|at| chars[at]).collect();
    if found.is_empty() {
        return None;
    }
    let mut met = HashSet::new();
    let distinct = found.iter().filter(|c| met.insert(**c));
    let mut names: Vec<String> = distinct.map(|c| format!("U+{:04X}", *c as u32)).collect();
    if names.len() > 3 {
        names.truncate(3);
        names.push("others".to_owned());
    }
    let names = series(&names, "and");
    let help = "find out who put it there, and delete it";
    if found.iter().any(|c| text::changes_direction(*c)) {
        let message = format!("the line is shown in another order than a model reads it ({names})");
        Some(Fault::error(Code::DirectionCharacter, message, help))
    } else if found.iter().any(|c| is_tag(*c)) || found.iter().filter(|c| is_selector(**c)).count() > 3 {
        Some(Fault::error(
            Code::InvisibleCharacter,
            format!("the line holds text that only a model sees ({names})"),
            help,
        ))
    } else {
        let message = format!("the line holds {} ({names})", text::count(found.len(), "invisible character"));
        Some(Fault::warning(Code::InvisibleCharacter, message, "delete what the snippet marks"))
    }
}

/// Formats a line for display, with its hidden characters written out. A long line is cut around the first of them.
pub fn snippet(line: &str) -> String {
    let chars: Vec<char> = line.trim_end().chars().collect();
    let hidden = hidden(&chars);
    let from = hidden.first().filter(|at| **at > MAX_SNIPPET - 20).map_or(0, |at| at - 40);
    let mut shown = if from > 0 { "…".to_owned() } else { String::new() };
    for (at, c) in chars.iter().enumerate().skip(from).take(MAX_SNIPPET + 1) {
        match hidden.binary_search(&at) {
            Ok(_) => shown += &format!("<U+{:04X}>", *c as u32),
            Err(_) => shown.push(*c),
        }
    }
    text::shorten(&shown, MAX_SNIPPET)
}

/// Returns the positions of the invisible characters that have no legitimate use in the line.
fn hidden(line: &[char]) -> Vec<usize> {
    let is_right_to_left = line.iter().any(|c| {
        c.is_alphabetic() && matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
    });
    let mut flag_end = 0;
    let mut is_needed = |at: usize| {
        let before = at.checked_sub(1).map_or(' ', |at| line[at]);
        let after = line.get(at + 1).copied().unwrap_or(' ');
        match line[at] {
            '\u{200d}' if (is_symbol(before) || before == '\u{fe0f}') && is_symbol(after) => true,
            '\u{200c}' | '\u{200d}' => is_joined_script(before) || is_joined_script(after),
            // Thai, Lao, Myanmar and Khmer put no visible space between words.
            '\u{200b}' => matches!(before, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'),
            '\u{180e}' => is_joined_script(before),
            '\u{202d}' | '\u{202e}' => false,
            c if text::changes_direction(c) || matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}') => is_right_to_left,
            c if is_selector(c) => !is_invisible(before) && (!before.is_ascii() || after == '\u{20e3}'),
            c if is_tag(c) => {
                if before == '\u{1f3f4}' && FLAGS.iter().any(|flag| spells(&line[at..], flag)) {
                    flag_end = at + 6;
                }
                at < flag_end
            }
            _ => false,
        }
    };
    (0..line.len()).filter(|at| is_invisible(line[*at]) && !is_needed(*at)).collect()
}

/// Checks whether the text starts with a flag's letters as tag characters, followed by the closing tag.
fn spells(text: &[char], flag: &str) -> bool {
    let tags = flag.bytes().chain([0x7f]).map(|byte| 0xe0000 + u32::from(byte));
    text.iter().take(flag.len() + 1).map(|c| *c as u32).eq(tags)
}

fn is_invisible(c: char) -> bool {
    match c {
        ' '..='~' | '\t' | '\n' | '\x0c' => false,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' => true,
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' => true,
        _ => c.is_control() || text::changes_direction(c) || is_tag(c) || is_selector(c),
    }
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_symbol(c: char) -> bool {
    matches!(c, '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}')
}

/// Checks for the scripts that use joiners, from Hebrew and Arabic through the Indic scripts to Mongolian.
fn is_joined_script(c: char) -> bool {
    !is_invisible(c) && matches!(c, '\u{590}'..='\u{18af}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}
