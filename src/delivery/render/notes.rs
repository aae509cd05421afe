//! This module writes the lines below the rules: the catalogue, what no longer applies, and what is missing.

use super::frame::{brief, scope};
use crate::base::{Error, text};
use crate::checks;
use crate::delivery::state::entry::OtherCheckout;
use crate::rules::Rule;
use crate::rules::sections::Outline;

/// This line goes above the list of offered files.
pub const OFFERS: &str =
    "- The offered files were written for other tools, and are not sent. The main rules win where they differ.";

const WITHDRAWN: &str = "- No longer applies";

fn show(rule: &Rule) -> String {
    format!("`inforce show {}`", text::shell_word(&brief(&rule.id, 500)))
}

pub fn over_budget(rule: &Rule, is_partly_there: bool) -> String {
    let extent = if is_partly_there { "not all" } else { "not" };
    format!("- In force but over the budget, so {extent} sent: {}", show(rule))
}

pub fn over_one_touch(rule: &Rule, is_partly_there: bool) -> String {
    format!("{}, or touch its files again", over_budget(rule, is_partly_there))
}

pub fn withdrawn(id: &str, paragraph: Option<&str>) -> String {
    match paragraph {
        Some(paragraph) => format!("{WITHDRAWN}, in {}: \"{}\"", brief(id, 200), brief(paragraph, 300)),
        None => format!("{WITHDRAWN}: all of {}", brief(id, 200)),
    }
}

pub fn is_withdrawal(note: &str) -> bool {
    note.starts_with(WITHDRAWN)
}

pub fn rescoped(rule: &Rule) -> String {
    format!("- {} now applies {}", brief(&rule.id, 200), scope(rule))
}

pub fn decision(rule: &Rule, in_full: bool) -> String {
    // A staged guard stops nothing, so it has nothing to announce.
    let checks = if rule.is_staged() { Vec::new() } else { checks::of(rule) };
    let guard: String = checks.iter().filter_map(|check| check.catalogue_note()).collect();
    let line = format!("- Decision {} {}{guard}", brief(&rule.id, 200), scope(rule));
    if !in_full {
        return line;
    }
    // A rule that is wrapped over two lines must not end in the middle of its sentence.
    let words = if is_quoted_in_full(rule) { rule.text.clone() } else { rule.summary() };
    format!("{line}: {}", brief(&words, 300))
}

/// Checks whether a rule's line in the catalogue holds all of its text.
pub fn is_quoted_in_full(rule: &Rule) -> bool {
    rule.is_short() && rule.description.is_none() && !rule.text.contains("<!--")
}

pub fn on_demand(rule: &Rule, in_full: bool) -> String {
    let what = match rule.skill_name() {
        Some(name) => format!("Skill {}", brief(name, 100)),
        None => "On demand".to_owned(),
    };
    let line = format!("- {what} (when it is relevant, {})", how_to_read(rule));
    match &rule.description {
        Some(description) if in_full => format!("{line}: {}", brief(description, 300)),
        _ => line,
    }
}

/// Returns the line for a skill that the host lists without its description.
pub fn skill_description(skill: &Rule, most: usize) -> String {
    let description = skill.description.as_deref().unwrap_or_default();
    format!("- Skill {}: {}", brief(skill.skill_name().unwrap_or_default(), 100), brief(description, most))
}

pub fn offer(rule: &Rule, checkout: Option<&OtherCheckout>, in_full: bool) -> String {
    let how = match checkout {
        Some(_) => format!("read {}", brief(&rule.origin.file.to_string_lossy(), 500)),
        None => how_to_read(rule),
    };
    let line = format!("- Offered (when it is relevant, {how})");
    if in_full { format!("{line}: {}", brief(&topics(rule), 200)) } else { line }
}

/// Returns the rule's description, or else its outermost headings, or else its first line.
fn topics(rule: &Rule) -> String {
    let outline = Outline::new(&rule.text);
    let levels = outline.sections.iter().map(|section| section.level);
    let top = levels.filter(|level| *level > 0).min();
    let (None, Some(top)) = (&rule.description, top) else { return rule.summary() };
    let outer = (0..outline.sections.len()).filter(|at| (top..=top + 1).contains(&outline.sections[*at].level));
    outer.map(|at| outline.title(at)).collect::<Vec<_>>().join("; ")
}

fn how_to_read(rule: &Rule) -> String {
    match &rule.origin.path {
        // The file would show the model the rule's examples too.
        Some(path) if rule.examples().is_none() => format!("read {}", brief(path.as_str(), 500)),
        _ => format!("run {}", show(rule)),
    }
}

pub fn more(count: usize) -> String {
    format!("- And {} more: `inforce list` names them, `inforce search WORDS` finds one", text::grouped(count))
}

pub fn fault(error: &Error, are_out_of_date: bool) -> String {
    let state = if are_out_of_date { "out of date" } else { "missing" };
    format!("- Some rules are {state}; tell the user: {}", brief(&error.to_string(), 600))
}
