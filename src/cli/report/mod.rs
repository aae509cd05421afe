//! This module implements `inforce report`.

mod charts;
mod page;
mod screen;
mod stages;
mod words;

use std::path::{Path, PathBuf};

use super::out::{Out, plain};
use super::{Exit, fleet};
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
  inforce report --machine --json > dev-014.json
  inforce report --merge records/ --html fleet.html

Exits with 1 if no session ran in that period, except with --machine or --merge.")]
pub struct Report {
    /// Count only recent sessions. WHEN is an age (12h, 30d, 8w, 1y) or a date (2026-01-31)
    #[arg(long, value_name = "WHEN", default_value = "30d")]
    since: Since,
    /// Also write the report to FILE as a standalone HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Report on this machine's hooks and libraries, and on every project that uses a library. With --json, this is
    /// one record for --merge
    #[arg(long)]
    machine: bool,
    /// Join the records of many machines. FILE may also be a folder, or `-` for stdin
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["machine", "since"])]
    merge: Vec<PathBuf>,
}

impl Report {
    pub fn is_for_fleet(&self) -> bool {
        self.machine || !self.merge.is_empty()
    }

    /// Relative paths start at `folder`.
    pub fn run_for_fleet(&self, folder: &Path, out: &mut Out) -> Result<Exit> {
        let html = self.html.as_deref();
        if self.machine {
            fleet::machine(self.since, html, folder, out)
        } else {
            fleet::merge(&self.merge, html, folder, out)
        }
    }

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
