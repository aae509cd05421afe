//! Renders a snapshot as Markdown, for people to read.

use super::review::Reviewed;
use super::snapshot::{Directive, Library, Snapshot};
use crate::base::text;
use crate::delivery::By;
use crate::rules::When;

pub fn of(snapshot: &Snapshot) -> String {
    let version = snapshot.host_version.as_deref().unwrap_or("version unknown");
    let mut page = "# Directives received\n\n".to_owned();
    page += &format!("- Host: {} {version}\n", snapshot.host);
    page += &format!("- Started: {}, by inforce {}\n", snapshot.created, snapshot.inforce_version);
    page += &format!("- Folder: {}\n", code(&snapshot.root.to_string_lossy()));
    if let Some(project) = &snapshot.project {
        page += &format!("- Project: {}\n", code(project));
    }
    page.extend(snapshot.libraries.iter().map(library_line));
    page.extend(snapshot.withheld.iter().map(|what| format!("- Withheld: {}\n", code(what))));
    page.extend(snapshot.faults.iter().map(|fault| format!("- Not read: {}\n", code(fault))));
    if let Some(review) = &snapshot.review {
        page += &review_part(review);
    }
    page += "\n## Rules, lowest precedence first\n";
    page.extend(snapshot.rules.iter().map(rule_part));
    page
}

fn library_line(library: &Library) -> String {
    let state = match &library.commit {
        _ if !library.in_force => "NOT IN FORCE",
        Some(commit) => commit,
        None => "a folder, read live",
    };
    format!("- Library: {} ({state})\n", code(&library.source))
}

fn review_part(review: &Reviewed) -> String {
    let changed = text::count(review.changed.len(), "changed path");
    let base = review.base.as_deref().unwrap_or("no commit");
    let mut part = format!("- Review: {}, of {changed}, by the rules of {base}\n", review.kind);
    for found in &review.findings {
        let place = code(&format!("{}:{}", found.file, found.line));
        part += &format!("- Finding: {} at {place}, rule {}\n", found.code, code(&found.rule));
    }
    for (title, brief) in [("Rubric", &review.rubric), ("Role", &review.role)] {
        part += &format!("\n## {title}\n\nFrom {}.\n\n{}", code(&brief.source), fenced(&brief.text));
    }
    part
}

fn rule_part(rule: &Directive) -> String {
    let applies = if rule.paths.is_empty() { rule.when.name().to_owned() } else { code(&rule.paths.join(", ")) };
    let mut part = format!("\n### {}\n\n", code(&rule.id));
    part += &format!("- Layer: {}; applies: {applies}\n", rule.layer.gloss());
    part += &format!("- Source: {} ({})\n", code(&rule.source), rule.hash);
    part += &format!("- {}\n\n", delivery_of(rule));
    part + &fenced(&rule.text)
}

fn delivery_of(rule: &Directive) -> String {
    if rule.offered {
        return "Not delivered: inforce names it, for the model to read if it needs to".to_owned();
    }
    let by = if rule.by == By::Host { "the host" } else { "inforce" };
    let moment = if rule.over_budget {
        "over the budget, so named and not all sent".to_owned()
    } else if rule.at_start {
        "at the start".to_owned()
    } else if rule.when == When::Commands {
        format!("before {}", code(&rule.commands.join(", ")))
    } else {
        "when it is needed".to_owned()
    };
    format!("Delivered by {by}, {moment}")
}

/// Returns a run of backticks that is longer than any in the text, and at least `fewest` long.
fn backticks(text: &str, fewest: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(fewest))
}

fn code(name: &str) -> String {
    let (marks, pad) = (backticks(name, 1), if name.contains('`') { " " } else { "" });
    format!("{marks}{pad}{}{pad}{marks}", text::one_line(name))
}

fn fenced(text: &str) -> String {
    format!("{0}markdown\n{text}\n{0}\n", backticks(text, 3))
}
