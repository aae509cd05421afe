//! Reads `.continue/rules/`. The format is like Cursor's, except that a rule with neither `alwaysApply` nor `globs`
//! always applies.

use super::{Format, Layout, on_request, scope_by};
use crate::rules::frontmatter::Value;
use crate::rules::{Fault, Mode, Rule};

pub static RULES: Format = Format {
    layout: Layout::Tree { folder: ".continue/rules", endings: &[".md"], skip: &[] },
    owner: Some("continue"),
    keys: &["globs", "description", "alwaysApply", "regex", "name", "invokable"],
    read: Some(read),
    ..Format::PLAIN
};

fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    // An invokable rule is a prompt that the user calls by name.
    if rule.front.flag("invokable")? == Some(true) {
        rule.mode = Mode::Manual;
        return Ok(());
    }
    let always = rule.front.flag("alwaysApply")?;
    if always == Some(true) {
        return Ok(());
    }
    let has_globs = scope_by("globs", rule, faults)?;
    // `regex` limits a rule to files with certain contents. We do not test contents and never widen a rule, so it
    // becomes on-demand.
    if rule.front.field("regex").is_some_and(|field| field.value != Value::Empty) {
        rule.mode = Mode::OnDemand;
    } else if !has_globs && always == Some(false) {
        on_request(rule);
    }
    Ok(())
}
