//! This module writes the notices for the user. No model reads them.

use super::stops::{Match, Topic, cause};
use crate::base::{Error, text};
use crate::checks::{Finding, Response};
use crate::delivery::switch::Switch;
use crate::repo::RepoPath;
use crate::rules::Rule;

/// A line names this many things, and counts the rest.
const MAX_NAMED: usize = 3;

pub fn hold(ids: &[&str], path: Option<&RepoPath>) -> String {
    let rules = if ids.is_empty() { "a change in the rules".to_owned() } else { listed(ids) };
    let subject = path.map_or("this call".to_owned(), |path| short(path.as_str()));
    format!("inforce showed the agent {rules} for {subject} first. Nothing is wrong; it will try again.")
}

/// Returns the notice about findings that only the user can resolve. The model can fix a forbidden line, so that is
/// left out.
pub fn alert(findings: &[&Finding<'_>]) -> Option<String> {
    let mut findings = findings.to_vec();
    findings.retain(|finding| finding.response == Response::Alert { tells_the_person: true });
    let sentence = |topic: Topic| {
        let lead = match topic {
            Topic::Changes => "inforce saw this change while the agent's command ran: ",
            Topic::DoubtfulChanges => "inforce saw this change, and cannot tell who made it: ",
            Topic::LiftedChecks => "inforce saw checks weakened while the agent's command ran: ",
            Topic::Unchecked | Topic::Hints => "",
        };
        let about_it = topic.among(&findings);
        if about_it.is_empty() { None } else { Some(format!("{lead}{}.", causes(&about_it))) }
    };
    let sentences: Vec<String> = Topic::ALL.into_iter().filter_map(sentence).collect();
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}

/// Tells the user what to do if a refusal by a forced rule is a false alarm.
pub fn way_out(rule: &Rule) -> String {
    let id = short(&rule.id);
    let lead = format!("inforce refused this call for the managed rule {id}. If that is a false alarm,");
    if rule.is_locked {
        return format!("{lead} tell the rule's owners. `inforce show {}` names its library.", text::shell_word(&id));
    }
    let name = if Switch::named(&id).is_some() { format!("rule:{id}") } else { id };
    let command = format!("inforce switch off {} --reason TEXT", text::shell_word(&name));
    format!("{lead} you can lift it for an hour in your own terminal: `{command}`. That is recorded.")
}

pub fn left_open(findings: &[&Finding<'_>]) -> String {
    format!("inforce let the turn end, though a rule is not kept: {}.", causes(findings))
}

fn causes(findings: &[&Finding<'_>]) -> String {
    let named: Vec<String> = findings.iter().take(MAX_NAMED).map(|finding| cause(finding, Match::Hidden)).collect();
    match findings.len() - named.len() {
        0 => named.join("; "),
        more => format!("{}; and {} more", named.join("; "), text::grouped(more)),
    }
}

pub fn fault(error: &Error) -> String {
    format!("inforce: {}", text::shorten(&text::printable(&text::one_line(&error.to_string())), 400))
}

fn listed(names: &[&str]) -> String {
    let named: Vec<String> = names.iter().take(MAX_NAMED).map(|name| short(name)).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {} more", named.join(", "), text::grouped(more)),
    }
}

/// Shortens a name and removes control characters, because a name from a repository must not affect the user's
/// terminal.
fn short(name: &str) -> String {
    text::shorten(&text::printable(&text::one_line(name)), 100)
}
