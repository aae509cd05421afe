//! This module does what all replies about findings have in common: it quotes their rules and records each finding.

use crate::base::{Digest, text};
use crate::checks::{self, Finding, Response};
use crate::delivery::decider::Decider;
use crate::delivery::inputs::Checkout;
use crate::delivery::moment::Moment;
use crate::delivery::render::{notices, stops};
use crate::delivery::state::record::{FindingNote, Record, Sent};
use crate::rules::Rule;
use std::collections::{BTreeSet, HashSet};

/// One reply quotes at most this many characters of rule text. That fits every host's channels, and a dialog.
const MAX_QUOTED: usize = 6000;
const MAX_RULES: usize = 5;

pub fn with_response<'a>(all: &'a [Finding<'a>], response: Response) -> Vec<&'a Finding<'a>> {
    all.iter().filter(|finding| finding.response == response).collect()
}

/// Returns the texts of the findings' rules, each under its label, and the items that list them in a receipt.
pub fn quote<'a>(decider: &mut Decider<'a>, findings: &[&Finding<'a>]) -> (String, Vec<Sent>) {
    let mut rules: Vec<_> = findings.iter().filter_map(|finding| source(decider, finding)).collect();
    let mut files = HashSet::new();
    rules.retain(|(rule, _)| files.insert(&rule.origin.file));
    rules.truncate(MAX_RULES);

    let mut quotes = String::new();
    let mut sent = Vec::new();
    for (rule, checkout) in &rules {
        // A guard applies even where the project's text is withheld from the model.
        let body = if decider.is_withheld(rule) { "" } else { &rule.text };
        let body = text::shorten(body, MAX_QUOTED / rules.len());
        quotes += &stops::quoted(rule, checkout.as_other().as_ref(), &body);
        decider.out.texts.push(rule.text.clone());
        sent.push(Sent {
            key: checkout.key_of(rule),
            id: rule.id.clone(),
            wording: Digest::of(&rule.text),
            moment: Moment::Write,
            path: None,
            blocks: 0,
            chars: body.chars().count(),
        });
    }
    (quotes, sent)
}

/// Returns `None` for a finding that breaks no rule, such as a hint.
fn source<'a>(decider: &Decider<'a>, finding: &Finding<'a>) -> Option<(&'a Rule, &'a Checkout<'a>)> {
    finding.violation.kind?;
    let checkout = decider.inputs.checkouts().find(|checkout| checkout.stack.project.root == finding.root)?;
    Some((finding.rule?, checkout))
}

pub fn record<'a>(decider: &mut Decider<'a>, findings: &[&Finding<'a>]) {
    for finding in findings {
        if let Some(note) = note(decider, finding) {
            decider.record(if finding.response == Response::Resolve {
                Record::Fixed(note)
            } else {
                Record::Found(note)
            });
        }
    }
}

pub fn note<'a>(decider: &Decider<'a>, finding: &Finding<'a>) -> Option<FindingNote> {
    let (rule, checkout) = source(decider, finding)?;
    let violation = &finding.violation;
    Some(FindingNote {
        key: checkout.key_of(rule),
        id: rule.id.clone(),
        kind: violation.kind?,
        is_observed: match finding.response {
            Response::Warn { found_at } => !matches!(found_at, checks::Moment::BeforeCall { .. }),
            response => matches!(response, Response::Alert { .. } | Response::Resolve),
        },
        is_staged: rule.is_staged(),
        path: violation.path.clone(),
        line: violation.line.as_ref().map(|line| line.number),
        hash: violation.line.as_ref().map(|line| line.hash),
    })
}

/// Returns a name for the findings of one rule and kind in the current turn.
pub fn name_in_turn(decider: &Decider<'_>, finding: &Finding<'_>) -> Digest {
    let turn = decider.inputs.session.checks.turn();
    Digest::of(format!("{:?}", (finding.root, finding.rule.map(Rule::key), finding.violation.kind, turn)))
}

/// Notes that the findings have had their receipt in this turn, and returns those that had none before.
pub fn first_in_turn<'a>(decider: &mut Decider<'_>, findings: &[&'a Finding<'a>]) -> Vec<&'a Finding<'a>> {
    let mut first = findings.to_vec();
    first.retain(|finding| !decider.context().counted.contains(&name_in_turn(decider, finding)));
    let names: BTreeSet<Digest> = first.iter().map(|finding| name_in_turn(decider, finding)).collect();
    for name in names {
        decider.record(Record::Counted(name));
    }
    first
}

/// Records the findings about what has happened already. Each waits for the next channel, and is said once.
pub fn record_alerts(decider: &mut Decider<'_>) {
    let inputs = decider.inputs;
    record(decider, &with_response(inputs.findings, Response::Resolve));
    let is_alert = |finding: &&Finding<'_>| matches!(finding.response, Response::Alert { .. });
    let found: Vec<&Finding<'_>> = inputs.findings.iter().filter(is_alert).collect();
    if found.is_empty() {
        return;
    }
    record(decider, &found);
    let (quotes, _) = quote(decider, &found);
    decider.record(Record::Alerted(stops::alert(&found) + &quotes));
    decider.out.notice = notices::alert(&found);
}
