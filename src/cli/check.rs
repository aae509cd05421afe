//! This module implements `inforce check`.

use super::Exit;
use super::out::{BAD, BOLD, DIM, GOOD, Out, WARN, plain, span};
use crate::base::{Result, text};
use crate::lint::{Finding, Report, sarif};
use crate::query::Site;

/// Lint the rule files
///
/// Finds problems such as broken frontmatter, globs that match no file, and paths that no longer exist. To check your
/// code against the rules, use `inforce verify`.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce check
  inforce check --strict                  In CI: fail on warnings too
  inforce check --sarif > inforce.sarif   Write a file for code scanning

Exit codes:
  0  No errors
  1  Errors were found (with --strict, warnings count too)
  2  The command could not run")]
pub struct Check {
    #[command(flatten)]
    form: Form,
}

// `verify` shares these options. A doc comment here would become both commands' help.
#[derive(clap::Args)]
pub(super) struct Form {
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Print the findings as SARIF 2.1.0
    #[arg(long, conflicts_with = "json")]
    pub sarif: bool,
}

impl Form {
    pub fn exit(&self, errors: usize, warnings: usize) -> Exit {
        Exit::findings_if(errors > 0 || self.strict && warnings > 0)
    }
}

impl Check {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let report = Report::new(site);
        if self.form.sarif {
            let located = |finding| sarif::Located { finding, rule: None, columns: None };
            out.print_json(&sarif::log(&report.findings.iter().map(located).collect::<Vec<_>>(), &[]));
        } else if !out.as_json(&report) {
            report.findings.iter().for_each(|finding| show(finding, None, out));
            sum_up(&report, out);
        }
        Ok(self.form.exit(report.errors(), report.warnings()))
    }
}

fn sum_up(report: &Report, out: &mut Out) {
    let files = text::count(report.files, "rule file");
    if report.findings.is_empty() {
        return out.spans(&[span(GOOD, format!("No findings in {files}."))]);
    }
    let errors = text::count(report.errors(), "error");
    let warnings = text::count(report.warnings(), "warning");
    out.spans(&[span(BOLD, format!("{errors} and {warnings}; {files} read."))]);
}

pub(super) fn show(Finding { fault, snippet }: &Finding, column: Option<usize>, out: &mut Out) {
    let (style, label) = if fault.is_error() { (BAD, "error") } else { (WARN, "warning") };
    out.spans(&[
        span(style, format!("{label}[{}]", fault.code)),
        plain(format!(": {}", text::one_line(&fault.message))),
    ]);
    let column = column.map(|column| format!(":{column}")).unwrap_or_default();
    out.line(format!(" --> {}:{}{column}", text::one_line(&fault.file), fault.line));
    if !snippet.is_empty() {
        out.spans(&[span(DIM, "  | "), plain(snippet)]);
    }
    if !fault.help.is_empty() {
        out.spans(&[span(BOLD, "help"), plain(format!(": {}", text::one_line(&fault.help.to_string())))]);
    }
    out.line("");
}
