//! `write: deny` or `ask` guards the files under a rule's paths. `via` names the commands that may change them.

use serde_json::{Value, json};

use super::{Check, Guard, Subject, Watches};
use crate::checks::activity::{Change, Moment};
use crate::checks::place;
use crate::checks::state::State;
use crate::checks::violation::{Standing, Violation, ViolationKind};
use crate::checks::words;
use crate::effects::Command;
use crate::effects::commands::{Patterns, Wrappers};
use crate::repo::{RepoPath, Selection};
use crate::rules::{CheckKeys, Code, Fault, Help, Rule};

/// A model is told of no more files than this after one call.
const MAX_FILES: usize = 50;

struct WriteGuard {
    guard: Guard,
    via: Vec<String>,
    generators: Patterns,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let via = keys.patterns("via", faults);
    if !via.is_empty() && !keys.has("write") {
        let help = Help::new("add `write: deny` or `write: ask`").until_then("any command may change the files");
        let fault = Fault::error(Code::KeyMisplaced, "`via` belongs to a guard, and this rule is none", help);
        faults.push(fault.at_line(keys.front.line("via")));
    }
    let guard = keys.choice("write", &Guard::WORDS, faults)?;
    Some(Box::new(WriteGuard { guard, generators: Patterns::new(&via), via }))
}

impl Check for WriteGuard {
    fn key(&self) -> &'static str {
        "write"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let mut fields = vec![("write", json!(self.guard.name()))];
        if !self.via.is_empty() {
            fields.push(("via", json!(self.via)));
        }
        fields
    }

    fn summary(&self) -> String {
        format!("{} writes{}", self.guard.verb(), self.except_by())
    }

    fn instruction(&self, rule: &Rule) -> String {
        let files = super::files_of(rule);
        match self.guard {
            Guard::Deny => format!("Do not change {files}{}.", self.except_by()),
            Guard::Ask => format!("Ask the person before you change {files}{}.", self.except_by()),
        }
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let new = super::find::<Self>(new);
        let mut clauses = Vec::from_iter(self.guard.weakening("write", new.map(|new| new.guard)));
        if let Some(new) = new {
            let added = words::missing(&new.via, &self.via).filter(|pattern| !pattern.starts_with('!'));
            let no_longer_excepted = words::missing(&self.via, &new.via).filter_map(|it| it.strip_prefix('!'));
            let commands = added.map(String::as_str).chain(no_longer_excepted);
            clauses.extend(commands.map(|command| format!("now lets `{command}` change its files")));
        }
        clauses
    }

    fn watches(&self) -> Watches {
        Watches::Files
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn is_guard(&self) -> bool {
        true
    }

    fn catalogue_note(&self) -> Option<&'static str> {
        Some(match self.guard {
            Guard::Deny => ", where writes are refused",
            Guard::Ask => ", where a person decides on writes",
        })
    }

    fn is_generator(&self, command: &Command) -> bool {
        self.generators.find(command, Wrappers::Known).is_some_and(|found| found.does_its_work)
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let activity = subject.activity;
        let guarded = activity.changes.iter().filter(|change| is_guarded(change, subject.rule));
        let generates_here = |command: &Command| self.is_generator(command) && place::runs_in(command, state.root);
        match activity.moment {
            Moment::BeforeCall { .. } => {
                let mut stopped = guarded.filter(|change| !self.lets_through(&change.path, &activity.call.commands));
                Vec::from_iter(stopped.next().map(|change| self.stop(&change.path, state)))
            }
            Moment::AfterCall if !activity.call.commands.iter().any(generates_here) => {
                guarded.take(MAX_FILES).map(|change| self.alert(change, subject, state)).collect()
            }
            Moment::Diff => guarded.map(|change| self.diagnostic(&change.path, subject)).collect(),
            // Undoing the change might lose a person's work, so a guard never keeps a turn from ending.
            Moment::AfterCall | Moment::TurnEnd => Vec::new(),
        }
    }
}

/// A guard on `*.lock` is not about the copies in `node_modules`, unless it names that folder.
fn is_guarded(change: &Change, rule: &Rule) -> bool {
    let is_named = |folder: &str| rule.scope.paths().iter().any(|glob| glob.contains(folder));
    rule.scope.wants(&change.path) && change.tool_folder.is_none_or(is_named)
}

impl WriteGuard {
    fn except_by(&self) -> String {
        if self.via.is_empty() { String::new() } else { format!(", except by {}", words::commands(&self.via, "or")) }
    }

    /// Returns whether each command that changes the path is a generator, or only removes files before a later
    /// generator runs.
    fn lets_through(&self, path: &RepoPath, commands: &[Command]) -> bool {
        let Some(last_generator) = commands.iter().rposition(|command| self.is_generator(command)) else {
            return false;
        };
        let changes_it = |(_, command): &(usize, &Command)| command.changes.iter().any(|changed| path.is_in(changed));
        let mut changers = commands.iter().enumerate().filter(changes_it).peekable();
        changers.peek().is_some()
            && changers.all(|(at, command)| self.is_generator(command) || (command.only_removes && at < last_generator))
    }

    fn violation(&self, path: &RepoPath, cause: String) -> Violation {
        Violation { path: Some(path.clone()), ..Violation::new(ViolationKind::Write, self.guard.force(), cause) }
    }

    fn stop(&self, path: &RepoPath, state: &State<'_>) -> Violation {
        let way = if self.via.is_empty() {
            "If the rule below offers another way to do the task, take that.".to_owned()
        } else {
            format!("Only {} may change it.", words::commands(&self.via, "or"))
        };
        let advice = match self.guard {
            Guard::Deny => format!("Nothing was changed. Do not change it with another tool or a script either. {way}"),
            Guard::Ask => words::ASK_FOR_THE_CHANGE.to_owned(),
        };
        Violation { advice, ..self.violation(path, format!("a rule guards {}", state.show(path))) }
    }

    fn alert(&self, change: &Change, subject: &Subject<'_>, state: &State<'_>) -> Violation {
        let cause = format!("{}, which the rule {} guards", state.show(&change.path), subject.id());
        Violation {
            standing: if change.is_doubtful { Standing::Inherited } else { Standing::Caused },
            once: Some(format!("{} in turn {}", change.path, state.turn())),
            ..self.violation(&change.path, cause)
        }
    }

    fn diagnostic(&self, path: &RepoPath, subject: &Subject<'_>) -> Violation {
        let mut cause = format!("this file has changed, and `{}` guards it", subject.id());
        if !self.via.is_empty() {
            cause += &format!("; only {} should change it", words::commands(&self.via, "or"));
        }
        Violation { code: Some(Code::GuardedChange), ..self.violation(path, cause) }
    }
}
