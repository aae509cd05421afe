//! This module joins the records of many machines. The fields are those of `report --merge --json`, so they are a
//! contract.
//!
//! Each step passes over the records once, so the work grows with their number and no faster.

mod clock;
mod latest;
mod problems;
mod rules;
mod spread;
mod switches;

use std::collections::BTreeMap;

use serde::Serialize;

use self::clock::Clock;
use self::latest::Latest;
pub use self::problems::{Problem, State};
use self::problems::{Problems, Trouble};
pub use self::rules::{RepositoryTotal, RuleTotal};
pub use self::spread::{HostSpread, LibrarySpread, VersionSpread};
pub use self::switches::Lift;
use super::record::{Label, Record};

#[derive(Debug, Serialize)]
pub struct Fleet {
    /// The records were merged at this time.
    pub at: u64,
    pub covered: usize,
    pub behind: usize,
    pub broken: usize,
    pub problems: Vec<Problem>,
    pub hosts: Vec<HostSpread>,
    pub libraries: Vec<LibrarySpread>,
    pub versions: Vec<VersionSpread>,
    pub switches: Vec<Lift>,
    pub sessions: usize,
    pub rules: Vec<RuleTotal>,
    pub repositories: Vec<RepositoryTotal>,
    /// There is one for each machine and user.
    pub machines: Vec<Machine>,
}

#[derive(Debug, Serialize)]
pub struct Machine {
    pub state: State,
    pub problems: Vec<String>,
    #[serde(flatten)]
    pub record: Record,
}

impl Fleet {
    pub fn new(records: Vec<Record>, now: u64) -> Self {
        let clock = Clock { now };
        let (records, troubles): (Vec<Record>, Vec<Option<Trouble>>) = newest_of_each(records, clock).unzip();
        let latest = Latest::of(&records, clock);
        let repositories = rules::by_repository(&records);
        let mut fleet = Self {
            at: now,
            covered: 0,
            behind: 0,
            broken: 0,
            problems: Vec::new(),
            hosts: spread::of_hosts(&records),
            libraries: spread::of_libraries(&records, &latest),
            versions: spread::of_versions(&records, &latest),
            switches: switches::of(&records, now),
            sessions: repositories.iter().map(|repository| repository.sessions).sum(),
            rules: rules::by_rule(&records, &latest, clock),
            repositories,
            machines: Vec::new(),
        };

        let mut problems = Problems::default();
        for (record, of_choice) in records.into_iter().zip(troubles) {
            let mut troubles = problems::of(&record, &latest, clock);
            troubles.extend(of_choice);
            let state = troubles.iter().map(|trouble| trouble.kind.state()).min().unwrap_or(State::Covered);
            match state {
                State::Broken => fleet.broken += 1,
                State::Behind => fleet.behind += 1,
                State::Covered => fleet.covered += 1,
            }
            let messages = troubles.iter().map(|trouble| trouble.message.clone()).collect();
            problems.add(&record, troubles);
            fleet.machines.push(Machine { state, problems: messages, record });
        }
        fleet.problems = problems.finish();
        fleet
    }
}

/// Keeps one record for each machine and user, in the order of their names.
///
/// A record from the future would hide every later one for years, so any other record wins over it. The machine then
/// gets a trouble, because the record that was passed over may really be its newest.
fn newest_of_each(records: Vec<Record>, clock: Clock) -> impl Iterator<Item = (Record, Option<Trouble>)> {
    let mut by_name: BTreeMap<(Label, Label), Vec<Record>> = BTreeMap::new();
    for record in records {
        by_name.entry((record.machine.clone(), record.user.clone())).or_default().push(record);
    }
    by_name.into_values().filter_map(move |records| {
        let has_future = records.iter().any(|record| clock.is_far_ahead(record.at));
        let newest = records.into_iter().max_by_key(|record| (!clock.is_far_ahead(record.at), record.at))?;
        Some((newest, has_future.then(problems::wrong_clock)))
    })
}
