//! This module implements `inforce report`.

mod charts;
mod page;
mod screen;
mod stages;
mod words;

use std::path::PathBuf;

use super::Exit;
use super::out::{Out, plain};
use crate::base::{self, Result};
use crate::query::Site;
use crate::query::receipts::Since;
use crate::query::report;

/// Show what each rule costs, how often it is broken, and which are never used
///
/// Adds up this project's sessions on this machine. Cost is the number of characters that a rule adds to the model's
/// context.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce report
  inforce report --since 1y --html report.html

Exits with 1 if no session ran in that period.")]
pub struct Report {
    /// Count only recent sessions. WHEN is an age (12h, 30d, 8w, 1y) or a date (2026-01-31)
    #[arg(long, value_name = "WHEN", default_value = "30d")]
    since: Since,
    /// Also write the report to FILE as a standalone HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Report {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let stack = site.whole_stack()?;
        let report = report::Report::new(site, &stack, self.since);
        if let Some(file) = &self.html {
            let project = site.project.main_checkout();
            let name = project.file_name().unwrap_or_default().to_string_lossy();
            base::page::write(&site.project.start_folder().join(file), &page::of(&report, &name))?;
        }
        if !out.as_json(&report) {
            screen::print(&report, out);
        }
        out.faults(&stack.faults);
        if let Some(file) = &self.html {
            out.aside(&[plain(format!("Wrote {}", file.display()))]);
        }
        Ok(Exit::findings_if(report.sessions == 0))
    }
}
