//! What all replies about findings share: quoting their rules, and a receipt for each.

use std::collections::HashSet;

use super::decider::Decider;
use super::inputs::Checkout;
use super::moment::Moment;
use super::record::{FindingNote, Record, Sent};
use super::render::stops;
use crate::base::{Digest, text};
use crate::checks::{Finding, Response};
use crate::rules::Rule;

/// The characters of rule text in one reply: few enough for every host's channels, and for a dialog.
const MAX_QUOTED: usize = 6000;
const MAX_RULES: usize = 5;

pub fn with_response<'a>(all: &'a [Finding<'a>], response: Response) -> Vec<&'a Finding<'a>> {
    all.iter().filter(|finding| finding.response == response).collect()
}

/// The texts of the findings' rules, each under its label, and what a receipt says of them.
pub fn quote<'a>(decider: &mut Decider<'a>, findings: &[&Finding<'a>]) -> (String, Vec<Sent>) {
    let mut rules: Vec<_> = findings.iter().filter_map(|finding| source(decider, finding)).collect();
    let mut files = HashSet::new();
    rules.retain(|(rule, _)| files.insert(&rule.origin.file));
    rules.truncate(MAX_RULES);

    let mut quotes = String::new();
    let mut sent = Vec::new();
    for (rule, checkout) in &rules {
        // A guard holds even where the project's text is kept from the model.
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
                Record::Mended(note)
            } else {
                Record::Found(note)
            });
        }
    }
}

fn note<'a>(decider: &Decider<'a>, finding: &Finding<'a>) -> Option<FindingNote> {
    let (rule, checkout) = source(decider, finding)?;
    let violation = &finding.violation;
    Some(FindingNote {
        key: checkout.key_of(rule),
        id: rule.id.clone(),
        kind: violation.kind?,
        is_observed: matches!(finding.response, Response::Alert { .. } | Response::Resolve),
        path: violation.path.clone(),
        line: violation.line.as_ref().map(|line| line.number),
        hash: violation.line.as_ref().map(|line| line.hash),
    })
}
