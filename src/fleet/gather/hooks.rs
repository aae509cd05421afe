//! This module finds out whether each host's hooks work.

use super::checkouts::Checkout;
use crate::base::User;
use crate::fleet::record::{self, Label};
use crate::hosts::installation::{Entries, Installation};
use crate::hosts::setup::Level;
use crate::hosts::{Host, Place};
use crate::ledger::failures;
use crate::ledger::history::Past;

/// The times include personal projects' sessions, so the record gives them only to the hour.
const HOUR: u64 = 60 * 60 * 1000;

/// `sessions` are all of the user's, newest first.
pub fn of(host: &'static Host, user: &User, sessions: &[Past], checkouts: &[Checkout]) -> record::Host {
    let mut installation = Installation::of(host, user);
    if installation.level.is_none()
        && let Some(entries) = in_every_checkout(host, user, checkouts)
    {
        installation.level = Some(Level::Project);
        installation.troubles.extend(entries.into_iter().filter_map(|entries| entries.trouble));
    }

    let last_ran = sessions.iter().find(|past| past.host == host.name()).map(|past| past.updated_at);
    let failure = failures::last(user, host.name());
    let mut obstacle = installation.troubles.first().map(|trouble| trouble.kind);
    if failure.as_ref().is_some_and(|failure| failure.still_counts(last_ran)) {
        obstacle = obstacle.or(Some(record::Host::FAILING));
    }
    let to_the_hour = |at: u64| at - at % HOUR;
    record::Host {
        host: host.name().into(),
        found: installation.is_found,
        installed: installation.level.is_some(),
        scope: installation.level.and_then(|level| serde_json::json!(level).as_str().map(Label::from)),
        works: installation.level.is_some() && obstacle.is_none(),
        obstacle: obstacle.map(Label::from),
        last_ran: last_ran.map(to_the_hour),
        last_failed: failure.map(|failure| to_the_hour(failure.at)),
    }
}

/// Returns the entries that the projects commit for a host, unless one of them has none.
fn in_every_checkout(host: &'static Host, user: &User, checkouts: &[Checkout]) -> Option<Vec<Entries>> {
    if checkouts.is_empty() {
        return None;
    }
    let inspect =
        |checkout: &Checkout| Entries::inspect(host, Place::new(&checkout.stack.project, user), Level::Project);
    checkouts.iter().map(|checkout| inspect(checkout).ok()?).collect()
}
