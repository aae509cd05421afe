//! `inforce allow`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, Out, plain, span};
use crate::base::Result;
use crate::query::Site;
use crate::stack::allow::Allowed;
use crate::stack::settings::Settings;

/// Trust this project's libraries, and its `include` entries that reach past its own files
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce allow --dry-run\n  inforce allow")]
pub struct Allow {
    /// Show the entries, and allow nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back all that was allowed in this project
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
}

impl Allow {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let settings = Settings::checked(&site.project.root, &site.user)?;
        let allowed = Allowed::new(&site.project, &site.user);
        let entries = allowed.needing(&settings);
        let state = |kind, entry| match (self.revoke, allowed.has(kind, entry), self.dry_run) {
            (true, ..) | (_, false, true) => "not allowed",
            _ => "allowed",
        };
        let rows: Vec<_> = entries
            .iter()
            .map(|(kind, entry)| (state(*kind, entry), kind.name(), &entry.source, allowed.target(*kind, entry)))
            .collect();
        if self.revoke {
            allowed.revoke()?;
        } else if !self.dry_run && !entries.is_empty() {
            allowed.grant(&entries)?;
        }
        let listed: Vec<Value> = rows.iter().map(|(state, kind, source, target)| json!({ "kind": kind, "source": source, "target": target, "allowed": *state == "allowed" })).collect();
        if out.as_json(&json!({ "entries": listed })) {
            return Ok(Exit::Fine);
        }
        let row = |(state, kind, source, target): &(&str, &str, &String, String)| {
            vec![plain(state), plain(kind), plain(source), span(DIM, if target == *source { "" } else { target })]
        };
        out.table("", &rows.iter().map(row).collect::<Vec<_>>());
        if rows.is_empty() {
            out.line("Nothing in this project's settings needs to be allowed.");
        }
        Ok(Exit::Fine)
    }
}
