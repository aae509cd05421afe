//! Runs the examples of every rule that acts here, or soon will.

use std::collections::HashSet;

use super::subject::Subject;
use crate::rules::{Code, Fault, Layer, Rule, Status};
use crate::trial;

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let stack = subject.stack;
    let is_shared = |rule: &&Rule| rule.origin.layer != Layer::Operator && rule.examples().is_some();
    let may_act = |rule: &&Rule| matches!(rule.status, Status::Active | Status::Proposed);
    // A library's own repository may use that library too.
    let mut met = HashSet::new();
    let rules = stack.own_library.iter().chain(&stack.rules).filter(is_shared).filter(may_act);
    let mut faults = Vec::new();
    for rule in rules.filter(|rule| met.insert(&rule.origin.file)) {
        match trial::test(rule, stack) {
            Ok(tested) => faults.extend(tested.faults),
            Err(error) => {
                let message = format!("no example was run, for want of a temporary folder: {}", error.message);
                let help = "set TMPDIR to a folder that can be written";
                faults.push(Fault::warning(Code::CheckIncomplete, message, help).in_file(&rule.origin.source));
                break;
            }
        }
    }
    faults
}
