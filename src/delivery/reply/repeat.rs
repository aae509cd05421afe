//! Recognises a call that has been stopped already. A host that has our hooks twice, such as the administrator's and the
//! user's, shows each call to both entries.

use crate::base::Digest;
use crate::delivery::decider::Decider;
use crate::delivery::state::record::{Held, Record};

/// Returns a name for this one call, and another for this entry's answer to it. A retry has other names.
fn names(decider: &Decider<'_>) -> Option<[Digest; 2]> {
    let event = decider.inputs.event;
    let occasion = event.id.as_ref().or(event.timestamp.as_ref())?;
    let call = format!("stop {occasion} {}", Held::of(event).content);
    Some([Digest::of(&call), Digest::of(format!("{call} {}", event.entry))])
}

pub fn record_stop(decider: &mut Decider<'_>) {
    for name in names(decider).into_iter().flatten() {
        decider.record(Record::Counted(name));
    }
}

/// Checks whether the call has its receipt. The entry gives the same answer again, and records nothing.
pub fn was_stopped(decider: &Decider<'_>) -> bool {
    names(decider).is_some_and(|[call, _]| decider.context().counted.contains(&call))
}

/// Checks whether this entry should stay silent, in a host that gives calls no id and may show every entry's answer.
///
/// Two equal calls can have the same timestamp. So the entry that stopped the first never stays silent for the second.
pub fn was_stopped_by_another_entry(decider: &Decider<'_>) -> bool {
    let event = decider.inputs.event;
    let counted = &decider.context().counted;
    if event.id.is_some() || event.deny.is_none() || counted.is_empty() {
        return false;
    }
    names(decider).is_some_and(|[call, answer]| counted.contains(&call) && !counted.contains(&answer))
}
