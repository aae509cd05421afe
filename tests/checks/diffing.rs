//! Takes snapshots and diffs in the test's own process.

use inforce::testing::checks::producers::{self, Observed};
use inforce::testing::checks::{Call, Change, Ended, Engine, Memory, State, Violation};
use inforce::testing::effects::snapshot::{GitState, Snapshots};
use inforce::testing::repo::Project;
use inforce::testing::stack::{Request, Stack};

use super::sh;
use super::support::Scratch;

/// Does something as a new hook process would, with nothing in memory.
pub fn in_a_hook<T>(scratch: &Scratch, step: impl FnOnce(Snapshots<'_>, &Engine<'_>) -> T) -> T {
    let user = scratch.user();
    let stack = Stack::load(&Project::find(&scratch.root), &user, &Request { everything: true, ..Request::default() });
    step(Snapshots::new(&scratch.root, &user, scratch.path("../snapshots")), &Engine::new(&stack, &stack.rules))
}

pub fn keep_before(scratch: &Scratch, call: &str) {
    in_a_hook(scratch, |snapshots, engine| snapshots.keep(call, &snapshots.take(engine).unwrap())).unwrap();
}

/// Returns the changes as `Kind path`, and then the forbidden lines as `path:line`.
pub fn diff_after(scratch: &Scratch, call: &str) -> Vec<String> {
    diff_since(scratch, call, &GitState::read(&scratch.root))
}

fn diff_since(scratch: &Scratch, call: &str, git: &GitState) -> Vec<String> {
    in_a_hook(scratch, |snapshots, engine| {
        let (diff, _) = snapshots.diff_since(call, git, engine).unwrap();
        let named = |change: &Change| match change.id_before {
            None => format!("Added {}", change.path),
            Some(_) if scratch.path(change.path.as_str()).symlink_metadata().is_ok() => {
                format!("Changed {}", change.path)
            }
            Some(_) => format!("Removed {}", change.path),
        };
        let (call, ended) = (Call::default(), Ended::default());
        let observed = Observed { call, ended, diff: Some(diff), others: Vec::new(), may_be_a_persons: false };
        let activity = producers::observed(engine, observed);
        let mut seen: Vec<String> = activity.changes.iter().map(named).collect();
        let findings = engine.evaluate(&activity, &mut State::without_session(&scratch.root, &mut Memory::default()));
        let violations: Vec<Violation> = findings.into_iter().map(|finding| finding.violation).collect();
        seen.extend(listed(&violations));
        let unjudged =
            violations.iter().filter_map(|found| found.cause.strip_prefix("inforce did not check the lines of "));
        seen.extend(unjudged.map(|rest| format!("unjudged {}", rest.split(',').next().unwrap())));
        seen
    })
}

/// Returns what the diff shows of a script.
#[track_caller]
pub fn watched(scratch: &Scratch, script: &str) -> Vec<String> {
    keep_before(scratch, "call");
    let git = GitState::read(&scratch.root);
    sh(scratch, script);
    diff_since(scratch, "call", &git)
}

/// Returns each violation about a line as `path:line`.
pub fn listed(violations: &[Violation]) -> Vec<String> {
    let place = |found: &Violation| Some(format!("{}:{}", found.path.as_ref()?, found.line.as_ref()?.number));
    violations.iter().filter_map(place).collect()
}
