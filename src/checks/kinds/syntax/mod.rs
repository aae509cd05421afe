//! `syntax` lists ast-grep patterns and rules, whose matches in a file's syntax tree may not grow in number.

mod compile;
mod doubts;
mod faults;
mod item;
mod words;

use std::sync::OnceLock;

use serde_json::Value;

use self::compile::Compiled;
use self::item::Item;
pub use self::item::shown as syntax_item;
use super::{Check, Subject, Watches};
use crate::base::text;
use crate::checks::allow::Allow;
use crate::checks::lines::Matcher;
use crate::checks::marks::{self, Lines, Mark, notes};
use crate::checks::state::State;
use crate::checks::tree::Language;
use crate::checks::violation::{Violation, ViolationKind};
use crate::checks::words::codes;
use crate::repo::RepoPath;
use crate::rules::{CheckKeys, Code, Fault, Rule};

const KEY: &str = "syntax";

struct Syntax {
    items: Vec<Item>,
    /// The items are compiled for a language when a file first needs them. One that is not valid there is `None`.
    compiled: [OnceLock<Vec<Option<Compiled>>>; Language::ALL.len()],
    subjects: OnceLock<Vec<u64>>,
    /// If the rule also has `forbid`, that check reports a new `inforce-allow` comment.
    reports_comments: bool,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let mut items = Vec::new();
    for field in keys.front.fields_named(KEY) {
        let written = match field.parsed::<Value>() {
            Ok(Value::Array(written)) => written,
            Ok(Value::Null) if !field.written.starts_with('#') => Vec::new(),
            Ok(single) => vec![single],
            Err(cause) => {
                let remedy = "write it as `syntax: ['first($A)', {kind: second}]`, with each text in single quotes";
                faults.push(keys.broken(KEY, format!("`{KEY}` cannot be read: {cause}"), remedy));
                continue;
            }
        };
        for written in written {
            match Item::read(written.clone()) {
                Ok(item) => items.push(item),
                Err(problem) => faults.push(faults::broken(&item::shown(&written), problem).at_line(field.line)),
            }
        }
    }
    if items.is_empty() {
        return None;
    }
    let reports_comments = !keys.has("forbid");
    Some(Box::new(Syntax { items, compiled: Default::default(), subjects: OnceLock::new(), reports_comments }))
}

/// Returns the items that the rule's globs give no reason to reject, but that are valid in none of the languages of the
/// files which are there. `files` lists the project's files.
pub fn faults_among<'a>(rule: &Rule, files: impl FnOnce() -> &'a [RepoPath]) -> Vec<Fault> {
    let checks = super::of(rule);
    let Some(syntax) = super::find::<Syntax>(&checks) else { return Vec::new() };
    let mut present: Vec<Language> = Vec::new();
    for file in files() {
        let language = Language::of_file(file).filter(|language| !present.contains(language));
        present.extend(language.filter(|_| rule.scope.governs(file, false)));
    }
    present.sort_by_key(|language| language.index());
    let possible = Language::under(&rule.scope);
    let fault = |item: &Item| {
        // An item that names its language is content to wait for such a file.
        if present.is_empty() || item.language.is_some() || faults::of(item, rule, &possible).is_some() {
            return None;
        }
        Some(faults::of(item, rule, &present)?.in_file(&rule.origin.source))
    };
    syntax.items.iter().filter_map(fault).collect()
}

impl Syntax {
    /// Returns the subject of each item's marks, followed by the subject for exemptions.
    fn subjects(&self, rule: &Rule) -> &[u64] {
        self.subjects.get_or_init(|| {
            let items = self.items.iter().map(|item| item.written.to_string()).chain([String::new()]);
            items.map(|item| marks::hash(format!("{}\0{KEY}\0{item}", rule.key()))).collect()
        })
    }

    fn compiled_for(&self, language: Language) -> &[Option<Compiled>] {
        let compile = |item: &Item| if item.is_for(language) { Compiled::new(item, language).ok() } else { None };
        self.compiled[language.index()].get_or_init(|| self.items.iter().map(compile).collect())
    }
}

impl Check for Syntax {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![(KEY, self.items.iter().map(|item| item.written.clone()).collect())]
    }

    fn summary(&self) -> String {
        format!("forbids {}", text::count(self.items.len(), "code pattern"))
    }

    fn instruction(&self, _rule: &Rule) -> String {
        let items: Vec<String> = self.items.iter().map(Item::shown).collect();
        format!("Add no code that matches the ast-grep pattern {}.", codes(&items, "or"))
    }

    fn weakenings(&self, rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let kept = super::find::<Self>(new).map_or(&[][..], |new| &new.items);
        let gone = self.items.iter().filter(|item| !kept.iter().any(|kept| kept.is_same(item)));
        // Correcting an item that was reported as faulty weakens nothing.
        let sound = gone.filter(|item| faults::of(item, rule, &Language::under(&rule.scope)).is_none());
        sound.map(|item| format!("no longer forbids `{}`", text::shorten(&item.shown(), 120))).collect()
    }

    fn watches(&self) -> Watches {
        Watches::Text
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn slow_faults(&self, rule: &Rule) -> Vec<Fault> {
        let languages = Language::under(&rule.scope);
        self.items.iter().filter_map(|item| faults::of(item, rule, &languages)).collect()
    }

    fn marks(&self, rule: &Rule, lines: &Lines<'_>) -> Vec<Mark> {
        let Some(language) = lines.language() else { return Vec::new() };
        let subjects = self.subjects(rule);
        let allow = Allow::of(rule);
        let mut marks = Vec::new();
        for (compiled, subject) in self.compiled_for(language).iter().zip(subjects) {
            let Some(compiled) = compiled.as_ref().filter(|compiled| compiled.may_match(lines.text())) else {
                continue;
            };
            match lines.tree(language).and_then(|tree| tree.search(&compiled.query)) {
                Ok(found) => marks.extend(lines.nodes(&found, *subject, &allow)),
                Err(obstacle) => return vec![notes::obstacle(*subject, obstacle)],
            }
        }
        let of_exemptions = subjects[self.items.len()];
        let matches: Vec<Mark> = marks.iter().filter(|mark| subjects.contains(&mark.subject)).copied().collect();
        marks.extend(lines.exemptions_by_markers(&matches, of_exemptions, &allow));
        if self.reports_comments {
            marks.extend(lines.exemptions(of_exemptions, &allow));
        }
        marks
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        if subject.activity.changes.is_empty() {
            return Vec::new();
        }
        let subjects = self.subjects(subject.rule);
        Matcher { key: KEY, kind: ViolationKind::Syntax, code: Code::ForbiddenLine, subjects }.evaluate(subject, state)
    }
}
