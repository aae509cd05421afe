//! The terminal and the page share this text.

use crate::base::text::{count, grouped};
use crate::cli::out;
use crate::fleet::merge::{Fleet, LibrarySpread, Problem};
use crate::stack::library::short;

/// A problem names this many of its machines before the full list.
const MAX_NAMED: usize = 3;
/// This is the start of the year 9000. A later time cannot be shown as a date.
const END_OF_TIME: u64 = 221_845_392_000_000;

pub const NO_PROBLEM: &str = "No machine is behind or broken.";

/// Returns a sentence that says what the report is based on.
pub fn basis(fleet: &Fleet) -> String {
    let records = fleet.machines.iter().map(|machine| &machine.record);
    let mut starts: Vec<u64> = records.map(|record| record.since).collect();
    starts.sort_unstable();
    // Each record has its own period, and one old record must not stand for them all.
    let usual_start = time(starts[starts.len() / 2], "%F");
    let sessions = count(fleet.sessions, "session");
    match fleet.machines.as_slice() {
        [only] => format!("{} ({}), with {sessions} since {usual_start}.", only.record.machine, only.record.user),
        machines => format!(
            "{}, merged on {}, with {sessions} since about {usual_start}.",
            count(machines.len(), "machine"),
            time(fleet.at, "%F at %R %Z")
        ),
    }
}

pub fn time(at: u64, format: &str) -> String {
    if at < END_OF_TIME { out::time(at, format) } else { "far ahead".to_owned() }
}

pub fn some_of(part: usize, whole: usize) -> String {
    format!("{} of {}", grouped(part), grouped(whole))
}

pub fn commit(library: &LibrarySpread) -> &str {
    library.commit.as_deref().map_or("a folder", short)
}

/// Returns each machine of a problem, with its user.
pub fn machines_of(problem: &Problem) -> impl Iterator<Item = String> {
    problem.machines.iter().map(|who| format!("{} ({})", who.machine, who.user))
}

pub fn first_machines_of(problem: &Problem) -> String {
    let named = machines_of(problem).take(MAX_NAMED).collect::<Vec<_>>().join(", ");
    if has_more_machines(problem) {
        return format!("{named} and {} more", grouped(problem.machines.len() - MAX_NAMED));
    }
    named
}

pub fn has_more_machines(problem: &Problem) -> bool {
    problem.machines.len() > MAX_NAMED
}
