//! This module tells the model of a staged rule's findings. Nothing was stopped, and the words must not suggest it.

use super::frame::brief;
use super::stops::{Match, cause, list};
use crate::checks::Finding;

/// Every warning starts with this phrase.
pub const WARNS: &str = "inforce warns";

/// This says what has broken the rule.
#[derive(Clone, Copy)]
pub enum Occasion {
    Call,
    Change,
    Turn,
}

pub fn warning(findings: &[&Finding<'_>], occasion: Occasion) -> String {
    let (subject, advice) = match occasion {
        Occasion::Call => {
            ("a call of yours goes", "Do not make the call again because of this, but keep the rule from now on.")
        }
        Occasion::Change => (
            "what changed while your command ran goes",
            "If the change is yours, put it right where that loses no work, and keep the rule from now on.",
        ),
        Occasion::Turn => ("your last turn went", "See to it if it still matters, and keep the rule from now on."),
    };
    let lead = format!("{WARNS} that {subject} against a rule. That rule only warns for now. {advice}");
    lead + &list(findings.iter().map(|finding| with_rule(finding)).collect())
}

/// Returns a finding as a clause that names its rule.
fn with_rule(finding: &Finding<'_>) -> String {
    let cause = cause(finding, Match::Hidden);
    let id = finding.rule.map(|rule| brief(&rule.id, 60)).unwrap_or_default();
    if cause.contains(&format!("rule {id}")) { cause } else { format!("{id}: {cause}") }
}
