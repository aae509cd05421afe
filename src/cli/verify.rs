//! This module implements `inforce verify`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::IsTerminal;

use super::Exit;
use super::check::{Form, show};
use super::out::{BOLD, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result, User, text};
use crate::lint::sarif;
use crate::query::Site;
use crate::rules::Code;
use crate::verify::{self, Compared, Finding, Options, Report, Tally};

/// A result with more findings than this is long.
const MAX_SHOWN: usize = 20;

/// Check a change against the rules
///
/// Reports added lines that a rule forbids, and changes to files that a rule guards. By default, it compares the
/// working tree with HEAD. The rules are read from the base commit, so a change cannot weaken the rules that it is
/// checked against.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce verify                      Check your uncommitted changes
  inforce verify --staged             In a pre-commit hook
  inforce verify --base origin/main   In CI: check this branch's commits
  inforce verify --all --proposed     Try proposed rules on the whole project
  inforce verify --all --rule no-log  List one rule's violations

Exit codes:
  0  No errors
  1  Errors were found (with --strict, warnings count too)
  2  A check could not be applied")]
pub struct Verify {
    /// Check the commits made since this branch left REF, using the rules in REF
    #[arg(long, value_name = "REF", group = "what")]
    base: Option<String>,
    /// Check the changes that are staged for the next commit
    #[arg(long, group = "what")]
    staged: bool,
    /// Check every line of every file, using the rules in the working tree
    #[arg(long, group = "what")]
    all: bool,
    /// Also apply proposed rules
    #[arg(long)]
    proposed: bool,
    /// Apply only this rule, even if it is proposed (repeat for more)
    #[arg(long = "rule", value_name = "ID")]
    rules: Vec<String>,
    /// Print every finding of a long result
    #[arg(long)]
    full: bool,
    /// Also apply this library, which the repository need not name or allow (repeat for more)
    #[arg(long = "library", value_name = "URL[#REF]")]
    libraries: Vec<String>,
    /// Also apply your personal rules, libraries and settings
    #[arg(long)]
    user: bool,
    /// Print the matching source text even in CI or a pipe, where it is hidden because it may contain a secret
    #[arg(long)]
    show_source: bool,
    #[command(flatten)]
    form: Form,
}

impl Verify {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let user = &site.user;
        let is_ci = user.variable("CI").is_some();
        let with_proposed = self.proposed || !self.rules.is_empty();
        let given = &verify::given::fetch_all(&self.libraries, site)?;
        let options = Options { rules: &self.rules, given, with_proposed, with_personal: self.user, is_ci };
        let compared = match &self.base {
            Some(base) => Compared::since(base),
            None if self.staged => range_from_pre_commit(user).unwrap_or(Compared::Staged),
            None => Compared::WorkingTree,
        };
        let mut report =
            if self.all { verify::all(site, options)? } else { verify::changes(site, &compared, options)? };

        // Git sets `GIT_INDEX_FILE` for the hooks of a real commit. Such a commit may stage nothing, because it is
        // empty or only rewords a message.
        let is_pre_commit_run = user.variable("PRE_COMMIT").is_some() && user.variable("GIT_INDEX_FILE").is_none();
        let is_idle = is_pre_commit_run && compared == Compared::Staged && report.changed == 0;
        if is_idle && is_ci {
            return Err(nothing_staged());
        }
        if self.show_source || may_show_source(user) {
            report.show_source();
        }
        print_remarks(&report, out);
        if is_idle {
            out.warning(&nothing_staged());
        }
        if self.form.sarif {
            out.print_json(&sarif::log(&report.findings.iter().map(located).collect::<Vec<_>>(), &report.failures()));
        } else if !out.as_json(&report) && !is_idle {
            self.print_findings(&report, out);
            self.sum_up(&report, &compared, out);
        }
        if !report.complete {
            return Ok(Exit::Failed);
        }
        Ok(self.form.exit(report.errors(), report.warnings() + report.faults.len()))
    }

    /// A long result is cut so that each rule keeps a few findings, and then summed up by rule.
    fn print_findings(&self, report: &Report, out: &mut Out) {
        let mut by_rule: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
        for finding in &report.findings {
            by_rule.entry(&finding.rule).or_default().push(finding);
        }
        let is_long = report.findings.len() > MAX_SHOWN;
        let mut shown: Vec<&Finding> = report.findings.iter().collect();
        if is_long && !self.full {
            shown = first_of_each(&by_rule);
        }
        shown.iter().for_each(|finding| show(&finding.found, finding.column, out));
        if !is_long {
            return;
        }
        if shown.len() < report.findings.len() {
            let rest = text::count(report.findings.len() - shown.len(), "more finding");
            let ways = if by_rule.len() > 1 {
                "`--full` to see all, or `--rule ID` for one rule"
            } else {
                "`--full` to see all"
            };
            out.line(format!("And {rest}. Add {ways}.\n"));
        }
        // `--all` ends with a table of its own.
        if !self.all || !report.complete {
            let mut rules: Vec<(&&str, &Vec<&Finding>)> = by_rule.iter().collect();
            rules.sort_by_key(|(_, findings)| Reverse(findings.len()));
            out.table("", &rules.into_iter().map(|(id, findings)| summary_row(id, findings)).collect::<Vec<_>>());
            out.line("");
        }
    }

    fn sum_up(&self, report: &Report, compared: &Compared, out: &mut Out) {
        if !report.complete {
            let reasons = text::count(report.failures().len(), "reason");
            return out.spans(&[span(WARN, format!("Not every check could be applied, for the {reasons} above."))]);
        }
        if report.rules.is_empty() && report.findings.is_empty() {
            return out.line(self.why_nothing_applies(compared));
        }
        if self.all {
            out.table("", &report.rules.iter().map(tally_row).collect::<Vec<_>>());
            out.line("");
        }
        let files = text::count(report.files, if self.all { "file" } else { "changed file" });
        if report.findings.is_empty() {
            let rules = text::count(report.rules.len(), "rule");
            return out.spans(&[span(GOOD, format!("No findings in {files} ({rules} applied)."))]);
        }
        let errors = text::count(report.errors(), "error");
        let warnings = text::count(report.warnings(), "warning");
        let found = match report.staged() {
            0 => format!("{errors} and {warnings}"),
            staged => format!("{errors}, {warnings} and {}", text::count(staged, "staged finding")),
        };
        out.spans(&[span(BOLD, format!("{found}; {files} read."))]);
    }

    fn why_nothing_applies(&self, compared: &Compared) -> String {
        if self.all {
            let hint = if self.proposed { "" } else { " Add `--proposed` to try proposed rules." };
            return format!("No findings: no rule has a guard or a check.{hint}");
        }
        let base = if let Compared::Commits { base, .. } = compared { base } else { "HEAD" };
        format!(
            "No findings: no rule in {base} has a check for this change. \
             `--all` uses the working tree's rules."
        )
    }
}

/// Source text may hold a secret, so by default only a person at a terminal is shown it.
pub(super) fn may_show_source(user: &User) -> bool {
    user.variable("CI").is_none() && std::io::stdout().is_terminal()
}

/// Picks [`MAX_SHOWN`] findings, for which the rules take turns. What fails the run comes first.
fn first_of_each<'a>(by_rule: &BTreeMap<&str, Vec<&'a Finding>>) -> Vec<&'a Finding> {
    let is_urgent =
        |finding: &Finding| finding.found.fault.is_error() || finding.found.fault.code == Code::FileUnjudged;
    let mut ranked: Vec<(usize, &Finding)> = Vec::new();
    for findings in by_rule.values() {
        let mut findings = findings.clone();
        findings.sort_by_key(|finding| (finding.found.fault.code != Code::FileUnjudged, !is_urgent(finding)));
        ranked.extend(findings.into_iter().take(MAX_SHOWN).enumerate());
    }
    ranked.sort_by_key(|(turn, finding)| (*turn, !is_urgent(finding)));
    let mut picked: Vec<&Finding> = ranked.into_iter().take(MAX_SHOWN).map(|(_, finding)| finding).collect();
    picked.sort_by_key(|finding| &finding.found.fault);
    picked
}

fn summary_row(id: &str, findings: &[&Finding]) -> Vec<Span> {
    let errors = findings.iter().filter(|finding| finding.found.fault.is_error()).count();
    let counts = [(errors, "error"), (findings.len() - errors, "warning")].into_iter().filter(|(count, _)| *count > 0);
    let counts = text::series(counts.map(|(count, noun)| text::count(count, noun)), "and");
    let files: BTreeSet<&str> = findings.iter().map(|finding| finding.found.fault.file.as_str()).collect();
    vec![plain(id), plain(format!("{counts} in {}", text::count(files.len(), "file")))]
}

/// Returns the commits of `pre-commit run --from-ref A --to-ref B`, which stages nothing.
fn range_from_pre_commit(user: &User) -> Option<Compared> {
    let base = user.variable("PRE_COMMIT_FROM_REF")?.into_string().ok()?;
    let head = user.variable("PRE_COMMIT_TO_REF")?.into_string().ok()?;
    Some(Compared::Commits { base, head })
}

fn nothing_staged() -> Error {
    Error::new("nothing was checked, because nothing is staged").help(
        "name the commits with `pre-commit run --from-ref origin/main --to-ref HEAD`, \
         or run `inforce verify --all` for every line",
    )
}

fn located(finding: &Finding) -> sarif::Located<'_> {
    let columns = finding.excerpt.as_ref().map(|excerpt| excerpt.columns.clone());
    sarif::Located { finding: &finding.found, rule: Some(&finding.rule), columns }
}

/// Says on stderr what was not checked, or may not have been.
fn print_remarks(report: &Report, out: &mut Out) {
    out.faults(&report.faults);
    for fault in &report.fixed {
        out.aside(&[plain(format!("note: this change fixes a problem in {}: {}", fault.file, fault.message))]);
    }
    if report.uncommitted > 0 {
        let paths = text::count(report.uncommitted, "path");
        let note = format!("note: uncommitted changes to {paths} were left out; run `inforce verify` to check them");
        out.aside(&[plain(note)]);
    }
}

fn tally_row(tally: &Tally) -> Vec<Span> {
    let covers = tally.covers.map(|files| format!("on {}", text::count(files, "file"))).unwrap_or_default();
    let matches_lines = tally.checks.iter().any(|key| matches!(*key, "forbid" | "syntax"));
    let noun = if matches_lines { "line" } else { "finding" };
    let found = match tally.findings {
        0 if matches_lines => "no line matches".to_owned(),
        0 => String::new(),
        findings => format!("{} in {}", text::count(findings, noun), text::count(tally.files, "file")),
    };
    let status = match (tally.proposed, tally.staged) {
        (true, _) => "proposed",
        (false, true) => "staged",
        (false, false) => "active",
    };
    vec![plain(&tally.id), span(DIM, status), plain(tally.checks.join(", ")), plain(covers), plain(found)]
}
