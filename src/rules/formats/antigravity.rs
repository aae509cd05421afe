//! Reads Antigravity's `.agents/rules/` and the older `.agent/rules/`. `trigger` works as it does in Windsurf.

use super::{Format, Layout, cursor, scope_by, windsurf};
use crate::rules::{Fault, Rule};

const fn rules(folder: &'static str) -> Format {
    Format {
        layout: Layout::Tree { folder, endings: &[".md"], skip: &[] },
        owner: Some("antigravity"),
        keys: &["globs", "trigger", "description", "alwaysApply", "paths"],
        read: Some(read),
        ..Format::PLAIN
    }
}

pub static RULES: Format = rules(".agents/rules");
pub static OLD_RULES: Format = rules(".agent/rules");

/// Teams also keep files here that they link or import for other tools, so a missing `trigger` is no fault.
fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if windsurf::by_trigger(rule, faults)? || scope_by("paths", rule, faults)? {
        return Ok(());
    }
    cursor::read(rule, faults)
}
