//! Before a call, this module stops any of a rule's `commands` that would run before the needed commands have passed.
//! Such a command is called a gate.

use super::files::Files;
use super::results::{Outcome, Record, Results, Run};
use super::shipped::Shipped;
use super::status::{self, Status};
use super::{Need, Needs, due, may_change_any_file, packages, runs};
use crate::base::Digest;
use crate::checks::kinds::Subject;
use crate::checks::place;
use crate::checks::state::State;
use crate::checks::violation::Violation;
use crate::effects::Command;
use crate::effects::commands::{Patterns, Wrappers};
use crate::repo::RepoPath;

/// We check at most this many gates in one line, since each check reads git's trees.
const MAX_GATES: usize = 20;

pub fn evaluate(needs: &Needs, subject: &Subject<'_>, state: &mut State<'_>) -> Option<Violation> {
    let commands = &subject.activity.call.commands;
    if commands.is_empty() {
        return None;
    }
    let patterns = Patterns::new(&needs.gates);
    let gate_at = |at: usize| {
        let found = patterns.find(&commands[at], Wrappers::Guessed)?;
        let is_here =
            place::runs_in(&commands[at], state.root) && !place::runs_in_a_new_repository(at, commands, state.root);
        let applies = is_here && needs.branches.cover_command(&commands[at], &found.program, state.root);
        if applies { Some((at, found.program)) } else { None }
    };
    let gates: Vec<_> = (0..commands.len()).filter_map(gate_at).take(MAX_GATES).collect();
    if gates.is_empty() {
        return None;
    }
    let files = match Files::now(&subject.rule.scope, state) {
        Ok(files) => files,
        Err(unknown) => return unknown.violation(&subject.id()),
    };
    let results = Results::load(state)?;
    let fingerprint = files.fingerprint();

    // Some hosts run the hooks for all the calls in a model response before they run the first call.
    let waiting = || subject.activity.others.iter().map(|other| &other.call);
    let written: Vec<&RepoPath> =
        waiting().filter(|call| call.writes_only_those).flat_map(|call| &call.writes).collect();
    let waiting_commands: Vec<&Command> = waiting().flat_map(|call| &call.commands).collect();
    let is_outdated_by_waiting_calls = written.iter().any(|path| !files.at(path).is_empty())
        || waiting_commands.iter().any(|command| disturbs(command, &files, subject));

    gates.iter().find_map(|(gate, program)| {
        let earlier: Vec<&Command> = waiting_commands.iter().copied().chain(&commands[..*gate]).collect();
        let changed = due::before((&commands[*gate], program), &earlier, &written, &files, subject)?;
        let record_of = |need: &Need| results.record_of(subject.rule, need, fingerprint);
        let mut line = Line {
            needs: needs.needs.iter().map(|need| NeedRuns { record: record_of(need), outdated_by: None }).collect(),
            counts: &|run| packages::counts(run, &changed, files.scope, files.root),
            has_passed: &|at| has_passed(at, fingerprint, &results, subject),
        };
        if is_outdated_by_waiting_calls {
            line.outdate("another call of this answer");
        }
        line.follow(needs, *gate, &files, subject);
        let mut statuses = line.statuses();
        if let Some(shipped) = Shipped::by((&commands[*gate], program), &earlier, &files)
            && shipped.fingerprint != fingerprint
        {
            for (need, status) in needs.needs.iter().zip(&mut statuses) {
                let record = results.record_of(subject.rule, need, shipped.fingerprint);
                *status = shipped.status(status.clone(), record.status(line.counts));
            }
        }
        needs.violation(&statuses, changed.first(), subject, state)
    })
}

/// Checks whether the command at this index has already passed on these files. A result for any rule counts, since the
/// same fingerprint means the same files.
fn has_passed(at: usize, fingerprint: Digest, results: &Results, subject: &Subject<'_>) -> bool {
    subject.engine.checks_of_kind::<Needs>().any(|(rule, needs)| {
        needs.needs.iter().any(|need| {
            let Some(found) = runs::find(need, &subject.activity.call.commands, at, subject) else { return false };
            let Record(runs) = results.record_of(rule, need, fingerprint);
            runs.iter().any(|(run, outcome)| run.command == found.run.command && *outcome == Outcome::Passed)
        })
    })
}

fn disturbs(command: &Command, files: &Files<'_>, subject: &Subject<'_>) -> bool {
    command.changes.iter().any(|path| !files.at(path).is_empty()) || may_change_any_file(command, subject)
}

/// This tracks the status of each need at one point in a shell line.
struct Line<'a> {
    needs: Vec<NeedRuns>,
    counts: &'a dyn Fn(&Run) -> Result<(), String>,
    /// This says whether the command at an index has passed on the files as they are before the line.
    has_passed: &'a dyn Fn(usize) -> bool,
}

/// This holds what is known of one need at one point in a shell line.
struct NeedRuns {
    /// This holds the runs since the files may last have changed.
    record: Record,
    /// This names what may have changed the files after a pass.
    outdated_by: Option<String>,
}

impl Line<'_> {
    fn statuses(&self) -> Vec<Status> {
        let status = |so_far: &NeedRuns| match (so_far.record.status(self.counts), &so_far.outdated_by) {
            (Status::NotRun, Some(cause)) => Status::Outdated(cause.clone()),
            (status, _) => status,
        };
        self.needs.iter().map(status).collect()
    }

    fn outdate(&mut self, cause: &str) {
        for so_far in &mut self.needs {
            so_far.record = Record::default();
            so_far.outdated_by = Some(cause.to_owned());
        }
    }

    /// Goes through the commands before the gate.
    fn follow(&mut self, needs: &Needs, gate: usize, files: &Files<'_>, subject: &Subject<'_>) {
        let commands = &subject.activity.call.commands;
        for (at, command) in commands[..gate].iter().enumerate() {
            // A formatter that has passed on these very files will leave them as they are.
            let is_settled = || self.needs.iter().all(|it| it.outdated_by.is_none()) && (self.has_passed)(at);
            if disturbs(command, files, subject) && !is_settled() {
                self.outdate(&status::name_of(command));
            }
            for (need, so_far) in needs.needs.iter().zip(&mut self.needs) {
                let Some(found) = runs::find(need, commands, at, subject) else { continue };
                let outcome = match found.idles {
                    Some(reason) => Outcome::NotCounted(reason),
                    None if commands[gate].runs_after.contains(&at) => Outcome::Passed,
                    None => Outcome::NotCounted("the line goes on even if it fails".to_owned()),
                };
                so_far.record.0.push((found.run, outcome));
            }
        }
    }
}
