//! This module implements `inforce list`.

use super::Exit;
use super::out::{BOLD, DIM, Out, PLAIN, Span, WARN, plain, span};
use crate::base::{Result, text};
use crate::checks;
use crate::query::{self, Listed, Site};
use crate::rules::When;

/// List the rules that apply in this project
///
/// Rules are grouped by where they come from, lowest precedence first. Each row shows a rule's id, when it applies, and
/// its size in characters. In a library's own repository, the library's rules follow.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce list\n  inforce list --project payments --json")]
pub struct List {}

impl List {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let stack = site.stack_with_own_library()?;
        out.faults(&stack.faults);
        out.faults(&stack.rules.iter().flat_map(checks::faults).collect::<Vec<_>>());
        let rules = query::list(&stack);
        if out.json {
            #[derive(serde::Serialize)]
            struct Listing {
                rules: Vec<Listed>,
            }
            out.print_json(&Listing { rules });
            return Ok(Exit::Fine);
        }
        for layer in rules.chunk_by(|a, b| (a.layer, a.own_library) == (b.layer, b.own_library)) {
            let remark = if layer[0].own_library { " (for the projects that use this library)" } else { "" };
            out.spans(&[span(BOLD, layer[0].layer.gloss()), span(DIM, remark)]);
            out.table("  ", &layer.iter().map(row).collect::<Vec<_>>());
        }
        if rules.is_empty() {
            out.line("No rules here. Write an AGENTS.md, or run `inforce rule add ID TEXT`.");
        }
        Ok(Exit::Fine)
    }
}

fn row(rule: &Listed) -> Vec<Span> {
    let is_active = rule.status == "active";
    let when = text::shorten(&when(rule), 48);
    let chars = format!("{:>7}", text::grouped(rule.chars));
    vec![
        span(if is_active { PLAIN } else { DIM }, &rule.id),
        plain(when),
        span(DIM, chars),
        span(if is_active { DIM } else { WARN }, remarks(rule)),
    ]
}

/// Returns the paths and commands that trigger a rule, or else the word for when it applies.
pub fn when(rule: &Listed) -> String {
    let mut parts = Vec::new();
    if rule.when != When::Commands {
        parts.push(if rule.when == When::Paths { rule.paths.join(", ") } else { rule.when.name().to_owned() });
    }
    if !rule.commands.is_empty() {
        parts.push(format!("before {}", quoted(&rule.commands)));
    }
    parts.join("; ")
}

pub fn quoted(items: &[String]) -> String {
    items.iter().map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ")
}

/// Returns one line with everything that is special about a rule.
pub fn remarks(rule: &Listed) -> String {
    let mut remarks = Vec::new();
    match &rule.replaced_by {
        Some(by) => remarks.push(format!("{} by {by}", rule.status)),
        None if rule.status != "active" => remarks.push(rule.status.to_owned()),
        None => {}
    }
    if rule.severity == Some("warn") {
        remarks.push(format!("staged, so it only warns (once promoted: {})", rule.check_summaries.join("; ")));
    } else {
        remarks.extend(rule.check_summaries.clone());
    }
    if rule.severity == Some("error") {
        remarks.push("binds people too".to_owned());
    }
    if !rule.exceptions.is_empty() {
        remarks.push(text::count(rule.exceptions.len(), "exception"));
    }
    if rule.is_final {
        remarks.push("final".to_owned());
    }
    if rule.is_managed {
        remarks.push("managed".to_owned());
    }
    match rule.hosts.as_deref() {
        Some([]) => remarks.push("for no host".to_owned()),
        Some(hosts) => remarks.push(format!("only {}", hosts.join(", "))),
        None => {}
    }
    if let Some(importer) = &rule.imported_by {
        remarks.push(format!("imported by {importer}"));
    }
    if !rule.also.is_empty() {
        remarks.push(format!("also {}", rule.also.join(", ")));
    }
    if rule.source != rule.id {
        remarks.push(rule.source.clone());
    }
    remarks.join("; ")
}
