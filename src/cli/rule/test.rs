//! This module implements `inforce rule test`.

use serde::Serialize;

use super::named;
use crate::base::{Result, text};
use crate::checks;
use crate::cli::out::{BAD, BOLD, DIM, GOOD, Out, Span, plain, span};
use crate::cli::{Exit, check};
use crate::lint::Finding;
use crate::query::Site;
use crate::rules::{Fault, Rule, Status};
use crate::stack::Stack;
use crate::trial::{self, Tested};

/// Run the examples of your rules
///
/// Each example under `bad` must be caught, and each under `good` must pass. Proposed rules are tested too. No command
/// in an example is run, and nothing is changed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce rule test          Test every rule
  inforce rule test no-log   Test one rule

Exit codes:
  0  Every example does what it should
  1  There is a miss, a false alarm, or a broken example or check
  2  The command could not run")]
pub struct Test {
    /// A rule's id, or the path of a rule file
    id: Option<String>,
}

#[derive(Serialize)]
struct Report {
    /// This many examples were read.
    examples: usize,
    rules: Vec<Tested>,
    findings: Vec<RuleFinding>,
}

#[derive(Serialize)]
struct RuleFinding {
    #[serde(flatten)]
    found: Finding,
    /// This is `None` for a file that could not be read as a rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
}

impl Test {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let mut stack = site.stack_with_own_library()?;
        let rules = match &self.id {
            Some(id) => named::all(id, &mut stack, site)?,
            None => stack.rules.iter().filter(|rule| is_worth_testing(rule)).cloned().collect(),
        };
        let report = self.report(&rules, &stack)?;
        if !out.as_json(&report) {
            report.findings.iter().for_each(|finding| check::show(&finding.found, None, out));
            sum_up(&report, out);
        }
        Ok(Exit::findings_if(!report.findings.is_empty()))
    }

    fn report(&self, rules: &[Rule], stack: &Stack) -> Result<Report> {
        let mut tested = rules.iter().map(|rule| trial::test(rule, stack)).collect::<Result<Vec<Tested>>>()?;
        let mut faults: Vec<Fault> = match self.id {
            Some(_) => rules.iter().flat_map(|rule| named::errors(rule, stack)).collect(),
            None => checks::lost_checks(stack, rules).into_iter().filter(Fault::is_error).collect(),
        };
        faults.extend(tested.iter_mut().flat_map(|tested| std::mem::take(&mut tested.faults)));
        faults.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let finding = |fault: Fault| RuleFinding {
            rule: rules.iter().find(|rule| rule.origin.source == fault.file).map(|rule| rule.id.clone()),
            found: Finding { fault, snippet: String::new() },
        };
        let examples = tested.iter().map(|tested| tested.bad + tested.good).sum();
        Ok(Report { examples, rules: tested, findings: faults.into_iter().map(finding).collect() })
    }
}

fn is_worth_testing(rule: &Rule) -> bool {
    let is_retired = matches!(rule.status, Status::Superseded(_) | Status::Duplicate(_));
    !is_retired && (rule.has_checks() || rule.examples().is_some())
}

fn sum_up(report: &Report, out: &mut Out) {
    let rows: Vec<Vec<Span>> = report.rules.iter().map(|tested| row(tested, report)).collect();
    if !rows.is_empty() {
        out.table("", &rows);
        out.line("");
    }
    let examples = text::count(report.examples, "example");
    if !report.findings.is_empty() {
        return out.spans(&[span(BOLD, format!("{} in {examples}.", text::count(report.findings.len(), "problem")))]);
    }
    match (report.rules.len(), report.examples) {
        (0, _) => out.line("No rule here has a check, so there is nothing to test."),
        (_, 0) => out.line("Nothing was tested. Give a rule `examples: {bad: [...], good: [...]}`."),
        _ => out.spans(&[span(GOOD, format!("{examples} passed."))]),
    }
}

fn row(tested: &Tested, report: &Report) -> Vec<Span> {
    let has_findings = report.findings.iter().any(|finding| finding.found.fault.file == tested.source);
    let has_examples = tested.bad + tested.good > 0;
    let result = match (has_findings, has_examples) {
        (true, _) => span(BAD, "failed"),
        (false, true) => span(GOOD, "passed"),
        (false, false) => span(DIM, "no examples"),
    };
    let counts = if has_examples { format!("{} bad, {} good", tested.bad, tested.good) } else { String::new() };
    let has_a_namesake = report.rules.iter().any(|other| other.id == tested.id && other.source != tested.source);
    vec![plain(if has_a_namesake { &tested.source } else { &tested.id }), result, plain(counts)]
}
