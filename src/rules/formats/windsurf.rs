//! Reads `.windsurf/rules/` and the newer `.devin/rules/`. The `trigger` key decides when a rule applies. A file
//! without it is assumed to be copied from Cursor.

use super::{Format, Layout, cursor, require_globs};
use crate::rules::{Code, Fault, Mode, Rule, When};

const TRIGGERS: [(&str, When); 4] =
    [("always_on", When::Always), ("glob", When::Paths), ("model_decision", When::OnDemand), ("manual", When::Manual)];

const fn rules(folder: &'static str, owner: &'static str) -> Format {
    Format {
        layout: Layout::Tree { folder, endings: &[".md"], skip: &[] },
        owner: Some(owner),
        keys: &["globs", "trigger", "description", "alwaysApply"],
        read: Some(read),
        ..Format::PLAIN
    }
}

pub static RULES: Format = rules(".windsurf/rules", "windsurf");
pub static DEVIN_RULES: Format = rules(".devin/rules", "devin");

fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if by_trigger(rule, faults)? {
        return Ok(());
    }
    let message = "there is no `trigger`, so this is read as a Cursor rule";
    let help = "add `trigger: always_on`, `glob`, `model_decision` or `manual`";
    faults.push(Fault::warning(Code::TriggerMissing, message, help));
    cursor::read(rule, faults)
}

/// Applies a rule's `trigger`, and returns whether it has one.
pub(super) fn by_trigger(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<bool, Fault> {
    let Some(when) = rule.front.choice("trigger", &TRIGGERS)? else { return Ok(false) };
    match when {
        When::Always => {}
        When::Paths => require_globs("globs", rule, faults)?,
        When::OnDemand => rule.mode = Mode::OnDemand,
        When::Manual | When::Commands => rule.mode = Mode::Manual,
    }
    Ok(true)
}
