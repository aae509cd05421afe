//! Selects the rules that a run applies: all that act, or those that `--rule` names.

use super::evaluate::acting;
use super::faults;
use super::report::Report;
use crate::base::{Error, Result};
use crate::checks;
use crate::rules::{Code, Fault, Rule, Status};
use crate::stack::Stack;

/// Returns the rules with these ids. Naming a proposed rule applies it. A name that selects nothing to check is an
/// error, since the run would pass without having looked.
///
/// `base` names the commit that the stack was read from, if it is not the working tree's.
pub fn rules<'a>(stack: &'a Stack, ids: &[String], base: Option<&str>) -> Result<Vec<&'a Rule>> {
    let candidates = acting(stack, true);
    let mut chosen: Vec<&Rule> = Vec::new();
    for id in ids {
        let is_named = |rule: &&Rule| rule.id == *id || rule.origin.source == *id;
        let is_new = |rule: &&Rule| chosen.iter().all(|other| other.origin.source != rule.origin.source);
        let named: Vec<&Rule> = candidates.iter().copied().filter(is_named).filter(|it| has_work(it, stack)).collect();
        if named.is_empty() {
            return Err(why_not(stack, id, base));
        }
        chosen.extend(named.into_iter().filter(is_new).collect::<Vec<_>>());
    }
    Ok(chosen)
}

/// A rule whose only check is broken is chosen too, so that its fault fails the run.
fn has_work(rule: &Rule, stack: &Stack) -> bool {
    let is_lost =
        || faults::of_stack(stack, true, true).iter().any(|it| it.is_error() && it.file == rule.origin.source);
    checks::of(rule).iter().any(|check| check.applies_to_diffs()) || is_lost()
}

fn why_not(stack: &Stack, id: &str, base: Option<&str>) -> Error {
    let rule = match (stack.find(id), base) {
        (Ok(rule), _) => rule,
        (Err(error), None) => return error,
        (Err(error), Some(base)) => {
            let near = error.help.filter(|help| help.starts_with("did you mean"));
            let help = "a change is checked against its base's rules; use `--all` or `inforce rule try` for a new one";
            return Error::new(format!("{base} has no rule `{id}` with a check")).help(near.unwrap_or(help.to_owned()));
        }
    };
    let cause = match rule.status {
        _ if !rule.has_checks() => "has no check".to_owned(),
        Status::Active | Status::Proposed if acting(stack, true).iter().any(|it| it.id == rule.id) => {
            "has no check that a diff can show".to_owned()
        }
        Status::Active | Status::Proposed => format!("is {}", rule.when().name()),
        _ => format!("is {}", rule.status.name()),
    };
    let error = Error::new(format!("the rule `{id}` {cause}, so there is nothing to verify"));
    error.in_file(&rule.origin.source).help("name another rule; `inforce list` shows what each one checks")
}

/// Drops what the report says about other rules. A fault that may have cost any rule its place stays.
pub fn narrow(report: &mut Report, rules: &[&Rule]) {
    let is_about_them = |fault: &Fault| {
        let is_general = matches!(fault.code, Code::TooManyRules | Code::SubmoduleMissing | Code::SettingsBroken);
        let is_theirs = rules.iter().any(|rule| rule.origin.source == fault.file);
        is_general || is_theirs || fault.code == Code::FileUnjudged || faults::is_about_library(fault)
    };
    report.faults.retain(is_about_them);
    report.fixed.retain(is_about_them);
    report.findings.retain(|finding| rules.iter().any(|rule| rule.id == finding.rule));
}
