//! This module finds the libraries, the commits and the version that every machine should have. It goes by the records alone, since a
//! merge fetches nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::clock::Clock;
use crate::fleet::record::{Label, Library, Record};

/// A version counts as rolled out once one machine in this many has it or a later one. Otherwise one person who tries
/// a new release would put a whole company behind.
const ROLLED_OUT: usize = 10;

/// Commits are compared only within one track. A pilot follows another ref, and each repository has its own pin.
#[derive(PartialEq, Eq, Hash)]
struct Track {
    name: Label,
    git_ref: Option<Label>,
    scope: Label,
    repository: Option<Label>,
}

impl Track {
    fn of(library: &Library) -> Self {
        let Library { name, git_ref, scope, repository, .. } = library.clone();
        Self { name, git_ref, scope, repository }
    }
}

/// Of two commits, the one with the later times is the newer.
type Times = (Option<u64>, Option<u64>);

pub struct Latest {
    commits: HashMap<Track, (Times, Label)>,
    version: Option<Version>,
    /// These libraries are managed on most machines, so one that lacks them has been missed.
    pub usual_libraries: Vec<Label>,
}

impl Latest {
    pub fn of(records: &[Record], clock: Clock) -> Self {
        let mut commits: HashMap<Track, (Times, Label)> = HashMap::new();
        for record in records.iter().filter(|record| !clock.is_far_ahead(record.at)) {
            for library in record.libraries.iter().filter(|library| library.in_force) {
                let Some(commit) = &library.commit else { continue };
                let candidate = (times_of(library, clock), commit.clone());
                let newest = commits.entry(Track::of(library)).or_insert_with(|| candidate.clone());
                if candidate > *newest {
                    *newest = candidate;
                }
            }
        }
        Self { commits, version: rolled_out(records), usual_libraries: usual_libraries(records) }
    }

    /// Returns the commit that a library should be at, if it is at another.
    pub fn commit_after(&self, library: &Library) -> Option<&Label> {
        let (_, newest) = self.commits.get(&Track::of(library))?;
        let is_behind = library.in_force && !library.clone_is_gone && library.commit.as_ref() != Some(newest);
        if is_behind { Some(newest) } else { None }
    }

    /// Returns the version that a machine should have, if it has an earlier one.
    pub fn version_after(&self, installed: &str) -> Option<&Label> {
        let wanted = self.version.as_ref()?;
        if Version::parse(installed).numbers < wanted.numbers { Some(&wanted.written) } else { None }
    }
}

fn usual_libraries(records: &[Record]) -> Vec<Label> {
    let mut machines: BTreeMap<&Label, usize> = BTreeMap::new();
    for record in records {
        let managed = record.libraries.iter().filter(|library| library.is_managed());
        for name in managed.map(|library| &library.name).collect::<BTreeSet<_>>() {
            *machines.entry(name).or_default() += 1;
        }
    }
    machines.retain(|_, machines| *machines * 2 > records.len());
    machines.into_keys().cloned().collect()
}

fn times_of(library: &Library, clock: Clock) -> Times {
    let updated_at = clock.believed(library.updated_at);
    if library.is_managed() {
        // The machine that updated last has seen where the ref points now, even after a rollback.
        (updated_at, None)
    } else {
        // A pin may be fetched long after it was made, so the commit's own date comes first.
        (clock.believed(library.committed_at), updated_at)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    numbers: Vec<u64>,
    pub written: Label,
}

impl Version {
    /// Reads the leading numbers. A suffix such as `-rc.1` is ignored.
    pub fn parse(written: &str) -> Self {
        let release = written.split(['-', '+']).next().unwrap_or_default();
        Self { numbers: release.split('.').map_while(|part| part.parse().ok()).collect(), written: written.into() }
    }
}

/// Counts the machines that have each version.
pub fn versions(records: &[Record]) -> BTreeMap<Version, usize> {
    let mut machines = BTreeMap::new();
    for record in records {
        *machines.entry(Version::parse(&record.inforce)).or_default() += 1;
    }
    machines
}

fn rolled_out(records: &[Record]) -> Option<Version> {
    let mut with_it_or_later = 0;
    for (version, machines) in versions(records).into_iter().rev() {
        with_it_or_later += machines;
        if with_it_or_later * ROLLED_OUT >= records.len() {
            return Some(version);
        }
    }
    None
}
