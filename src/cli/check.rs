//! `inforce check`.

use super::Exit;
use super::out::{BAD, BOLD, DIM, GOOD, Out, WARN, plain, span};
use crate::base::{Result, text};
use crate::check::{Finding, Report, sarif};
use crate::query::Site;

/// Find faults in the rule files
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce check
  inforce check --strict                   In CI: fail on warnings too
  inforce check --sarif > inforce.sarif    For code scanning

Exit codes: 0 no errors; 1 errors, or with --strict warnings; 2 could not run.")]
pub struct Check {
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Print SARIF 2.1.0
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

impl Check {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let report = Report::new(site);
        if self.sarif {
            out.print_json(&sarif::log(&report));
        } else if !out.as_json(&report) {
            report.findings.iter().for_each(|finding| show(finding, out));
            let files = text::count(report.files, "rule file");
            let (errors, warnings) = (text::count(report.errors(), "error"), text::count(report.warnings(), "warning"));
            out.spans(&[match report.findings.is_empty() {
                true => span(GOOD, format!("No findings in {files}.")),
                false => span(BOLD, format!("{errors} and {warnings}; {files} read.")),
            }]);
        }
        Ok(Exit::findings_if(report.errors() > 0 || self.strict && report.warnings() > 0))
    }
}

fn show(Finding { fault, snippet }: &Finding, out: &mut Out) {
    let (style, label) = if fault.is_error() { (BAD, "error") } else { (WARN, "warning") };
    out.spans(&[
        span(style, format!("{label}[{}]", fault.code)),
        plain(format!(": {}", text::one_line(&fault.message))),
    ]);
    out.line(format!(" --> {}:{}", text::one_line(&fault.file), fault.line));
    if !snippet.is_empty() {
        out.spans(&[span(DIM, "  | "), plain(snippet)]);
    }
    if !fault.help.is_empty() {
        out.spans(&[span(BOLD, "help"), plain(format!(": {}", text::one_line(&fault.help)))]);
    }
    out.line("");
}
