//! This module implements `inforce search`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::json;

use super::Exit;
use super::out::{BOLD, DIM, Out, plain, span};
use crate::base::Result;
use crate::query::{self, Site};

const SHOWN_LINES: usize = 12;

/// Search the text of the rules
///
/// Prints the sections that best match your words, best match first.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce search database migrations\n  inforce search errors --path src/api/orders.ts --json"
)]
pub struct Search {
    /// The words to search for
    #[arg(required = true)]
    words: Vec<String>,
    /// Search only the rules that can apply to this file or folder
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The maximum number of results
    #[arg(long, default_value = "8")]
    limit: NonZeroUsize,
}

impl Search {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let (hits, stack) = query::search(site, &self.words.join(" "), &self.paths, self.limit.get(), false)?;
        out.faults(&stack.faults);
        if hits.is_empty() {
            out.aside(&[plain("No section matches. `inforce list` shows every rule.")]);
        }
        if !out.as_json(&json!({ "hits": hits })) {
            for hit in &hits {
                out.spans(&[span(BOLD, &hit.id), span(DIM, format!("  {}:{}", hit.source, hit.line))]);
                hit.text.lines().take(SHOWN_LINES).for_each(|line| out.spans(&[plain(format!("  {line}"))]));
                out.spans(&[span(DIM, if hit.text.lines().count() > SHOWN_LINES { "  …\n" } else { "" })]);
            }
        }
        Ok(Exit::findings_if(hits.is_empty()))
    }
}
