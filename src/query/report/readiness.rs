//! This module words the advice that follows from a rule's track record.

use super::advice::{Advice, AdviceKind};
use super::rows::Row;
use crate::base::text::{count, grouped, series};
use crate::ledger::tally::{Readiness, TrackRecord};
use crate::rules::Rule;

pub fn advice(rows: &[(Row, &Rule)]) -> Vec<Advice> {
    rows.iter().filter_map(|(row, rule)| of_rule(row, rule)).collect()
}

fn of_rule(row: &Row, rule: &Rule) -> Option<Advice> {
    let (name, counts) = (&row.name, &row.track_record);
    let (kind, message, help) = match row.readiness {
        Readiness::Undecided => return None,
        Readiness::ReadyToBlock => {
            let help = if rule.origin.path.is_some() {
                "Read a few of its findings with `inforce receipts`, then run `inforce rule promote` with its id."
            } else {
                "Its owner can make it block with `inforce rule promote`, where the rule is kept."
            };
            (AdviceKind::ReadyToBlock, format!("`{name}` is ready to block: {}.", warnings(counts)), help)
        }
        Readiness::SecondLook if counts.is_often_overridden() => (
            AdviceKind::SecondLook,
            format!("`{name}` needs a second look, because it keeps being overridden: {}.", overrides(counts)),
            "It may stop valid work. Narrow its check or its paths, or grant an exception.",
        ),
        Readiness::SecondLook => (
            AdviceKind::SecondLook,
            format!("`{name}` needs a second look before it blocks: {}.", warnings(counts)),
            "Its findings may be false alarms, or its text may not say what to do instead.",
        ),
    };
    Some(Advice { kind, rules: vec![row.id.clone()], message, help })
}

/// Says how often a staged rule fired, and what the agent did then.
fn warnings(counts: &TrackRecord) -> String {
    let mut reactions = Vec::new();
    if counts.fixable > 0 {
        reactions.push(format!("fixed {}", grouped(counts.fixed)));
    }
    if counts.fixable < counts.fired {
        reactions.push(match counts.repeated {
            0 => "never broke it again after a warning".to_owned(),
            times => format!("broke it again {} after a warning", count(times, "time")),
        });
    }
    let (times, sessions) = (count(counts.fired, "time"), count(counts.sessions, "session"));
    format!("it fired {times} in {sessions}, and the agent {}", series(reactions, "and"))
}

fn overrides(counts: &TrackRecord) -> String {
    let all = [
        (counts.exemptions, format!("{} added", count(counts.exemptions, "exemption"))),
        (counts.approvals, format!("{} approved", count(counts.approvals, "question"))),
        (counts.left_open, format!("{} left open", count(counts.left_open, "turn"))),
        (counts.switches, format!("switched off {}", count(counts.switches, "time"))),
    ];
    series(all.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words), "and")
}
