//! `require` lists regular expressions. A new file needs a line that matches each, and no file may lose such a line.

use std::sync::OnceLock;

use regex::Regex;
use serde_json::{Value, json};

use super::whole_file::{self, Breach, Shape, WholeFile};
use super::{Check, Subject, Watches, forbid};
use crate::base::text;
use crate::checks::marks::{self, Lines, Mark};
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::checks::words;
use crate::rules::{CheckKeys, Code, Fault, Help, Rule};

const KEY: &str = "require";

struct Require {
    expressions: Vec<String>,
    /// The sound expressions are compiled when a file first needs them.
    compiled: OnceLock<Vec<Required>>,
}

struct Required {
    regex: Regex,
    /// A file's shape lists this if no line matches.
    subject: u64,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let expressions: Vec<String> = keys.list(KEY, faults).into_iter().map(forbid::as_meant).collect();
    if expressions.is_empty() {
        return None;
    }
    Some(Box::new(Require { expressions, compiled: OnceLock::new() }))
}

/// Compiles an expression that some lines match and others do not. Otherwise it returns the cause and the remedy.
fn compile(expression: &str) -> Result<Regex, (String, &'static str)> {
    let regex =
        forbid::compile(expression).map_err(|cause| (format!("is broken: {cause}"), words::FIX_THE_EXPRESSION))?;
    if let Some(fix) = regex_syntax::parse(expression).ok().and_then(|tree| forbid::fix_if_impossible(&tree)) {
        return Err(("can never match a line".to_owned(), fix));
    }
    if ["", "a", "0 ;"].iter().all(|line| regex.is_match(line)) {
        let fix = "look for a `|` with nothing beside it, or a `*` or `?` that makes all of it optional";
        return Err(("matches every line".to_owned(), fix));
    }
    Ok(regex)
}

impl Require {
    fn required(&self) -> &[Required] {
        let required =
            |expression: &String| Some(Required { regex: compile(expression).ok()?, subject: marks::hash(expression) });
        self.compiled.get_or_init(|| self.expressions.iter().filter_map(required).collect())
    }
}

impl Check for Require {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![(KEY, json!(self.expressions))]
    }

    fn summary(&self) -> String {
        format!("requires {}", text::count(self.expressions.len(), "pattern"))
    }

    fn instruction(&self, _rule: &Rule) -> String {
        let listed = words::codes(&self.expressions, "and");
        if self.expressions.len() == 1 {
            return format!("A new file needs a line that matches {listed}, and a file that has one must keep it.");
        }
        format!("For each of {listed}, a new file needs a matching line, and a file that has one must keep it.")
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let kept = super::find::<Self>(new).map_or(&[][..], |new| &new.expressions);
        // Correcting an expression that was reported as broken weakens nothing.
        let gone = words::missing(&self.expressions, kept).filter(|gone| compile(gone).is_ok());
        gone.map(|gone| format!("no longer requires `{gone}`")).collect()
    }

    fn watches(&self) -> Watches {
        Watches::Text
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn asks_what_is_old(&self) -> bool {
        true
    }

    fn slow_faults(&self, rule: &Rule) -> Vec<Fault> {
        let forbidden = rule.check_keys.iter().flat_map(|keys| keys.list("forbid", &mut Vec::new()));
        let forbidden: Vec<String> = forbidden.map(forbid::as_meant).collect();
        let fault_of = |expression: &String| {
            if forbidden.contains(expression) {
                let shown = text::shorten(expression, 80);
                let message = format!("`{shown}` is both required and forbidden, so no new file can keep this rule");
                let fault = Fault::error(Code::CheckBroken, message, "remove it from `require` or from `forbid`");
                return Some(fault.at_line(rule.front.line(KEY)));
            }
            let (cause, remedy) = compile(expression).err()?;
            let message = format!("the expression `{}` {cause}", text::shorten(expression, 80));
            let help = Help::new(remedy).until_then("it requires nothing");
            Some(Fault::error(Code::CheckBroken, message, help).at_line(rule.front.line(KEY)))
        };
        self.expressions.iter().filter_map(fault_of).collect()
    }

    fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        // A blank file counts as empty, as an `__init__.py` with one line end does.
        if lines.iter().all(|line| line.trim().is_empty()) {
            return Vec::new();
        }
        let lacking = self.required().iter().filter(|required| !lines.iter().any(|line| required.regex.is_match(line)));
        whole_file::marks(self, rule, lines, lacking.map(|required| required.subject).collect())
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        whole_file::evaluate(self, subject, state)
    }
}

impl WholeFile for Require {
    fn reported_as(&self) -> (ViolationKind, Code) {
        (ViolationKind::Require, Code::RequiredLineMissing)
    }

    fn breach(&self, now: &Shape, before: Option<&Shape>, old: Option<&Shape>) -> Option<Breach> {
        // An empty file needs no line, unless it is an old one that has lost its own.
        if now.lines == 0 && old.is_none() {
            return None;
        }
        let is_newly_lacking = |required: &&Required| {
            let lacks = |shape: &Shape| shape.lines == 0 || shape.lacks.contains(&required.subject);
            lacks(now) && !before.is_some_and(lacks) && !old.is_some_and(lacks)
        };
        let shown = |required: &Required| text::shorten(required.regex.as_str(), 100);
        let lacking: Vec<String> = self.required().iter().filter(is_newly_lacking).map(shown).collect();
        if lacking.is_empty() {
            return None;
        }
        Some(Breach {
            line: 1,
            has: format!("no line that matches {}", words::codes(&lacking, "or")),
            rule_says: if lacking.len() == 1 { "requires one" } else { "requires one for each" }.to_owned(),
            advice: "Make the change with such a line in the file, as the rule says.",
        })
    }
}
