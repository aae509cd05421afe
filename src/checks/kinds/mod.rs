//! This module lists the kinds of check. Each kind's file owns its keys, its evaluation, its messages and its sentence
//! in an export.
//!
//! To add a kind, add a file here, a line in [`KINDS`], and its key's name in `rules/checks/`.

mod changes;
mod exemptions;
mod forbid;
mod guard;
mod max_lines;
mod message;
mod needs;
mod read;
mod require;
mod run;
mod syntax;
mod whole_file;
mod with;
mod write;

use std::any::Any;

use serde_json::Value;

pub use self::guard::Guard;
pub use self::syntax::{faults_among, syntax_item};
use super::activity::Activity;
use super::branches::Branches;
use super::engine::Engine;
use super::marks::{Lines, Mark};
use super::state::State;
use super::violation::Violation;
use crate::base::text;
use crate::effects::Command;
use crate::rules::{CheckKeys, Fault, Rule, Scope};

/// Reads one kind of check from a rule's keys. A broken key is reported as a fault, and the rule's other checks still
/// apply.
type Read = fn(&CheckKeys, &mut Vec<Fault>) -> Option<Box<dyn Check>>;

const KINDS: &[Read] = &[
    write::read,
    run::read,
    forbid::read,
    syntax::read,
    require::read,
    max_lines::read,
    with::read,
    changes::read,
    needs::read,
    read::read,
    message::read,
];

pub trait Check: Any + Sync {
    /// Returns the key that turns it on.
    fn key(&self) -> &'static str;

    /// Returns its keys and their values, as `list --json` shows them.
    fn fields(&self) -> Vec<(&'static str, Value)>;

    /// Returns a few words for `list`, such as "refuses writes".
    fn summary(&self) -> String;

    /// Returns the sentence that an exported copy has in place of the check.
    fn instruction(&self, rule: &Rule) -> String;

    /// Returns each way in which the rule's `new` checks ask for less than this one, as a clause about the rule.
    fn weakenings(&self, rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String>;

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation>;

    fn watches(&self) -> Watches {
        Watches::Nothing
    }

    /// Returns the files outside its rule's paths whose changes it has to know of too.
    fn also_watches(&self, _rule: &Rule) -> Option<Scope> {
        None
    }

    /// Returns true if it reads the text of rule files too. Most checks leave a rule free to quote what it forbids.
    fn reads_rule_files(&self) -> bool {
        false
    }

    /// Returns true if it treats old files differently from those of the work.
    fn asks_what_is_old(&self) -> bool {
        false
    }

    /// Returns false if it needs to know what was run, which a diff does not show.
    fn applies_to_diffs(&self) -> bool {
        false
    }

    /// Returns true if `switch off guards` turns it off, and not `switch off checks`.
    fn is_guard(&self) -> bool {
        false
    }

    /// Returns true if it is expressly about files that do not exist yet, so that its rule's paths need match none.
    fn guards_new_files(&self) -> bool {
        false
    }

    /// Returns what a model should know before the rule itself has arrived, as a clause that starts with a comma.
    fn catalogue_note(&self) -> Option<&'static str> {
        None
    }

    /// Returns the faults that take time to find, such as an expression that does not compile.
    fn slow_faults(&self, _rule: &Rule) -> Vec<Fault> {
        Vec::new()
    }

    /// Returns its matches in one version of a file, if it watches text.
    fn marks(&self, _rule: &Rule, _lines: &Lines<'_>) -> Vec<Mark> {
        Vec::new()
    }

    /// Returns whether the check has to recognise this command after the call. The arguments of other commands are not
    /// stored.
    fn names(&self, command: &Command) -> bool {
        self.is_generator(command)
    }

    /// Returns whether this command may write the files under the rule's paths, whatever it puts in them.
    fn is_generator(&self, _command: &Command) -> bool {
        false
    }
}

/// This says what a check has to know about the files under its rule's paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Watches {
    Nothing,
    /// It has to know which of them change.
    Files,
    Text,
}

/// A subject is what one check evaluates: an activity, along with the check's rule.
pub struct Subject<'a> {
    pub rule: &'a Rule,
    pub activity: &'a Activity,
    pub engine: &'a Engine<'a>,
}

impl Subject<'_> {
    /// Returns the rule's id as a message shows it.
    pub fn id(&self) -> String {
        text::shorten(&self.rule.id, 60)
    }
}

/// Returns the words that an instruction uses for the files under a rule's paths.
fn files_of(rule: &Rule) -> &'static str {
    if rule.scope.is_everywhere() { "any file" } else { "these files" }
}

/// Returns a rule's checks. This compiles nothing, since a hook reads many rules that its call does not concern.
pub fn of(rule: &Rule) -> Vec<Box<dyn Check>> {
    read(rule, &mut Vec::new())
}

/// Returns all that is wrong with a rule's checks.
pub fn faults(rule: &Rule) -> Vec<Fault> {
    let mut faults = super::allow::faults(rule);
    faults.extend(rule.check_keys.iter().flat_map(Branches::faults));
    for check in read(rule, &mut faults) {
        faults.extend(check.slow_faults(rule));
    }
    faults.into_iter().map(|fault| fault.in_file(&rule.origin.source)).collect()
}

fn read(rule: &Rule, faults: &mut Vec<Fault>) -> Vec<Box<dyn Check>> {
    let mut checks: Vec<Box<dyn Check>> = Vec::new();
    for keys in &rule.check_keys {
        for check in KINDS.iter().filter_map(|read| read(keys, faults)) {
            // The two sides of a merge conflict may agree on a check.
            let is_same =
                |known: &dyn Check| known.key() == check.key() && known.instruction(rule) == check.instruction(rule);
            if !checks.iter().any(|known| is_same(&**known)) {
                checks.push(check);
            }
        }
    }
    checks
}

/// Returns the first of these checks that is of kind `T`.
fn find<T: Check>(checks: &[Box<dyn Check>]) -> Option<&T> {
    checks.iter().find_map(|check| (&**check as &dyn Any).downcast_ref())
}
