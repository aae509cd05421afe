//! This module sends pending text through a channel, and writes the receipt.

use super::catalogue;
use super::decider::Decider;
use super::host::event::{Answer, Channel, EventKind, Reply};
use super::render::{self, Draft};
use super::state::record::{Act, Receipt, Record};
use crate::base::{Digest, text};
use crate::rules::Key;

/// A receipt lists at most this many paths of a call that was stopped.
const MAX_PATHS: usize = 20;

/// Sends as much of the pending text as fits. The result is empty if nothing is pending.
pub fn deliver(decider: &mut Decider<'_>, channel: Channel) -> String {
    let draft = draft(decider, channel, "");
    if !draft.text.is_empty() {
        let receipt = receipt(decider, Act::Delivery, &draft.text);
        record_sent(decider, &draft, receipt);
    }
    draft.text
}

/// Drafts as much of the pending text as fits beside `lead`.
pub fn draft(decider: &Decider<'_>, channel: Channel, lead: &str) -> Draft {
    let context = decider.context();
    // Where there is a request channel, the notes go through that.
    let notes = if decider.inputs.capabilities.has_request_channel { &[] } else { context.untold_notes() };
    let (alerts, count) = alerts(decider, channel, lead);
    let draft = render::draft(&decider.pending(), notes, channel, &Reply::joined(lead, &alerts), context.parts);
    Draft { text: Reply::joined(&alerts, &draft.text), alerts: count, ..draft }
}

/// Returns the waiting alerts and warnings that fit beside `lead`, and their number.
pub fn alerts(decider: &Decider<'_>, channel: Channel, lead: &str) -> (String, usize) {
    let mut text = String::new();
    let mut count = 0;
    let context = decider.context();
    // A warning waits until its call has run. It does go with a hold, since some hosts have no other channel.
    let is_before_a_call = matches!(decider.inputs.event.kind, EventKind::Before(_));
    let must_wait = is_before_a_call && lead.is_empty() && decider.inputs.remembers;
    let warnings = if must_wait { &[][..] } else { &context.warnings };
    for alert in context.alerts.iter().chain(warnings.iter().map(|warning| &warning.text)) {
        let longer = Reply::joined(&text, alert);
        if channel.measure(&Reply::joined(lead, &longer)) <= channel.room() {
            text = longer;
        } else if count == 0 && channel.room() > 0 {
            // An alert lists its findings first, so only the end of a rule's text is lost. No character takes more than
            // four units of room.
            text = text::shorten(alert, channel.room().saturating_sub(lead.len()) / 4);
        } else {
            break;
        }
        count += 1;
    }
    (text, count)
}

/// Records that a draft was sent.
pub fn record_sent(decider: &mut Decider<'_>, draft: &Draft, receipt: Receipt) {
    let at_start = matches!(decider.inputs.event.kind, EventKind::Start(_));
    decider.record(Record::Replied(Receipt {
        rules: draft.rules.clone(),
        notes: draft.notes,
        alerts: draft.alerts,
        at_start,
        ..receipt
    }));
    let mut keys: Vec<Key> = draft.rules.iter().map(|sent| sent.key.clone()).collect();
    if draft.notes > 0 {
        keys.push(catalogue::catalogue_key());
    }
    mark_unseen(decider, keys);
}

/// Marks rules as unseen. The model does not see text that comes with a call until it answers again.
pub fn mark_unseen(decider: &mut Decider<'_>, keys: Vec<Key>) {
    let event = decider.inputs.event;
    if keys.is_empty() || event.call().is_none() {
        return;
    }
    match &event.answer {
        Answer::Unmarked => {}
        Answer::Signalled => decider.record(Record::Unseen { keys, stamp: None }),
        Answer::Stamped(stamp) => decider.record(Record::Unseen { keys, stamp: Some(stamp.clone()) }),
    }
}

/// Stores a reply's text and returns a receipt for it, with its rules not yet listed.
pub fn receipt(decider: &mut Decider<'_>, act: Act, text: &str) -> Receipt {
    let stopped = decider.inputs.checkouts().flat_map(|checkout| checkout.touches).filter(|touch| match act {
        Act::Delivery | Act::Standing | Act::GoOn => false,
        Act::Hold => true,
        Act::Refusal | Act::Ask => touch.writes,
    });
    let paths = stopped.take(MAX_PATHS).map(|touch| touch.path.clone()).collect();
    decider.out.texts.push(text.to_owned());
    Receipt {
        act,
        text: Digest::of(text),
        chars: text.chars().count(),
        rules: Vec::new(),
        notes: 0,
        alerts: 0,
        paths,
        call: None,
        at_start: false,
    }
}
