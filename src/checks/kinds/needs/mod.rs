//! `needs` names commands that must have passed on the current contents of the files under a rule's paths.
//!
//! A result belongs to the files that it ran on, not to a session. `runs` stores each result with a fingerprint of
//! those files. `gate` requires a passing result before the rule's `commands`, and `turn` requires one at the end of a
//! turn.

mod due;
mod files;
mod gate;
mod packages;
mod results;
mod runs;
mod shipped;
mod staging;
mod status;
mod turn;

use serde_json::{Value, json};

use self::status::Status;
use super::{Check, Subject, Watches};
use crate::base::text;
use crate::checks::activity::Moment;
use crate::checks::branches::Branches;
use crate::checks::state::State;
use crate::checks::violation::{Force, Violation, ViolationKind};
use crate::checks::{weakening, words};
use crate::effects::commands::{Patterns, Program, Wrappers};
use crate::effects::{Command, Reach};
use crate::repo::RepoPath;
use crate::rules::{CheckKeys, Fault, Rule, without_exceptions};

const KEY: &str = "needs";

struct Needs {
    /// These are the patterns as the rule has them, with any exceptions.
    written: Vec<String>,
    needs: Vec<Need>,
    /// If this is true, one of the needs is enough.
    is_any: bool,
    /// These are the rule's `commands`. Without any, the needs are due at the end of a turn.
    gates: Vec<String>,
    branches: Branches,
}

/// A need is one command that must pass.
struct Need {
    written: String,
    pattern: Patterns,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let any = keys.unwrapped(KEY, "any");
    let is_any = any.is_some();
    let list = any.or_else(|| keys.unwrapped(KEY, "all"));
    if list.is_none() && keys.front.field(KEY)?.written.trim_start().starts_with('{') {
        let remedy = "write it as `needs: [first, second]`, or as `needs: {any: [first, second]}`";
        faults.push(keys.broken(KEY, "`needs` cannot be read: its only key is `any`".to_owned(), remedy));
        return None;
    }
    let written = list.as_ref().unwrap_or(keys).patterns(KEY, faults);
    let exceptions: Vec<String> = written.iter().filter(|pattern| pattern.starts_with('!')).cloned().collect();
    let need = |written: String| Need {
        pattern: Patterns::new(&[std::slice::from_ref(&written), &exceptions].concat()),
        written,
    };
    let needs: Vec<Need> = without_exceptions(&written).into_iter().map(need).collect();
    if needs.is_empty() {
        return None;
    }
    let branches = Branches::of(keys)?;
    Some(Box::new(Needs { is_any: is_any && needs.len() > 1, written, needs, gates: keys.commands.clone(), branches }))
}

impl Check for Needs {
    fn key(&self) -> &'static str {
        KEY
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let value = match &self.written[..] {
            [only] => json!(only),
            all if self.is_any => json!({ "any": all }),
            all => json!(all),
        };
        [(KEY, value)].into_iter().chain(self.branches.field()).collect()
    }

    fn summary(&self) -> String {
        format!("needs {}{}", self.listed(), self.branches.phrase())
    }

    fn instruction(&self, rule: &Rule) -> String {
        let gates = words::commands(&self.gates, "or");
        let moment = if gates.is_empty() { "you finish".to_owned() } else { format!("you run {gates}") };
        let branches = self.branches.phrase();
        format!("After a change to {}, {} must pass before {moment}{branches}.", super::files_of(rule), self.listed())
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let Some(new) = super::find::<Self>(new) else { return vec![format!("no longer needs {}", self.listed())] };
        let is_as_strict = match (self.is_any, new.is_any) {
            (false, false) => self.needs.iter().all(|need| new.written.contains(&need.written)),
            (false, true) => false,
            (true, false) => self.needs.iter().any(|need| new.written.contains(&need.written)),
            (true, true) => new.needs.iter().all(|need| self.written.contains(&need.written)),
        };
        if !is_as_strict {
            return vec![format!("no longer needs {}", self.listed())];
        }
        if self.gates.is_empty() && !new.gates.is_empty() {
            return vec![format!("no longer needs {} before a turn ends", self.listed())];
        }
        [weakening::of_commands(&self.gates, &new.gates), self.branches.weakenings(&new.branches)].concat()
    }

    fn watches(&self) -> Watches {
        Watches::Files
    }

    fn names(&self, command: &Command) -> bool {
        self.needs.iter().any(|need| need.pattern.find(command, Wrappers::Known).is_some())
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        match (subject.activity.moment, &subject.activity.ended) {
            (Moment::BeforeCall { .. }, _) => Vec::from_iter(gate::evaluate(self, subject, state)),
            (Moment::AfterCall, Some(ended)) => {
                if self.gates.is_empty() {
                    turn::remember_changes(subject, ended, state);
                }
                runs::record(self, subject, ended, state)
            }
            (Moment::TurnEnd, _) if self.gates.is_empty() => Vec::from_iter(turn::evaluate(self, subject, state)),
            _ => Vec::new(),
        }
    }
}

impl Needs {
    fn listed(&self) -> String {
        words::commands(&self.written, if self.is_any { "or" } else { "and" })
    }

    /// `statuses` has one status for each need.
    fn is_met(&self, statuses: &[Status]) -> bool {
        let is_met = |status: &Status| *status == Status::Met;
        if self.is_any { statuses.iter().any(is_met) } else { statuses.iter().all(is_met) }
    }

    /// Returns `None` if the needs are met. `changed` is one of the files that make them due, if we know one.
    fn violation(
        &self,
        statuses: &[Status],
        changed: Option<&RepoPath>,
        subject: &Subject<'_>,
        state: &State<'_>,
    ) -> Option<Violation> {
        if self.is_met(statuses) {
            return None;
        }
        let unmet: Vec<_> = self.needs.iter().zip(statuses).filter(|(_, status)| **status != Status::Met).collect();
        let names: Vec<String> = unmet.iter().map(|(need, _)| text::shorten(&need.written, 100)).collect();
        let listed = words::codes(&names, if self.is_any { "or" } else { "and" });
        // The message explains the need with the most informative status.
        let (at, (_, status)) = unmet.iter().enumerate().min_by_key(|(_, (_, status))| status.rank())?;
        let it = if names.len() == 1 { "it".to_owned() } else { words::code(&names[at]) };
        let occasion = match changed {
            Some(path) => format!("after the change to {}", state.show(path)),
            None => "on the files as they are".to_owned(),
        };
        let cause = format!("the rule {} needs {listed} to succeed {occasion}, and {}", subject.id(), status.fate(&it));
        // The agent cannot fix every failure, and may have been told to go on in spite of one.
        let all_have_failed = unmet.iter().all(|(_, status)| status.is_failure());
        let force = if all_have_failed || (self.is_any && status.is_failure()) { Force::Ask } else { Force::Fix };
        Some(Violation {
            path: changed.cloned(),
            advice: status.advice(&listed),
            ..Violation::new(ViolationKind::Needs, force, cause)
        })
    }
}

/// Returns the rule's files that a command is certain to commit or push. The arguments are those of [`due::before`].
pub(super) fn files_taken_by(
    gate: (&Command, &Program),
    earlier: &[&Command],
    written: &[&RepoPath],
    subject: &Subject<'_>,
    state: &State<'_>,
) -> Vec<RepoPath> {
    let Ok(files) = files::Files::now(&subject.rule.scope, state) else { return Vec::new() };
    due::before(gate, earlier, written, &files, subject).unwrap_or_default()
}

/// Returns whether a command may change any file of the checkout, and not just those that it names.
fn may_change_any_file(command: &Command, subject: &Subject<'_>) -> bool {
    let is_needed = || subject.engine.checks_of_kind::<Needs>().any(|(_, needs)| needs.names(command));
    let may_change = match command.reach {
        Reach::Reads | Reach::GitRecords | Reach::WritesNamed => false,
        Reach::GitBrings => true,
        // We assume that a needed command only checks files, unless its name suggests that it rewrites them.
        Reach::Writes => !command.leaves_source_alone() && (command.rewrites_source() || !is_needed()),
    };
    may_change && crate::checks::place::runs_in(command, subject.engine.root)
}
