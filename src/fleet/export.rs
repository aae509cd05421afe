//! This module exports the receipts of every project that uses a library, as OpenTelemetry log records.
//!
//! They tell less than one project's export, since a timer sends them and nobody reads them first. A rule is named only
//! if it is shared. Typed rules are left out, and so are those of a repository without a library.

use std::iter;
use std::ops::Range;

use serde_json::{Value, json};

use super::gather::reach::Reach;
use super::gather::switches;
use super::identity::Identity;
use super::record::SwitchUse;
use crate::base::{Digest, Result, User};
use crate::delivery::{By, LibraryUse, SharedRule, UsedLibrary};
use crate::ledger::history;
use crate::ledger::switch_receipts::SwitchReceipt;
use crate::ledger::tally::{Reader, Timeline, is_foreign};
use crate::query::receipts::otlp::{self, attribute};
use crate::rules::Key;

/// A file's modification time lags slightly behind the clock, but by less than this many milliseconds.
const FILE_TIME_LAG: u64 = 60_000;

/// Passes each `ExportLogsServiceRequest` for a period to `send`.
pub fn requests(user: &User, period: &Range<u64>, mut send: impl FnMut(Value)) -> Result<()> {
    let identity = Identity::of(user)?;
    let reach = Reach::of_this_machine();
    let mut reader = Reader::new();
    for past in history::all(user).iter().rev() {
        if past.updated_at + FILE_TIME_LAG < period.start {
            continue;
        }
        let mut timeline = reader.timeline(past);
        remove_what_is_private(&mut timeline);
        for part in iter::once(&timeline).chain(&timeline.elsewhere) {
            of_session(part, &identity, &reach, period).into_iter().for_each(&mut send);
        }
    }
    for receipt in switches::shared_receipts(user, &reach).iter().filter(|receipt| period.contains(&receipt.at)) {
        otlp::requests(&resource(&identity, &receipt.library_use), &[of_switch(receipt, &identity)])
            .for_each(&mut send);
    }
    Ok(())
}

fn of_session(timeline: &Timeline, identity: &Identity, reach: &Reach, period: &Range<u64>) -> Vec<Value> {
    let mut requests = Vec::new();
    // A library can be updated, added or removed during a session.
    for (position, (start, library_use)) in timeline.library_uses.iter().enumerate() {
        if !reach.covers(library_use) {
            continue;
        }
        let end = timeline.library_uses.get(position + 1).map_or(u64::MAX, |(next, _)| *next);
        let within = period.start.max(*start)..period.end.min(end);
        let name = |key: &Key, _: &str| Some(naming(&key.id, timeline.shared_rules.get(&key.id)?, library_use));
        requests.extend(otlp::requests(&resource(identity, library_use), &otlp::records(timeline, &within, &name)));
    }
    requests
}

fn of_switch(receipt: &SwitchReceipt, identity: &Identity) -> Value {
    let SwitchUse { at, on, what } = switches::as_use(receipt);
    let uid = Digest::of(json!([identity.machine, identity.user, at, on, what]).to_string());
    let mut attributes = vec![attribute("log.record.uid", uid.to_string()), attribute("inforce.switch.on", on)];
    attributes.extend(what.switch.as_deref().map(|name| attribute("inforce.switch.name", name)));
    attributes.extend(what.reason.as_deref().map(|reason| attribute("inforce.switch.reason", reason)));
    attributes.extend(what.until.map(|until| attribute("inforce.switch.until", until)));
    if let (Some(id), Some(shared)) = (&receipt.rule, &receipt.shared_rule) {
        attributes.extend(naming(id, shared, &receipt.library_use));
    }
    otlp::log_record(at, "switch", !on, attributes)
}

fn remove_what_is_private(timeline: &mut Timeline) {
    for conversation in timeline.elsewhere.iter_mut().flat_map(|part| &mut part.contexts) {
        conversation.events.retain(|event| !event.rules.is_empty() || event.finding.is_some());
    }
    for conversation in &mut timeline.contexts {
        conversation.events.retain_mut(|event| {
            let had_rules = !event.rules.is_empty();
            event.rules.retain(|arrival| arrival.by != By::Person && !is_foreign(&arrival.key));
            let has_lost_its_rules = had_rules && event.rules.is_empty();
            !has_lost_its_rules && !event.finding.as_ref().is_some_and(|finding| is_foreign(&finding.key))
        });
    }
}

fn naming(id: &str, shared: &SharedRule, library_use: &LibraryUse) -> Vec<Value> {
    let mut attributes = vec![attribute("inforce.rule.id", id)];
    if let Some(library) = library_use.libraries.iter().find(|library| Some(&library.name) == shared.library.as_ref()) {
        attributes.push(attribute("inforce.library.name", library.name.as_str()));
        attributes.extend(library.commit.as_deref().map(|commit| attribute("inforce.library.commit", commit)));
    }
    attributes
}

fn resource(identity: &Identity, library_use: &LibraryUse) -> Vec<Value> {
    let with_commit = |library: &UsedLibrary| match &library.commit {
        Some(commit) => format!("{}@{commit}", library.name),
        None => library.name.clone(),
    };
    let in_force = library_use.libraries.iter().filter(|library| library.is_in_force);
    let mut attributes = vec![
        attribute("host.name", identity.machine.as_str()),
        attribute("user.name", identity.user.as_str()),
        attribute("inforce.libraries", in_force.map(with_commit).collect::<Vec<_>>()),
    ];
    if let Some(remote) = &library_use.repository {
        attributes.push(attribute("inforce.repository", remote.as_str()));
        // OpenTelemetry asks for the address at which a browser finds the repository, and for its name alone.
        attributes.push(attribute("vcs.repository.url.full", format!("https://{remote}")));
        attributes.push(attribute("vcs.repository.name", remote.rsplit('/').next().unwrap_or(remote)));
    }
    attributes
}
