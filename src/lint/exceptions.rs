//! Finds exceptions that are about to end, have ended, or lift nothing.

use super::subject::Subject;
use crate::base::text;
use crate::checks::{self, Watches};
use crate::rules::{Code, Exception, Fault, Layer, Mode, Rule, Status, exceptions};

/// Two weeks leave time to finish the work, or to ask the rule's owner for more.
const DAYS_OF_NOTICE: i32 = 14;

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let stack = subject.stack;
    let is_current = |rule: &&Rule| matches!(rule.status, Status::Active | Status::Proposed | Status::Excepted);
    let shared = stack.rules.iter().filter(|rule| rule.origin.layer != Layer::Operator);
    let mut faults = Vec::new();
    for rule in shared.chain(&stack.own_library).filter(is_current) {
        // A library's exceptions for other projects are for the library's own `check` to report.
        let is_kept_here = rule.origin.path.is_some();
        for exception in rule.exceptions.iter().filter(|exception| is_kept_here || exception.is_for_this_project) {
            let found = [of_date(exception, rule), idle(exception, rule)].into_iter().flatten();
            faults.extend(
                found.map(|fault| fault.in_file(&rule.origin.source).at_line(rule.front.line(exceptions::KEY))),
            );
        }
    }
    faults
}

fn name(exception: &Exception, rule: &Rule) -> String {
    format!("the exception to `{}` for {}", rule.id, text::shorten(&exception.place(), 200))
}

fn of_date(exception: &Exception, rule: &Rule) -> Option<Fault> {
    let (until, days) = (exception.until?, exception.days_left()?);
    if days < 0 {
        let message = format!("{} expired after {until}, so the rule applies there again", name(exception, rule));
        return Some(Fault::warning(
            Code::ExceptionExpired,
            message,
            "remove it, or have the rule's owner move `until`",
        ));
    }
    if days > DAYS_OF_NOTICE {
        return None;
    }
    let when = if days == 0 { "today".to_owned() } else { format!("in {}", text::count(days as usize, "day")) };
    let message = format!("{} expires {when}, on {until}", name(exception, rule));
    let help = "finish the work that it was granted for, or have the rule's owner move `until`";
    Some(Fault::warning(Code::ExceptionExpiring, message, help))
}

fn idle(exception: &Exception, rule: &Rule) -> Option<Fault> {
    let watches_files = || checks::of(rule).iter().any(|check| check.watches() != Watches::Nothing);
    if exception.paths.is_empty() || rule.mode != Mode::Command || watches_files() {
        return None;
    }
    let message = format!("{} lifts nothing, because the rule is about commands", name(exception, rule));
    Some(Fault::warning(Code::ExceptionIdle, message, "remove its `paths`, and narrow it by `project` or `remote`"))
}
