//! `read: deny` or `ask` guards the content of the files under a rule's paths. Naming or listing them passes.

use serde_json::{Value, json};

use super::{Check, Guard, Subject};
use crate::checks::activity::Moment;
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::effects::{ShownPath, shown_paths};
use crate::repo::{Project, RepoPath};
use crate::rules::glob::ANY_NAME;
use crate::rules::{CheckKeys, Fault, Rule};

const KEY: &str = "read";

struct ReadGuard {
    guard: Guard,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    Some(Box::new(ReadGuard { guard: keys.choice(KEY, &Guard::WORDS, faults)? }))
}

impl Check for ReadGuard {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![(KEY, json!(self.guard.name()))]
    }

    fn summary(&self) -> String {
        format!("{} reads", self.guard.verb())
    }

    fn instruction(&self, rule: &Rule) -> String {
        let files = super::files_of(rule);
        match self.guard {
            Guard::Deny => format!("Do not read or print the content of {files}."),
            Guard::Ask => format!("Ask the person before you read or print the content of {files}."),
        }
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        Vec::from_iter(self.guard.weakening(KEY, super::find::<Self>(new).map(|new| new.guard)))
    }

    fn is_guard(&self) -> bool {
        true
    }

    fn catalogue_note(&self) -> Option<&'static str> {
        Some(match self.guard {
            Guard::Deny => ", where reads are refused",
            Guard::Ask => ", where a person decides on reads",
        })
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        if !matches!(subject.activity.moment, Moment::BeforeCall { .. }) {
            return Vec::new();
        }
        let project = Project { root: state.root.to_owned(), start: RepoPath::ROOT };
        let mut shown = shown_paths(&subject.activity.call.shown, &project).into_iter();
        let Some(ShownPath { path, .. }) = shown.find(|shown| is_guarded(shown, subject.rule)) else {
            return Vec::new();
        };
        let advice = match self.guard {
            Guard::Deny => {
                "Nothing was read or run. Do not read it with another tool, a search or a script either. \
                You may name or list it. If you need something from it, ask the user."
            }
            Guard::Ask => {
                "Nothing was read or run, because a person must decide. Ask the user for what you need from it, \
                and do not read it with another tool, a search or a script."
            }
        };
        let cause = format!("a rule restricts reading {}", state.show(&path));
        let violation = Violation::new(ViolationKind::Read, self.guard.force(), cause);
        vec![Violation { path: Some(path), advice: advice.to_owned(), ..violation }]
    }
}

/// A search of a folder passes, unless the rule guards every file in it.
fn is_guarded(shown: &ShownPath, rule: &Rule) -> bool {
    let file = if shown.is_folder { shown.path.join(ANY_NAME) } else { shown.path.clone() };
    rule.scope.governs(&file, false)
}
