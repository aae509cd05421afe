//! This module lists who switched what off, and why.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::fleet::record::{Label, Record, SwitchOff};

/// A lift is one time that a user switched something off.
#[derive(Debug, Serialize)]
pub struct Lift {
    pub machine: Label,
    pub user: Label,
    /// This is `None` if it happened before the record's period.
    pub at: Option<u64>,
    #[serde(flatten)]
    pub what: SwitchOff,
    pub still_off: bool,
}

/// Returns the lifts of managed rules first. Within that, what is still off comes first, and then the newest.
pub fn of(records: &[Record], now: u64) -> Vec<Lift> {
    let mut lifts = Vec::new();
    for record in records {
        let mut add = |at: Option<u64>, what: SwitchOff, was_off: bool| {
            let still_off = was_off && what.until.is_none_or(|until| until > now);
            lifts.push(Lift { machine: record.machine.clone(), user: record.user.clone(), at, what, still_off });
        };
        // A switch that is off is listed once, with its newest use.
        let mut without_use: BTreeSet<&SwitchOff> = record.switches.iter().collect();
        let mut uses: Vec<_> = record.switch_uses.iter().filter(|used| !used.on).collect();
        uses.sort_by_key(|used| Reverse(used.at));
        for used in uses {
            add(Some(used.at), used.what.clone(), without_use.remove(&used.what));
        }
        for what in without_use {
            add(None, what.clone(), true);
        }
    }
    lifts.sort_by_key(|lift| Reverse((lift.what.until.is_some(), lift.still_off, lift.at)));
    lifts
}
