//! These messages say why a call was stopped or a turn was prolonged, and what was found after a call.
//!
//! Each check words its own violations. This file puts them together into a message.

use super::frame::{CLOSING, Remarks, defused, label};
use crate::base::text;
use crate::checks::{Finding, Force, Standing};
use crate::delivery::state::entry::OtherCheckout;
use crate::rules::Rule;

pub const HOLD: &str = "inforce held this call once, so that you see the project's rules for it first. Nothing was run or changed. \
    Read the rules, then make the call again, adjusted if they require it.";

/// Each kind of message starts with one of these phrases.
pub const REFUSED: &str = "inforce refused this call";
pub const ASKED: &str = "inforce asks a person";
pub const FOUND: &str = "inforce found";
pub const GO_ON: &str = "inforce has kept this turn going";

/// The user or another agent may have made the change, and our message must never cause it to be lost.
const MAY_NOT_BE_YOURS: &str = "if it is not yours, leave it and tell the person";

/// A message lists this many findings, and counts the rest.
const MAX_LISTED: usize = 8;

/// This says whether a message shows the text that `forbid` matched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Match {
    Shown,
    Hidden,
}

/// A `Topic` says what an alert is about. Each topic gets a paragraph of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Changes,
    /// Another session, an open shell or a person may have made these changes.
    DoubtfulChanges,
    LiftedChecks,
    Unchecked,
    Hints,
}

impl Topic {
    pub const ALL: [Self; 5] = [Self::LiftedChecks, Self::Changes, Self::DoubtfulChanges, Self::Unchecked, Self::Hints];

    pub fn of(finding: &Finding<'_>) -> Self {
        match (finding.violation.force, finding.violation.standing) {
            (Force::Hint, _) => Self::Hints,
            (Force::Unchecked, _) => Self::Unchecked,
            _ if finding.rule.is_none() => Self::LiftedChecks,
            (_, Standing::Inherited) => Self::DoubtfulChanges,
            _ => Self::Changes,
        }
    }

    pub fn among<'a, 'r>(self, findings: &[&'a Finding<'r>]) -> Vec<&'a Finding<'r>> {
        findings.iter().copied().filter(|finding| Self::of(finding) == self).collect()
    }
}

pub fn question(findings: &[&Finding<'_>], shown: Match) -> String {
    format!("{ASKED} to decide on this call: {}.{}", cause(findings[0], shown), further(findings, shown))
}

pub fn refusal(findings: &[&Finding<'_>], shown: Match) -> String {
    let advice = safe(&findings[0].violation.advice);
    format!("{REFUSED}: {}. {advice}{}", cause(findings[0], shown), further(findings, shown))
}

/// Returns the findings after the first.
fn further(findings: &[&Finding<'_>], shown: Match) -> String {
    let first = cause(findings[0], shown);
    let mut causes: Vec<String> = findings[1..].iter().map(|finding| cause(finding, shown)).collect();
    causes.retain(|cause| *cause != first);
    if causes.is_empty() { String::new() } else { format!(" Also:{}", list(causes)) }
}

pub fn alert(findings: &[&Finding<'_>]) -> String {
    let paragraphs: Vec<String> =
        Topic::ALL.iter().filter_map(|topic| paragraph(*topic, &topic.among(findings))).collect();
    paragraphs.join("\n\n")
}

fn paragraph(topic: Topic, findings: &[&Finding<'_>]) -> Option<String> {
    findings.first()?;
    let can_be_fixed = findings.iter().any(|finding| finding.violation.force == Force::Fix);
    let if_yours = if can_be_fixed {
        "fix what the rules forbid, and tell the person of anything else"
    } else {
        "tell the person"
    };
    let lead = match topic {
        Topic::Changes => {
            format!("{FOUND} that this changed while your command ran; {MAY_NOT_BE_YOURS}. If it is yours, {if_yours}.")
        }
        Topic::DoubtfulChanges => format!(
            "{FOUND} that this has changed, and cannot tell who changed it. If you did not, leave it as it is. \
             If you did, {if_yours}."
        ),
        Topic::LiftedChecks => {
            format!(
                "{FOUND} that checks were weakened while your command ran. Only a person may decide that, so tell the person:"
            )
        }
        Topic::Unchecked => "inforce could not check everything. Tell the person:".to_owned(),
        Topic::Hints => {
            let hint = |finding: &&Finding<'_>| {
                format!("inforce: {}. {}", cause(finding, Match::Hidden), safe(&finding.violation.advice))
            };
            return Some(findings.iter().take(MAX_LISTED).map(hint).collect::<Vec<_>>().join("\n"));
        }
    };
    Some(lead + &list(causes(findings)))
}

pub fn go_on(findings: &[&Finding<'_>]) -> String {
    let mut reason = format!("{GO_ON}, because the project's rules are not yet kept. See to this before you stop.");
    if findings.iter().any(|finding| finding.violation.line.is_some()) {
        reason += &format!(" A line below changed while your command ran; {MAY_NOT_BE_YOURS}.");
    }
    if findings.iter().any(|finding| finding.violation.force == Force::Ask) {
        reason += " If a failure below is not yours, tell the person.";
    }
    reason + &list(causes(findings))
}

fn causes(findings: &[&Finding<'_>]) -> Vec<String> {
    findings.iter().map(|finding| cause(finding, Match::Hidden)).collect()
}

pub(super) fn list(causes: Vec<String>) -> String {
    let mut list: String = causes.iter().take(MAX_LISTED).map(|cause| format!("\n- {cause}")).collect();
    if causes.len() > MAX_LISTED {
        list += &format!("\n- and {} more; `inforce verify` lists the changes", causes.len() - MAX_LISTED);
    }
    list
}

/// Returns one finding as a clause.
pub fn cause(finding: &Finding<'_>, shown: Match) -> String {
    match (&finding.violation.cause_with_source, shown) {
        (Some(with_source), Match::Shown) => safe(with_source),
        _ => safe(&finding.violation.cause),
    }
}

/// Escapes a check's message. It contains names and text from the repository, which must neither start a line nor forge
/// our frame.
fn safe(words: &str) -> String {
    defused(&text::printable(&words.replace('\n', " ")))
}

/// Returns a rule's text, framed to go below the message about it.
pub fn quoted(rule: &Rule, checkout: Option<&OtherCheckout>, body: &str) -> String {
    format!("\n\n{}\n{}{CLOSING}", label(rule, &Remarks { checkout, ..Remarks::default() }), defused(body))
}
