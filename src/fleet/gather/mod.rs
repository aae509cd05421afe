//! This module makes the record of this machine, for the user who runs it.
//!
//! A record is built from what may leave the machine, and never by removing things from a fuller answer. So a field
//! that is added elsewhere cannot leak through it.

mod checkouts;
mod counts;
mod hooks;
mod libraries;
pub(super) mod reach;
pub(super) mod switches;

use std::mem;

use self::reach::Reach;
use super::identity::Identity;
use super::record::{Record, VERSION};
use crate::base::{Result, User};
use crate::hosts;
use crate::ledger::{self, history, tally};

/// Counts the sessions that were active at or after `since`.
pub fn record(user: &User, since: u64) -> Result<Record> {
    let identity = Identity::of(user)?;
    let at = ledger::now();
    let sessions = history::all(user);
    let reach = Reach::of_this_machine();
    let receipts = switches::shared_receipts(user, &reach);
    let checkouts = checkouts::find(user, &sessions, &receipts, since);
    let recent_receipts: Vec<_> = receipts.iter().filter(|receipt| receipt.at >= since).collect();
    let mut tallies = tally::of_machine(user, &sessions, since);
    let elsewhere: Vec<_> = tallies.iter_mut().flat_map(|tally| mem::take(&mut tally.elsewhere)).collect();
    tallies.extend(elsewhere);
    tallies.retain(|tally| reach.covers(&tally.library_use));
    tallies.sort_by_key(|tally| tally.updated_at);

    Ok(Record {
        version: VERSION,
        machine: identity.machine.into(),
        user: identity.user.into(),
        at,
        inforce: env!("CARGO_PKG_VERSION").into(),
        since,
        hosts: hosts::ALL.into_iter().map(|host| hooks::of(host, user, &sessions, &checkouts)).collect(),
        libraries: libraries::of(user, &checkouts, &tallies, at),
        switches: switches::off_now(user, &checkouts, &receipts),
        switch_uses: recent_receipts.iter().copied().map(switches::as_use).collect(),
        repositories: counts::by_repository(&tallies, &recent_receipts),
    })
}
