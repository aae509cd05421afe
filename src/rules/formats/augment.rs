//! Reads `.augment/rules/`. The `type` key decides when a rule applies, and a rule without it always applies.

use super::{Format, Layout};
use crate::rules::Mode;

/// `always` and `auto` are what Augment's editor calls the first two.
const TYPES: [(&str, Mode); 5] = [
    ("always_apply", Mode::Automatic),
    ("agent_requested", Mode::OnDemand),
    ("manual", Mode::Manual),
    ("always", Mode::Automatic),
    ("auto", Mode::OnDemand),
];

pub static RULES: Format = Format {
    layout: Layout::Tree { folder: ".augment/rules", endings: &[".md"], skip: &[] },
    owner: Some("augment"),
    keys: &["type", "description"],
    read: Some(|rule, _| {
        rule.mode = rule.front.choice("type", &TYPES)?.unwrap_or(Mode::Automatic);
        Ok(())
    }),
    ..Format::PLAIN
};
