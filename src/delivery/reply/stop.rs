//! This module turns a call's findings into a refusal, or into a question for the user.

use super::{findings, repeat};
use crate::base::Digest;
use crate::checks::{Finding, Force, Response};
use crate::delivery::decider::Decider;
use crate::delivery::host::event::EventKind;
use crate::delivery::moment::Moment;
use crate::delivery::render::stops::{self, Match};
use crate::delivery::render::{notices, short};
use crate::delivery::send;
use crate::delivery::state::entry::By;
use crate::delivery::state::record::{Act, Held, Question, Receipt, Record};
use crate::rules::Rule;

/// A `Verdict` holds the findings that decide what happens to a call.
pub struct Verdict<'a> {
    pub response: Response,
    /// This list is never empty.
    findings: Vec<&'a Finding<'a>>,
}

impl<'a> Verdict<'a> {
    /// A finding that refuses outweighs those that ask.
    pub fn of(all: &'a [Finding<'a>]) -> Option<Self> {
        let of_response = |response: Response| Self { response, findings: findings::with_response(all, response) };
        let mut verdicts = [Response::Refuse, Response::Ask].into_iter().map(of_response);
        let mut verdict = verdicts.find(|verdict| !verdict.findings.is_empty())?;
        // The advice comes from the first finding. A finding that refuses only because the host cannot ask goes last.
        verdict.findings.sort_by_key(|finding| finding.violation.force == Force::Ask);
        Some(verdict)
    }

    pub fn quotes(&self, rule: &Rule) -> bool {
        self.findings.iter().filter_map(|finding| finding.rule).any(|quoted| std::ptr::eq(quoted, rule))
    }
}

/// Records a refusal, and returns its reason.
pub fn refuse<'a>(decider: &mut Decider<'a>, verdict: &Verdict<'a>) -> String {
    let reason = stop(decider, Act::Refusal, verdict);
    credit_the_quotes(decider, verdict, &reason);
    // Only the person is told how to lift a rule. The model would take it for a way to get on.
    if let Some(rule) = verdict.findings.iter().filter_map(|finding| finding.rule).find(|rule| rule.is_forced()) {
        decider.out.notice.get_or_insert_with(|| notices::way_out(rule));
    }
    reason
}

/// Records a question for the user, and returns its text.
pub fn ask<'a>(decider: &mut Decider<'a>, verdict: &Verdict<'a>) -> String {
    let is_new = !repeat::was_stopped(decider);
    let reason = stop(decider, Act::Ask, verdict);
    let findings: Vec<_> = verdict.findings.iter().filter_map(|finding| findings::note(decider, finding)).collect();
    if is_new && !findings.is_empty() {
        decider.record(Record::Asked(Question { call: Held::of(decider.inputs.event), findings }));
    }
    reason
}

/// Records that the user said yes, if the call that has just run is one that they were asked about.
pub fn record_approval(decider: &mut Decider<'_>) {
    let event = decider.inputs.event;
    if !matches!(event.kind, EventKind::After(_)) || decider.context().questions.is_empty() {
        return;
    }
    let ran = Held::of(event);
    if let Some(question) = decider.context().questions.iter().rfind(|question| question.call.is(&ran)) {
        decider.record(Record::Approved(question.clone()));
    }
}

fn stop<'a>(decider: &mut Decider<'a>, act: Act, verdict: &Verdict<'a>) -> String {
    let lead = |shown: Match| match act {
        Act::Ask => stops::question(&verdict.findings, shown),
        _ => stops::refusal(&verdict.findings, shown),
    };
    let (quotes, sent) = findings::quote(decider, &verdict.findings);
    let rule = verdict.findings[0].rule.filter(|rule| !decider.is_withheld(rule));
    let channel = decider.inputs.event.deny;
    let message = |shown: Match| short::fitted(&lead(shown), &quotes, rule, channel);
    let reason = message(Match::Shown);
    if repeat::was_stopped(decider) {
        return reason;
    }
    repeat::record_stop(decider);
    // The text that `forbid` matched may be a secret, so it is left out of the stored message.
    let receipt = send::receipt(decider, act, &message(Match::Hidden));
    decider.record(Record::Replied(Receipt { rules: sent, ..receipt }));
    findings::record(decider, &verdict.findings);
    reason
}

/// Records each rule that a refusal quoted in full as delivered, so that the corrected call is not held for it.
fn credit_the_quotes(decider: &mut Decider<'_>, verdict: &Verdict<'_>, reason: &str) {
    let capabilities = decider.inputs.capabilities;
    // A host whose requests carry the rules drops old tool results over time.
    if capabilities.has_request_channel || capabilities.may_swallow_denials {
        return;
    }
    for candidate in decider.candidates.iter().filter(|candidate| verdict.quotes(candidate.rule)) {
        let text = &candidate.rule.text;
        let is_there =
            decider.context().entries.get(&candidate.key).is_some_and(|entry| entry.wording == Digest::of(text));
        if !candidate.is_always_on && !is_there && reason.contains(text) {
            let entry = decider.arrived(candidate, text, By::Inforce, Moment::Write);
            decider.record(Record::Entered(entry));
            send::mark_unseen(decider, vec![candidate.key.clone()]);
        }
    }
}
