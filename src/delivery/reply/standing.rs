//! This module builds the text that goes with every request, in a host that lets a hook add to a request.
//!
//! Such a channel keeps nothing, so the text is recomputed each time, on a copy of the context. The text stays the same
//! until a rule changes, and only then does the ledger grow.

use std::collections::BTreeMap;

use crate::base::Digest;
use crate::delivery::decider::Decider;
use crate::delivery::host::event::{Channel, Reply};
use crate::delivery::open::start_files;
use crate::delivery::state::context::Context;
use crate::delivery::state::entry::Entry;
use crate::delivery::state::record::{Act, Receipt, Record};
use crate::delivery::{render, select, send};

pub fn reply(decider: &mut Decider<'_>) -> Reply {
    let inputs = decider.inputs;
    let history = Context { standing: BTreeMap::new(), ..decider.context().clone() };
    let mut trial = Decider::new(inputs, decider.candidates, history);
    if inputs.capabilities.rereads_for_each_request {
        start_files::read_again(&mut trial);
    }
    start_files::credit_the_opening(&mut trial);
    select::record_pending_rules(&mut trial);
    let channel = inputs.event.say.unwrap_or(Channel::UNCAPPED);
    let draft = render::draft(&trial.pending(), trial.context().untold_notes(), channel, "", 0);

    let is_in_history =
        |entry: &Entry| entry.pending.is_empty() && decider.context().entries.get(&entry.key) == Some(entry);
    let standing: Vec<Entry> =
        trial.context().entries.values().filter(|entry| !is_in_history(entry)).cloned().collect();
    if !standing.iter().eq(decider.context().standing.values()) {
        decider.out.texts.append(&mut trial.out.texts);
        decider.record(Record::Standing(standing));
    }

    let last_text = decider.context().standing_text.unwrap_or(Digest::of(""));
    if last_text != Digest::of(&draft.text) {
        let receipt = send::receipt(decider, Act::Standing, &draft.text);
        // The user gets the notice only once, when the text for the model changes.
        decider.out.notice = trial.out.notice.take();
        decider.record(Record::Replied(Receipt { rules: draft.rules, ..receipt }));
    }

    // An alert goes with one request only.
    let (alerts, count) = send::alerts(decider, channel, &draft.text);
    if count > 0 {
        let receipt = send::receipt(decider, Act::Delivery, &alerts);
        decider.record(Record::Replied(Receipt { alerts: count, ..receipt }));
    }
    let text = Reply::joined(&draft.text, &alerts);
    if text.is_empty() { Reply::Silent } else { Reply::Say(text) }
}
