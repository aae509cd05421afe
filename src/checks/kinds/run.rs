//! `run: deny` or `ask` restricts the rule's `commands`.

use serde_json::{Value, json};

use super::{Check, Guard, Subject};
use crate::base::text;
use crate::checks::activity::Moment;
use crate::checks::branches::Branches;
use crate::checks::state::State;
use crate::checks::violation::{Violation, ViolationKind};
use crate::checks::{place, weakening, words};
use crate::effects::commands::{Patterns, Wrappers};
use crate::rules::{CheckKeys, Code, Fault, Help, Rule, without_exceptions};

struct RunGuard {
    guard: Guard,
    commands: Vec<String>,
    branches: Branches,
}

pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    let guard = keys.choice("run", &Guard::WORDS, faults)?;
    if keys.commands.is_empty() {
        let help = Help::new("list them under `commands`").until_then("no command is stopped");
        let fault = Fault::error(Code::KeyMisplaced, "`run` does not say which commands it is about", help);
        faults.push(fault.at_line(keys.front.line("run")));
        return None;
    }
    Some(Box::new(RunGuard { guard, commands: keys.commands.clone(), branches: Branches::of(keys)? }))
}

impl Check for RunGuard {
    fn key(&self) -> &'static str {
        "run"
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        [("run", json!(self.guard.name()))].into_iter().chain(self.branches.field()).collect()
    }

    fn summary(&self) -> String {
        let commands = if without_exceptions(&self.commands).len() == 1 { "that command" } else { "those commands" };
        format!("{} {commands}{}", self.guard.verb(), self.branches.phrase())
    }

    fn instruction(&self, _rule: &Rule) -> String {
        let commands = words::commands(&self.commands, "or") + &self.branches.phrase();
        match self.guard {
            Guard::Deny => format!("Do not run {commands}."),
            Guard::Ask => format!("Ask the person before you run {commands}."),
        }
    }

    fn weakenings(&self, _rule: &Rule, new: &[Box<dyn Check>]) -> Vec<String> {
        let new = super::find::<Self>(new);
        let mut clauses = Vec::from_iter(self.guard.weakening("run", new.map(|new| new.guard)));
        if let Some(new) = new {
            clauses.extend(weakening::of_commands(&self.commands, &new.commands));
            clauses.extend(self.branches.weakenings(&new.branches));
        }
        clauses
    }

    fn evaluate(&self, subject: &Subject<'_>, state: &mut State<'_>) -> Vec<Violation> {
        let commands = &subject.activity.call.commands;
        if commands.is_empty() || !matches!(subject.activity.moment, Moment::BeforeCall { .. }) {
            return Vec::new();
        }
        let patterns = Patterns::new(&self.commands);
        let found = commands.iter().find_map(|command| {
            let found = patterns.find(command, Wrappers::Guessed)?;
            let applies = place::runs_in_its_folder(subject.rule, command, state.root)
                && self.branches.cover_command(command, &found.program, state.root);
            if applies { Some(found) } else { None }
        });
        let Some(found) = found else { return Vec::new() };
        let advice = match self.guard {
            Guard::Deny => {
                "Nothing was run. Do not run it in another spelling or from a script either. \
                If the rule below names another command, use that."
            }
            Guard::Ask => {
                "Nothing was run, because a person must decide. Ask the user to run it, \
                and do not run it in another spelling or from a script."
            }
        };
        let cause =
            format!("a rule restricts the command `{}`{}", text::shorten(found.written, 100), self.branches.phrase());
        vec![Violation { advice: advice.to_owned(), ..Violation::new(ViolationKind::Run, self.guard.force(), cause) }]
    }
}
