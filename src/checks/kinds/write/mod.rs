//! `write: deny` or `ask` guards the files under a rule's paths. `via` names the commands that may change them,
//! and `changes` narrows the guard to creating, editing or deleting them.

mod age;

use serde_json::{Value, json};

use super::changes::{self, ChangeKind, Changes};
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
    changes: Option<Changes>,
}

/// This is a change that the guard covers. Its kind is known only if the guard has `changes`.
type Guarded<'a> = (&'a Change, Option<ChangeKind>);

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let via = keys.patterns("via", faults);
    if !via.is_empty() && !keys.has("write") {
        let help = Help::new("add `write: deny` or `write: ask`").until_then("any command may change the files");
        let fault = Fault::error(Code::KeyMisplaced, "`via` belongs to a guard, and this rule is none", help);
        faults.push(fault.at_line(keys.front.line("via")));
    }
    let guard = keys.choice("write", &Guard::WORDS, faults)?;
    Some(Box::new(WriteGuard { guard, generators: Patterns::new(&via), via, changes: Changes::of(keys).ok()? }))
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
        fields.extend(self.changes.as_ref().map(Changes::field));
        fields
    }

    fn summary(&self) -> String {
        let writes = self.changes.as_ref().map(|changes| format!("{} files", changes.listed(ChangeKind::gerund)));
        format!("{} {}{}", self.guard.verb(), writes.as_deref().unwrap_or("writes"), self.except_by())
    }

    fn instruction(&self, rule: &Rule) -> String {
        let files = super::files_of(rule);
        let action = match &self.changes {
            None => format!("change {files}"),
            Some(changes) => {
                let age = if changes.has(ChangeKind::Create) { "a" } else { "an existing" };
                let place = if rule.scope.is_everywhere() { "" } else { " under these paths" };
                format!("{} {age} file{place}", changes.listed(ChangeKind::verb))
            }
        };
        let rest = self.what_is_fine().map(|fine| format!(" {fine}")).unwrap_or_default();
        match self.guard {
            Guard::Deny => format!("Do not {action}{}.{rest}", self.except_by()),
            Guard::Ask => format!("Ask the person before you {action}{}.{rest}", self.except_by()),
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
            clauses.extend(changes::weakenings(|kind| self.covers(kind), |kind| new.covers(kind)));
        }
        clauses
    }

    fn watches(&self) -> Watches {
        Watches::Files
    }

    fn applies_to_diffs(&self) -> bool {
        true
    }

    fn asks_what_is_old(&self) -> bool {
        self.changes.is_some()
    }

    fn is_guard(&self) -> bool {
        true
    }

    fn guards_new_files(&self) -> bool {
        self.changes.is_some() && self.covers(ChangeKind::Create)
    }

    fn catalogue_note(&self) -> Option<&'static str> {
        Some(match (self.guard, &self.changes) {
            (Guard::Deny, None) => ", where writes are refused",
            (Guard::Deny, Some(_)) => ", where some writes are refused",
            (Guard::Ask, None) => ", where a person decides on writes",
            (Guard::Ask, Some(_)) => ", where a person decides on some writes",
        })
    }

    fn is_generator(&self, command: &Command) -> bool {
        self.generators.find(command, Wrappers::Known).is_some_and(|found| found.does_its_work)
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let activity = subject.activity;
        // Undoing the change might lose a person's work, so a guard never keeps a turn from ending.
        if activity.moment == Moment::TurnEnd {
            return Vec::new();
        }
        if self.changes.is_some() && activity.moment == Moment::AfterCall && state.baseline.is_without_git() {
            age::remember_new_files(subject, state);
        }
        let guarded = activity.changes.iter().filter_map(|change| self.guarded(change, subject, state));
        let generates_here = |command: &Command| self.is_generator(command) && place::runs_in(command, state.root);
        match activity.moment {
            Moment::BeforeCall { .. } => {
                let mut stopped =
                    guarded.filter(|(change, _)| !self.lets_through(&change.path, &activity.call.commands));
                Vec::from_iter(stopped.next().map(|change| self.stop(change, state)))
            }
            Moment::AfterCall if !activity.call.commands.iter().any(generates_here) => {
                guarded.take(MAX_FILES).map(|change| self.alert(change, subject, state)).collect()
            }
            Moment::Diff => guarded.map(|change| self.diagnostic(change, subject)).collect(),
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
    fn covers(&self, kind: ChangeKind) -> bool {
        self.changes.as_ref().is_none_or(|changes| changes.has(kind))
    }

    fn guarded<'a>(&self, change: &'a Change, subject: &Subject<'_>, state: &State<'_>) -> Option<Guarded<'a>> {
        if !is_guarded(change, subject.rule) {
            return None;
        }
        if self.changes.is_none() {
            return Some((change, None));
        }
        let kind = age::kind_of(change, subject, state)?;
        if self.covers(kind) { Some((change, Some(kind))) } else { None }
    }

    /// Returns a sentence on what a narrowed guard leaves open.
    fn what_is_fine(&self) -> Option<&'static str> {
        match (self.covers(ChangeKind::Create), self.covers(ChangeKind::Edit)) {
            (true, true) => None,
            (true, false) => Some("Editing a file that is already there is fine."),
            (false, true) => Some("Adding a new file is fine, and so is changing one that this branch has added."),
            (false, false) => Some("Editing a file is fine, but renaming it deletes it."),
        }
    }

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

    fn stop(&self, (change, kind): Guarded<'_>, state: &State<'_>) -> Violation {
        let path = &change.path;
        let verb = kind.map_or("change", ChangeKind::verb);
        let way = if !self.via.is_empty() {
            format!("Only {} may {verb} it.", words::commands(&self.via, "or"))
        } else if kind == Some(ChangeKind::Create) {
            "If the rule below names another place or name for the file, use that.".to_owned()
        } else {
            "If the rule below offers another way to do the task, take that.".to_owned()
        };
        let mut advice = match self.guard {
            Guard::Deny => format!("Nothing was changed. Do not {verb} it with another tool or a script either. {way}"),
            Guard::Ask => words::ASK_FOR_THE_CHANGE.to_owned(),
        };
        if let Some(fine) = self.what_is_fine() {
            advice += &format!(" {fine}");
        }
        let against = kind.map(|kind| format!("against {} ", kind.gerund())).unwrap_or_default();
        Violation { advice, ..self.violation(path, format!("a rule guards {against}{}", state.show(path))) }
    }

    fn alert(&self, (change, kind): Guarded<'_>, subject: &Subject<'_>, state: &State<'_>) -> Violation {
        let mut cause = format!("{}, which the rule {} guards", state.show(&change.path), subject.id());
        if let Some(kind) = kind {
            cause += &format!(" against being {}", kind.participle());
        }
        Violation {
            standing: if change.is_doubtful { Standing::Inherited } else { Standing::Caused },
            once: Some(format!("{} in turn {}", change.path, state.turn())),
            ..self.violation(&change.path, cause)
        }
    }

    fn diagnostic(&self, (change, kind): Guarded<'_>, subject: &Subject<'_>) -> Violation {
        let mut cause = match kind {
            None => format!("this file has changed, and `{}` guards it", subject.id()),
            Some(kind) => format!("this file was {}, and `{}` guards against that", kind.participle(), subject.id()),
        };
        if !self.via.is_empty() {
            cause += &format!("; only {} should change it", words::commands(&self.via, "or"));
        }
        Violation { code: Some(Code::GuardedChange), ..self.violation(&change.path, cause) }
    }
}
