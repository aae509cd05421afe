//! Finds guards and checks that cannot do what they appear to do.

use super::subject::Subject;
use crate::checks;
use crate::rules::{Code, Fault, Layer, Mode, Rule, Status};

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for rule in &subject.rules {
        // A library's rule is meant for other projects' files.
        if rule.origin.layer >= Layer::Repository {
            faults.extend(checks::faults_among(rule, || subject.files()));
        }
        let found = [guard_without_paths(rule), idle_checks(rule)];
        faults.extend(found.into_iter().flatten().map(|fault| fault.in_file(&rule.origin.source)));
    }
    // A library's checks also act in this project, and those of a proposed rule soon will.
    let is_shared = |rule: &&Rule| rule.origin.layer != Layer::Operator;
    let may_act = |rule: &&Rule| matches!(rule.status, Status::Active | Status::Proposed);
    for rule in subject.stack.rules.iter().filter(is_shared).filter(may_act) {
        faults.extend(checks::faults(rule));
    }
    faults
}

/// Reports a guard that has no `paths`. A nested guard needs none, because it covers its own folder.
fn guard_without_paths(rule: &Rule) -> Option<Fault> {
    if rule.scope.globs.is_some() {
        return None;
    }
    let key = checks::of(rule).iter().find(|check| check.is_guard())?.key();
    // A rule such as "delete no file" is meant for the whole project.
    let is_narrowed = rule.front.field("paths").is_some() || rule.front.field("changes").is_some();
    let is_unbounded = rule.scope.is_everywhere() && !is_narrowed;
    let result = match rule.mode {
        Mode::Automatic | Mode::Command if is_unbounded => format!("stops every {key} in the project"),
        Mode::Manual if rule.front.field("when").is_none() => "protects nothing".to_owned(),
        _ => return None,
    };
    let message = format!("the guard has no `paths`, so it {result}");
    let fault = Fault::warning(Code::GuardWithoutPaths, message, "list what it protects under `paths`");
    Some(fault.at_line(rule.front.line(key)))
}

fn idle_checks(rule: &Rule) -> Option<Fault> {
    let waits_to_be_asked = matches!(rule.mode, Mode::OnDemand | Mode::Manual) && rule.front.field("when").is_some();
    if !waits_to_be_asked || !rule.polices() {
        return None;
    }
    let message = format!("the rule is {}, so its checks never act", rule.when().name());
    Some(Fault::warning(Code::CheckIdle, message, "remove `when`, or the checks").at_line(rule.front.line("when")))
}
