//! Findings about what has happened already. Each waits in the context for the next channel, and is said once.

use super::decider::Decider;
use super::findings;
use super::record::Record;
use super::render::{notices, stops};
use crate::checks::{Finding, Response};

pub fn enter(decider: &mut Decider<'_>) {
    let inputs = decider.inputs;
    findings::record(decider, &findings::with_response(inputs.findings, Response::Resolve));
    let is_alert = |finding: &&Finding<'_>| matches!(finding.response, Response::Alert { .. });
    let found: Vec<&Finding<'_>> = inputs.findings.iter().filter(is_alert).collect();
    if found.is_empty() {
        return;
    }
    findings::record(decider, &found);
    let (quotes, _) = findings::quote(decider, &found);
    decider.record(Record::Alerted(stops::alert(&found) + &quotes));
    decider.out.notice = notices::alert(&found);
}
