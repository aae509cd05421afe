//! After a call, this module stores the result of each needed command that ran. It tells the model if a run does not
//! count.

use super::files::{Files, Unknown};
use super::results::{self, Outcome, Results, Run, RunResult};
use super::status::{self, Status};
use super::{Need, Needs, due, may_change_any_file, packages, turn};
use crate::base::{Digest, text};
use crate::checks::activity::{Ended, Exit};
use crate::checks::kinds::Subject;
use crate::checks::state::State;
use crate::checks::violation::{Force, Violation};
use crate::checks::{place, words};
use crate::effects::commands::{Match, Wrappers};
use crate::effects::{Command, Reach, shell};
use crate::repo::{RepoPath, Selection};

/// These commands often share a line with a needed command, and hardly ever fail.
const SELDOM_FAIL: &str = "cd set export source echo printf tail tee cat exit true : [ test bash sh zsh";
/// A longer line is not repeated to the model.
const MAX_LINE: usize = 300;

/// This describes one needed command that was found in a line.
pub struct Found<'a> {
    pub run: Run,
    /// If the command runs nothing, this says why. It then cannot count, whatever its exit status is.
    pub idles: Option<String>,
    pub command: &'a Command,
}

/// Returns `None` unless the command at this index is a run of the need in this checkout.
pub fn find<'a>(need: &Need, commands: &'a [Command], at: usize, subject: &Subject<'_>) -> Option<Found<'a>> {
    let command = &commands[at];
    let root = subject.engine.root;
    let Match { program, is_plain, idled_by, .. } = need.pattern.find(command, Wrappers::Known)?;
    if !place::runs_in(command, root) {
        return None;
    }
    let may_fail = |other: &Command| {
        let name = other.programs().last().map_or("", |program| &program.name);
        other.masked_by.is_none() && !(other.reach != Reach::Writes && SELDOM_FAIL.split(' ').any(|it| it == name))
    };
    let packages = if need.pattern.names_a_place() { Vec::new() } else { packages::of(command, &program, root) };
    let arguments: Vec<&String> = program.arguments.iter().filter(|word| *word != "--").collect();
    let run = Run {
        command: Digest::of(format!("{:?}", (arguments, command.workplace(), &packages))),
        is_plain,
        packages,
        is_alone: commands.iter().enumerate().all(|(other_at, other)| other_at == at || !may_fail(other)),
    };
    let idles =
        idled_by.map(|argument| format!("with {} it proves nothing", words::code(&text::shorten(&argument, 40))));
    Some(Found { run, idles, command })
}

pub fn record(needs: &Needs, subject: &Subject<'_>, ended: &Ended, state: &mut State<'_>) -> Vec<Violation> {
    let commands = &subject.activity.call.commands;
    let runs_of = |need| (0..commands.len()).filter_map(move |at| Some((need, at, find(need, commands, at, subject)?)));
    let runs: Vec<(&Need, usize, Found<'_>)> = needs.needs.iter().flat_map(runs_of).collect();
    if runs.is_empty() && ended.task.is_none() {
        return Vec::new();
    }
    let Some(mut results) = Results::load(state) else { return Vec::new() };
    let task = ended.task.as_deref().map(Digest::of);
    let waiting = task.map(|task| waiting_for(task, needs, subject, &results)).unwrap_or_default();
    if runs.is_empty() && waiting.is_empty() {
        return Vec::new();
    }
    let files = match Files::now(&subject.rule.scope, state) {
        Ok(files) => files,
        Err(unknown) => return Vec::from_iter(unknown.violation(&subject.id())),
    };
    let fingerprint = files.fingerprint();

    let mut new_results: Vec<RunResult> = Vec::new();
    for result in waiting {
        let outcome = match ended.exit {
            // The host has given the task's name to another command.
            Exit::Running => Outcome::NotCounted("it went to the background, and its result never came".to_owned()),
            _ if result.files != fingerprint => Outcome::NotCounted("the files changed while it ran".to_owned()),
            exit => outcome_of(exit, true),
        };
        new_results.push(RunResult { outcome, ..result });
    }
    for (need, at, found) in &runs {
        let reason = found.idles.clone().or_else(|| found.command.masked_by.clone());
        let reason = reason.or_else(|| disturbance(*at, subject, ended));
        let outcome = reason.map_or_else(|| outcome_of(ended.exit, task.is_some()), Outcome::NotCounted);
        let need = results::name_of_need(subject.rule, need);
        new_results.push(RunResult { need, files: fingerprint, run: found.run.clone(), outcome, task });
    }
    if let Err(cause) = new_results.into_iter().try_for_each(|result| results.add(result)) {
        let unknown = Unknown::NoSnapshot(format!("the result of a run cannot be stored: {cause}"));
        return Vec::from_iter(unknown.violation(&subject.id()));
    }
    if needs.gates.is_empty() {
        turn::remember_run(fingerprint, subject, state);
    }
    let tries = runs.iter().filter(|(.., found)| found.idles.is_none());
    Vec::from_iter(hint(needs, tries.map(|(need, _, found)| (*need, found)).collect(), &files, &results, subject))
}

/// Returns this rule's runs that went to the background as this task, and have no result yet.
fn waiting_for(task: Digest, needs: &Needs, subject: &Subject<'_>, results: &Results) -> Vec<RunResult> {
    let last_of = |need: &Need| {
        let name = results::name_of_need(subject.rule, need);
        results.all.iter().rfind(|result| result.need == name && result.task == Some(task))
    };
    needs.needs.iter().filter_map(last_of).filter(|result| result.outcome == Outcome::Running).cloned().collect()
}

/// Converts an exit to an outcome. `is_followed` means that the host will tell us how a background command ends.
fn outcome_of(exit: Exit, is_followed: bool) -> Outcome {
    match exit {
        // If the host does not report the exit status, we count any run as a pass.
        Exit::Succeeded | Exit::Untold => Outcome::Passed,
        Exit::Failed => Outcome::Failed,
        Exit::Interrupted => Outcome::NotCounted("it was interrupted".to_owned()),
        Exit::Running if is_followed => Outcome::Running,
        Exit::Running => Outcome::NotCounted(shell::IN_BACKGROUND.to_owned()),
    }
}

/// Returns the reason why the files may not be those that the command at this index ran on.
///
/// What a formatter or a snapshot test writes is its own work, and does not count against it.
fn disturbance(at: usize, subject: &Subject<'_>, ended: &Ended) -> Option<String> {
    let written: Vec<&RepoPath> = ended.written.iter().filter(|path| subject.rule.scope.wants(path)).collect();
    let wrote = |named: &[RepoPath]| written.iter().any(|path| named.iter().any(|named| path.is_in(named)));
    let may_have_written =
        |command: &Command| wrote(&command.changes) || (!written.is_empty() && may_change_any_file(command, subject));

    // If the line changed the files before the run, `git stash pop` or the like can hide that by putting them back.
    let (earlier, later) = (&subject.activity.call.commands[..at], &subject.activity.call.commands[at + 1..]);
    let has_changed_them = earlier.iter().any(|it| !it.changes.is_empty() || may_change_any_file(it, subject));
    let is_gits = |command: &Command| {
        has_changed_them && command.reach == Reach::GitBrings && place::runs_in(command, subject.engine.root)
    };
    if let Some(command) = later.iter().find(|command| is_gits(command) || may_have_written(command)) {
        return Some(format!("{} may have changed the files after it", status::name_of(command)));
    }
    let mut others = subject.activity.others.iter().filter(|other| other.may_have_run());
    if others.any(|other| wrote(&other.call.writes) || other.call.commands.iter().any(may_have_written)) {
        return Some("another call changed the files while it ran".to_owned());
    }
    None
}

/// Tells the model that a run does not count, if that leaves a need unmet that is due or will be.
fn hint(
    needs: &Needs,
    runs: Vec<(&Need, &Found<'_>)>,
    files: &Files<'_>,
    results: &Results,
    subject: &Subject<'_>,
) -> Option<Violation> {
    let fingerprint = files.fingerprint();
    let record_of = |need: &Need| results.record_of(subject.rule, need, fingerprint);
    let may_not_count = |(need, found): &(&Need, &Found<'_>)| {
        !found.run.packages.is_empty() || matches!(record_of(need).0.last(), Some((_, Outcome::NotCounted(_))))
    };
    if !runs.iter().any(may_not_count) {
        return None;
    }
    let changed = due::at_some_point(needs, files)?;
    let counts = |run: &Run| packages::counts(run, &changed, files.scope, files.root);
    let statuses: Vec<Status> = needs.needs.iter().map(|need| record_of(need).status(counts)).collect();
    if needs.is_met(&statuses) {
        return None;
    }
    runs.into_iter().rev().find_map(|(need, found)| {
        let record = record_of(need);
        if record.status(counts) == Status::Met {
            return None;
        }
        let (reason, line) = match (counts(&found.run), record.0.last()) {
            (Err(reason), _) => (reason, at_the_rules_folder(need, found.command, files)),
            (Ok(()), Some((_, Outcome::NotCounted(reason)))) => {
                (reason.clone(), line_that_counts(need, found, subject))
            }
            _ => return None,
        };
        let needed = words::code(&text::shorten(&need.written, 100));
        let cause = format!("that run of {needed} does not count for the rule {}, because {reason}", subject.id());
        let advice = format!("This line would count: {}", words::code(&line));
        Some(Violation { advice, ..Violation::remark(Force::Hint, cause) })
    })
}

fn at_the_rules_folder(need: &Need, command: &Command, files: &Files<'_>) -> String {
    let folder = files.scope.folder.under(files.root);
    if command.folder.as_ref() == Some(&folder) {
        return need.written.clone();
    }
    format!("cd {} && {}", text::shell_word(&folder.to_string_lossy()), need.written)
}

/// Returns a shell line that would count, keeping as much of the agent's own line as possible.
fn line_that_counts(need: &Need, found: &Found<'_>, subject: &Subject<'_>) -> String {
    let commands = &subject.activity.call.commands;
    let was_piped = found.command.masked_by.as_deref() == Some(shell::PIPED);
    // With `pipefail`, a `head` or a `grep` can fail a line whose tests have passed.
    let is_safe_to_repeat = |command: &Command| {
        let name = command.programs().last().map_or("", |program| &program.name);
        std::ptr::eq(command, found.command) || ["cd", "tail", "tee", "cat"].contains(&name)
    };
    let line = subject.activity.ended.as_ref().and_then(|ended| ended.line.as_deref()).unwrap_or_default().trim();
    let stays_in_its_folder = commands.iter().all(|command| command.folder == found.command.folder);
    if was_piped && line.len() <= MAX_LINE && !line.contains('\n') && commands.iter().all(is_safe_to_repeat) {
        let fixed = format!("set -o pipefail; {line}");
        let parsed = shell::effects(&fixed, subject.engine.root, None);
        let is_it = |command: &&Command| need.pattern.find(command, Wrappers::Known).is_some();
        if parsed.commands.iter().rfind(is_it).is_some_and(|command| command.masked_by.is_none()) {
            return fixed;
        }
    }
    let mut line = found.command.shown();
    if line.len() > MAX_LINE {
        line.clone_from(&need.written);
    }
    if was_piped {
        line = format!("{line} 2>&1 | tail -n 50");
    }
    if let Some(folder) = &found.command.folder
        && !stays_in_its_folder
    {
        line = format!("cd {} && {line}", text::shell_word(&folder.to_string_lossy()));
    }
    if was_piped { format!("set -o pipefail; {line}") } else { line }
}
