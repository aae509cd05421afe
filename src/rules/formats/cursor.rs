//! Reads `.cursor/rules/`. The first of `alwaysApply`, `globs` and `description` that is set decides when a rule
//! applies. With none of them, the rule is manual.

use super::{Format, Layout, on_request, scope_by};
use crate::rules::{Fault, Rule};

pub static RULES: Format = Format {
    layout: Layout::Tree { folder: ".cursor/rules", endings: &[".mdc"], skip: &[] },
    owner: Some("cursor"),
    keys: &["globs", "description", "alwaysApply"],
    read: Some(read),
    ..Format::PLAIN
};

pub(super) fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if rule.front.flag("alwaysApply")? != Some(true) && !scope_by("globs", rule, faults)? {
        on_request(rule);
    }
    Ok(())
}
