//! This module implements `inforce show`.

use serde_json::{Value, json};

use super::out::{BOLD, DIM, Out, span};
use super::{Exit, list};
use crate::base::Result;
use crate::checks;
use crate::query::{self, Site};
use crate::rules::{Fault, When};

/// Print one rule and the files that it imports
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce show AGENTS.md\n  inforce show db/migrations --json")]
pub struct Show {
    /// A rule's id, as `inforce list` prints it, or a skill's name
    id: String,
}

impl Show {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let stack = site.stack_with_own_library()?;
        let is_its_own = |fault: &&Fault| fault.file == self.id || fault.file.ends_with(&format!("/{}.md", self.id));
        out.faults(&stack.faults.iter().filter(is_its_own).cloned().collect::<Vec<_>>());
        out.faults(&stack.find(&self.id).map(checks::faults).unwrap_or_default());
        let rules = match query::show(&stack, &self.id) {
            Ok(rules) => rules,
            Err(error) => {
                out.error(&error);
                out.as_json(&json!({ "rules": [] }));
                return Ok(Exit::Findings);
            }
        };
        if out.as_json(&json!({ "rules": rules })) {
            return Ok(Exit::Fine);
        }
        for (at, rule) in rules.iter().enumerate() {
            if at > 0 {
                out.line("");
            }
            // A manual or on-demand rule can have paths too.
            let has_other_paths = !rule.paths.is_empty() && matches!(rule.when, When::OnDemand | When::Manual);
            let when = if has_other_paths { rule.paths.join(", ") } else { list::when(rule) };
            let about = format!("  {}; {when}; {}", rule.layer.gloss(), list::remarks(rule));
            out.spans(&[span(BOLD, &rule.id), span(DIM, about.trim_end_matches([';', ' ']))]);
            if let Some(expressions) = rule.check_fields.get("forbid") {
                let expressions = list::quoted(&crate::base::parse::strings(expressions));
                out.spans(&[span(DIM, format!("No added line may match {expressions}"))]);
            }
            if let Some(Value::Array(items)) = rule.check_fields.get("syntax") {
                let items: Vec<String> = items.iter().map(checks::syntax_item).collect();
                out.spans(&[span(DIM, format!("No added code may match {}", list::quoted(&items)))]);
            }
            match rule.check_fields.get("allow") {
                Some(markers @ Value::Array(_)) => {
                    let markers = list::quoted(&crate::base::parse::strings(markers));
                    out.spans(&[span(DIM, format!("A line is also exempt with {markers}"))]);
                }
                Some(_) => out.spans(&[span(DIM, "No comment exempts from it")]),
                None => {}
            }
            for exception in &rule.exceptions {
                out.spans(&[span(DIM, format!("Exception for {}", exception.summary()))]);
            }
            out.line(format!("\n{}", rule.text.as_deref().unwrap_or_default()));
        }
        Ok(Exit::Fine)
    }
}
