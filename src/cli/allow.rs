//! This module implements `inforce allow`.

use serde::Serialize;
use serde_json::json;

use super::Exit;
use super::out::{DIM, Out, Span, plain, span};
use crate::base::Result;
use crate::query::Site;
use crate::stack::allow::Allowed;
use crate::stack::settings::Settings;
use crate::verify;

/// Trust the libraries and outside files that this project's settings name
///
/// A repository that you clone can name libraries, and `include` files that are not its own. inforce does not load them
/// until you allow them.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce allow --dry-run            List what needs your approval
  inforce allow                      Allow all of it
  inforce allow --base origin/main   In CI, before `inforce verify --base`")]
pub struct Allow {
    /// List the entries without allowing them
    #[arg(long)]
    dry_run: bool,
    /// Revoke everything that you allowed in this project
    #[arg(long, conflicts_with = "dry_run")]
    revoke: bool,
    /// Read the settings from the commit REF, as `verify --base REF` does
    #[arg(long, value_name = "REF", conflicts_with = "revoke")]
    base: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    kind: &'static str,
    source: &'a str,
    target: String,
    /// This says whether the entry is allowed once this command has run.
    allowed: bool,
}

impl Allow {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let settings = match &self.base {
            Some(base) => verify::settings_at(&site.project.root, base)?,
            None => Settings::checked(&site.project.root, &site.user)?,
        };
        let allowed = Allowed::new(&site.project, &site.user);
        let needing = allowed.needing(&settings);
        if self.revoke {
            allowed.revoke()?;
        } else if !self.dry_run && !needing.is_empty() {
            allowed.grant(&needing)?;
        }
        let mut entries = Vec::new();
        for (kind, entry) in needing {
            let is_allowed = if self.dry_run { allowed.has(kind, entry) } else { !self.revoke };
            let target = allowed.target(kind, entry);
            entries.push(Entry { kind: kind.name(), source: &entry.source, target, allowed: is_allowed });
        }
        if out.as_json(&json!({ "entries": entries })) {
            return Ok(Exit::Fine);
        }
        out.table("", &entries.iter().map(row).collect::<Vec<_>>());
        if entries.is_empty() {
            out.line("Nothing in this project's settings needs to be allowed.");
        }
        Ok(Exit::Fine)
    }
}

fn row(entry: &Entry<'_>) -> Vec<Span> {
    let state = if entry.allowed { "allowed" } else { "not allowed" };
    let target = if entry.target == entry.source { "" } else { &entry.target };
    vec![plain(state), plain(entry.kind), plain(entry.source), span(DIM, target)]
}
