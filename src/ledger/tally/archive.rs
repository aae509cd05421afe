//! Keeps the counts of pruned sessions for a year, in `counts/DAY/REPOSITORY.jsonl`.
//!
//! A file is only appended to, and a whole day is removed at once, so a hook needs no lock here.
//! Two hooks may both write a session's line, or one may die before it removes the ledger. A reader
//! therefore takes only the latest of the counts that name the same ledger.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::counts::Tally;
use super::replay::Reader;
use crate::base::{Digest, User, files};
use crate::ledger::history::{self, Past};
use crate::repo::Project;

/// This is the version of a line's format.
const VERSION: u32 = 1;
const KEPT_FOR: u64 = 366 * 24 * 60 * 60 * 1000;
/// A hook stops pruning once it has counted this many bytes of ledgers. The next one goes on.
const BYTES_PER_HOOK: u64 = 4 << 20;
/// Even the shortest ledger counts as this many bytes, because it takes about as long to process.
const LEAST_BYTES: u64 = 16 << 10;
/// Only this many bytes of a ledger are counted. A session of 5,000 calls is far smaller.
const BYTES_PER_LEDGER: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
struct Line {
    v: u32,
    counts: Tally,
}

/// Counts the sessions that one hook is about to prune.
pub struct Keeper<'a> {
    state: &'a Path,
    reader: Reader,
    bytes_read: u64,
    oldest_day: Date,
}

impl<'a> Keeper<'a> {
    /// Creates a keeper, and removes the counts that are over a year old.
    pub fn new(state: &'a Path) -> Self {
        let oldest_day = day_of(crate::ledger::now().saturating_sub(KEPT_FOR));
        for (day, folder) in days(state) {
            if day < oldest_day {
                // What cannot be removed now is tried again by the next hook that prunes.
                let _ = fs::remove_dir_all(folder);
            }
        }
        Self { state, reader: Reader::within(BYTES_PER_LEDGER), bytes_read: 0, oldest_day }
    }

    /// Checks whether this hook has time to count another session.
    pub fn has_time(&self) -> bool {
        self.bytes_read < BYTES_PER_HOOK
    }

    /// Archives a session's counts. Call it before the ledger and its texts are removed.
    pub fn keep(&mut self, ledger: &Path) {
        self.bytes_read += ledger.metadata().map_or(0, |about| about.len()).max(LEAST_BYTES);
        let Some(mut past) = Past::open(self.state, ledger.to_owned()) else { return };
        past.follow_move();
        let day = day_of(past.updated_at);
        if day < self.oldest_day {
            return;
        }
        let counts = Tally::new(&self.reader.timeline(&past));
        // On a full disk the ledger must still go, so the counts are lost with it.
        let _ = append(&folder(self.state).join(day.to_string()), past.repository(), counts);
    }
}

fn append(day: &Path, repository: Digest, counts: Tally) -> io::Result<()> {
    files::create_private_folder(day)?;
    let mut file = files::unblocking().append(true).create(true).open(file_in(day, repository))?;
    // The line break comes first, so that an incomplete line from another hook does not corrupt this one.
    let line = format!("\n{}", serde_json::to_string(&Line { v: VERSION, counts })?);
    file.write_all(line.as_bytes())
}

/// Returns the counts for each session of the project's repository that was active at or after `since`, whether or not
/// it has been pruned.
pub fn of_repository(user: &User, project: &Project, since: u64) -> Vec<Tally> {
    let repository = project.digest();
    of_sessions(user, &history::of_repository(user, project), since, &|day| vec![file_in(day, repository)])
}

/// Returns the counts as [`of_repository`] does, for every project. `sessions` are all of the user's.
pub fn of_machine(user: &User, sessions: &[Past], since: u64) -> Vec<Tally> {
    of_sessions(user, sessions, since, &|day| files::below(day, usize::MAX))
}

/// This picks the files to read from one day's folder.
type FilesOfDay<'a> = &'a dyn Fn(&Path) -> Vec<PathBuf>;

fn of_sessions(user: &User, sessions: &[Past], since: u64, files_of_day: FilesOfDay<'_>) -> Vec<Tally> {
    // Read the ledgers first, so that one that is pruned in the meantime is found in the archive.
    let mut reader = Reader::new();
    let mut parts = Vec::new();
    for past in sessions {
        if past.updated_at >= since {
            parts.push(Tally::new(&reader.timeline(past)));
        }
    }
    for state in history::state_folders(user) {
        parts.extend(archived(&state, files_of_day, since));
    }
    as_sessions(parts)
}

fn archived(state: &Path, files_of_day: FilesOfDay<'_>, since: u64) -> Vec<Tally> {
    let mut tallies = Vec::new();
    let first_day = day_of(since);
    for (day, folder) in days(state) {
        if day < first_day {
            continue;
        }
        for bytes in files_of_day(&folder).iter().flat_map(|file| files::lines(file)) {
            if let Ok(line) = serde_json::from_slice::<Line>(&bytes)
                && line.v <= VERSION
                && line.counts.updated_at >= since
            {
                tallies.push(line.counts);
            }
        }
    }
    tallies
}

/// Takes each ledger's counts once, and joins the ledgers of one session.
fn as_sessions(mut parts: Vec<Tally>) -> Vec<Tally> {
    // A ledger that is removed while it is read seems to have no rules, so the fuller counts win a tie.
    parts.sort_by_key(|part| (part.updated_at, part.rules.len()));
    let mut ledgers = BTreeMap::new();
    for part in parts {
        ledgers.insert((part.host.clone(), part.session.clone(), part.started_at), part);
    }
    let mut sessions: Vec<Tally> = Vec::new();
    for part in ledgers.into_values() {
        match sessions.last_mut() {
            Some(last) if last.host == part.host && last.session == part.session => last.add(&part),
            _ => sessions.push(part),
        }
    }
    sessions
}

fn folder(state: &Path) -> PathBuf {
    state.join("counts")
}

fn file_in(day: &Path, repository: Digest) -> PathBuf {
    day.join(format!("{repository}.jsonl"))
}

fn days(state: &Path) -> Vec<(Date, PathBuf)> {
    let folder = folder(state);
    let names = files::entries(&folder).into_iter();
    names.filter_map(|(name, _)| Some((name.parse().ok()?, folder.join(name)))).collect()
}

fn day_of(millis: u64) -> Date {
    let time = jiff::Timestamp::from_millisecond(millis as i64).unwrap_or_default();
    TimeZone::UTC.to_datetime(time).date()
}
