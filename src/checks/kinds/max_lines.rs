//! `max_lines` keeps a file from growing past a number of lines. A file that is already longer may not grow.

use serde_json::{Value, json};

use super::whole_file::{self, Breach, Shape, WholeFile};
use super::{Check, Subject, Watches};
use crate::base::text;
use crate::checks::marks::{Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::rules::{CheckKeys, Code, Fault, Rule};

const KEY: &str = "max_lines";

struct MaxLines {
    limit: usize,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    if !keys.has(KEY) {
        return None;
    }
    let limit = keys.front.text(KEY).and_then(|written| written.trim().replace('_', "").parse().ok());
    if limit.is_none_or(|limit| limit == 0) {
        let message = "`max_lines` is not a whole number above 0".to_owned();
        faults.push(keys.broken(KEY, message, "write it as `max_lines: 500`"));
        return None;
    }
    Some(Box::new(MaxLines { limit: limit? }))
}

impl Check for MaxLines {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![(KEY, json!(self.limit))]
    }

    fn summary(&self) -> String {
        format!("limits files to {}", text::count(self.limit, "line"))
    }

    fn instruction(&self, _rule: &Rule) -> String {
        format!("Let no file grow past {}. One that is already longer must not grow.", text::count(self.limit, "line"))
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        match super::find::<Self>(new) {
            None => vec![format!("no longer has `max_lines: {}`", self.limit)],
            Some(new) if new.limit > self.limit => {
                vec![format!("has `max_lines: {}` in place of {}", new.limit, self.limit)]
            }
            Some(_) => Vec::new(),
        }
    }

    fn watches(&self) -> Watches {
        Watches::Text
    }

    fn reads_rule_files(&self) -> bool {
        true
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn asks_what_is_old(&self) -> bool {
        true
    }

    fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        whole_file::marks(self, rule, lines, Vec::new())
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        whole_file::evaluate(self, subject, state)
    }
}

impl WholeFile for MaxLines {
    fn reported_as(&self) -> (ViolationKind, Code) {
        (ViolationKind::MaxLines, Code::FileTooLong)
    }

    fn breach(&self, now: &Shape, before: Option<&Shape>, old: Option<&Shape>) -> Option<Breach> {
        let allowed = before.into_iter().chain(old).map(|earlier| earlier.lines).fold(self.limit, usize::max);
        if now.lines <= allowed {
            return None;
        }
        let mut rule_says = format!("allows {}", text::grouped(self.limit));
        if allowed > self.limit {
            rule_says += &format!(", or the {} that it had", text::grouped(allowed));
        }
        let advice = "Put the new lines into another file, or split this one first. Do not squeeze lines together.";
        Some(Breach { line: allowed + 1, has: text::count(now.lines, "line"), rule_says, advice })
    }
}
