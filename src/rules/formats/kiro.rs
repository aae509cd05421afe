//! Reads `.kiro/steering/`. The `inclusion` key decides when a rule applies, and a rule without it always applies.

use super::{Format, Layout, require_globs};
use crate::rules::{Mode, When};

const INCLUSIONS: [(&str, When); 4] =
    [("always", When::Always), ("fileMatch", When::Paths), ("auto", When::OnDemand), ("manual", When::Manual)];

pub static STEERING: Format = Format {
    layout: Layout::Tree { folder: ".kiro/steering", endings: &[".md"], skip: &[] },
    owner: Some("kiro"),
    has_references: true,
    keys: &["fileMatchPattern", "inclusion", "description", "name"],
    read: Some(|rule, faults| {
        match rule.front.choice("inclusion", &INCLUSIONS)? {
            None | Some(When::Always) => {}
            Some(When::Paths) => require_globs("fileMatchPattern", rule, faults)?,
            Some(When::OnDemand) => rule.mode = Mode::OnDemand,
            Some(When::Manual | When::Commands) => rule.mode = Mode::Manual,
        }
        Ok(())
    }),
    ..Format::PLAIN
};
