//! Short rules that the catalogue quotes in full. The model has their text, so a hold would only cost a turn.

use super::candidate::Candidate;
use super::decider::Decider;
use super::inputs::Relation;
use super::render;
use crate::rules::Key;

/// Stands for the catalogue among the rules that the model has not seen yet.
pub fn catalogue_key() -> Key {
    Key::new("catalogue", Some("notes"))
}

/// Whether the model has read a line of the catalogue with this rule's current scope and all of its text.
pub fn has_been_read(decider: &Decider<'_>, candidate: &Candidate<'_>) -> bool {
    let context = decider.context();
    if candidate.checkout.relation != Relation::Home || !render::is_quoted_in_full(candidate.rule) {
        return false;
    }
    if context.unseen.contains(&catalogue_key()) {
        return false;
    }
    // A request channel sends all of the notes with each request.
    let is_in_each_request = decider.inputs.habits.has_request_channel && context.standing_text.is_some();
    let sent = if is_in_each_request { &context.notes[..] } else { &context.notes[..context.told] };
    sent.contains(&render::decision(candidate.rule, true))
}
