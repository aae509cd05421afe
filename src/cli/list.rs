//! `inforce list`.

use super::Exit;
use super::out::{BOLD, DIM, Out, PLAIN, Span, WARN, plain, span};
use crate::base::{Result, text};
use crate::query::{self, Listed, Site};
use crate::rules::{Guard, When};

/// List the rules by layer, lowest precedence first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce list\n  inforce list --project payments --json")]
pub struct List {}

impl List {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let stack = site.whole_stack()?;
        out.faults(&stack.faults);
        let rules = query::list(&stack);
        if out.json {
            #[derive(serde::Serialize)]
            struct Listing {
                rules: Vec<Listed>,
            }
            out.print_json(&Listing { rules });
            return Ok(Exit::Fine);
        }
        for layer in rules.chunk_by(|a, b| a.layer == b.layer) {
            out.spans(&[span(BOLD, layer[0].layer.name())]);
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
    let when =
        if rule.when == When::Paths { text::shorten(&rule.paths.join(", "), 48) } else { rule.when.name().to_owned() };
    let chars = format!("{:>7}", text::grouped(rule.chars));
    vec![
        span(if is_active { PLAIN } else { DIM }, &rule.id),
        plain(when),
        span(DIM, chars),
        span(if is_active { DIM } else { WARN }, remarks(rule)),
    ]
}

/// All that sets a rule apart, in one line.
pub fn remarks(rule: &Listed) -> String {
    let status =
        rule.replaced_by.as_ref().map_or_else(|| rule.status.to_owned(), |by| format!("{} by {by}", rule.status));
    let remarks = [
        (rule.status != "active").then_some(status),
        rule.write.map(|guard| if guard == Guard::Deny { "refuses writes" } else { "asks before writes" }.to_owned()),
        rule.is_final.then(|| "final".to_owned()),
        rule.hosts.as_ref().map(|hosts| match hosts.is_empty() {
            true => "for no host".to_owned(),
            false => format!("only {}", hosts.join(", ")),
        }),
        rule.imported_by.as_ref().map(|importer| format!("imported by {importer}")),
        (!rule.also.is_empty()).then(|| format!("also {}", rule.also.join(", "))),
        (rule.source != rule.id).then(|| rule.source.clone()),
    ];
    remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
