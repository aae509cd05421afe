//! `forbid` lists regular expressions that no added line may match.

mod expression;
mod faults;

use std::sync::OnceLock;

use regex::Regex;
use serde_json::{Value, json};

pub(super) use self::expression::as_meant;
pub(super) use self::faults::fix_if_impossible;
use super::{Check, Subject, Watches};
use crate::base::text;
use crate::checks::allow::Allow;
use crate::checks::lines::Matcher;
use crate::checks::marks::{self, Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::checks::words;
use crate::rules::{CheckKeys, Code, Fault, Rule};

const KEY: &str = "forbid";

struct Forbid {
    expressions: Vec<String>,
    /// The expressions are compiled when a file first needs them. A broken one is `None`.
    compiled: OnceLock<Vec<Option<Regex>>>,
    subjects: OnceLock<Vec<u64>>,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let expressions: Vec<String> = keys.list(KEY, faults).into_iter().map(as_meant).collect();
    if expressions.is_empty() {
        return None;
    }
    Some(Box::new(Forbid { expressions, compiled: OnceLock::new(), subjects: OnceLock::new() }))
}

/// Compiles an expression. On failure it returns the cause, in one line.
pub(super) fn compile(expression: &str) -> Result<Regex, String> {
    Regex::new(expression).map_err(|error| {
        // The regex crate's message first draws the expression with a mark under the fault. The cause is on the last
        // line.
        let said = error.to_string();
        let last = said.lines().last().unwrap_or_default();
        last.trim_start_matches("error: ").trim_end_matches('.').to_owned()
    })
}

impl Forbid {
    /// Returns the subject of each expression's marks, followed by the subject for `inforce-allow` lines.
    fn subjects(&self, rule: &Rule) -> &[u64] {
        self.subjects.get_or_init(|| {
            let expressions = self.expressions.iter().map(String::as_str).chain([""]);
            expressions.map(|expression| marks::hash(format!("{}\0{expression}", rule.key()))).collect()
        })
    }
}

impl Check for Forbid {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![(KEY, json!(self.expressions))]
    }

    fn summary(&self) -> String {
        format!("forbids {}", text::count(self.expressions.len(), "pattern"))
    }

    fn instruction(&self, _rule: &Rule) -> String {
        format!("Add no line that matches {}.", words::codes(&self.expressions, "or"))
    }

    fn weakenings(&self, rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let kept = super::find::<Self>(new).map_or(&[][..], |new| &new.expressions);
        // Correcting an expression that was reported as faulty weakens nothing.
        let was_sound = |gone: &&String| faults::of(std::slice::from_ref(gone), rule).is_empty();
        let gone = words::missing(&self.expressions, kept).filter(was_sound);
        gone.map(|gone| format!("no longer forbids `{gone}`")).collect()
    }

    fn watches(&self) -> Watches {
        Watches::Text
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn slow_faults(&self, rule: &Rule) -> Vec<Fault> {
        faults::of(&self.expressions, rule)
    }

    fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        let compiled = self.compiled.get_or_init(|| self.expressions.iter().map(|it| compile(it).ok()).collect());
        let subjects = self.subjects(rule);
        let allow = Allow::of(rule);
        let mut marks = Vec::new();
        for (regex, subject) in compiled.iter().zip(subjects) {
            if let Some(regex) = regex {
                marks.extend(lines.matches(regex, *subject, &allow));
            }
        }
        marks.extend(lines.exemptions_by_markers(&marks, subjects[compiled.len()], &allow));
        marks.extend(lines.exemptions(subjects[compiled.len()], &allow));
        marks
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        if subject.activity.changes.is_empty() {
            return Vec::new();
        }
        let subjects = self.subjects(subject.rule);
        Matcher { key: KEY, kind: ViolationKind::Forbid, code: Code::ForbiddenLine, subjects }.evaluate(subject, state)
    }
}
