//! This module picks the few changes that are worth recommending. Wrong advice does harm too, so each piece needs
//! enough evidence.

use serde::Serialize;

use super::rows::Row;
use crate::base::text::{count, grouped};
use crate::delivery::Switch;
use crate::ledger;
use crate::ledger::switches::Target;
use crate::ledger::tally::Tally;
use crate::rules::{Agents, Rule, When};

/// With fewer sessions, one day's task could be mistaken for the project's usual work.
pub const ENOUGH_SESSIONS: usize = 10;
/// This many findings or holds are unlikely to be an accident.
const OFTEN: usize = 3;
/// An always-on rule that costs fewer characters per session than this is not worth the user's time.
const EXPENSIVE_CHARS: usize = 500;
/// This is twice the size of a typical path rule.
const LARGE: usize = 2000;
/// One piece of advice names at most this many rules.
const MAX_NAMED: usize = 3;

#[derive(Debug, Serialize)]
pub struct Advice {
    pub kind: AdviceKind,
    /// The advice is about all the rules with these ids.
    pub rules: Vec<String>,
    pub message: String,
    pub help: &'static str,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdviceKind {
    ReadyToBlock,
    SecondLook,
    NeverArrived,
    #[serde(rename = "dearest")]
    MostExpensive,
    BrokenMost,
    LargeAndHeld,
}

pub fn of(rows: &[(Row, &Rule)], tallies: &[Tally]) -> Vec<Advice> {
    if tallies.len() < ENOUGH_SESSIONS {
        return Vec::new();
    }
    let found = [never_arrived(rows, tallies), most_expensive(rows), broken_most(rows), large_and_held(rows)];
    found.into_iter().flatten().collect()
}

fn never_arrived(rows: &[(Row, &Rule)], tallies: &[Tally]) -> Option<Advice> {
    let mut unused = Vec::new();
    let mut fewest_chances = usize::MAX;
    for (row, rule) in rows {
        // A guard that is never triggered is doing its job, and an import arrives only with the rule that imports it.
        let is_plain = rule.when() == When::Paths && !rule.polices() && rule.importers.is_empty();
        if !is_plain || row.applied > 0 || rule.text.is_empty() || rule.agents == Agents::Subagents {
            continue;
        }
        let chances = chances_of(rule, tallies);
        if chances >= ENOUGH_SESSIONS {
            unused.push(row);
            fewest_chances = fewest_chances.min(chances);
        }
    }

    let sessions = count(fewest_chances, "session");
    let message = match unused.as_slice() {
        [] => return None,
        [only] => format!("The path rule `{}` never reached a model in {sessions}.", only.name),
        several => {
            format!("{} never reached a model in {sessions}: {}.", count(several.len(), "path rule"), named(several))
        }
    };
    Some(Advice {
        kind: AdviceKind::NeverArrived,
        rules: unused.iter().map(|row| row.id.clone()).collect(),
        message,
        help: "Either no agent touched those files, or the globs are wrong. `inforce check` finds unused globs.",
    })
}

/// Counts the sessions that would have got the rule as it is now if they had touched one of its files.
fn chances_of(rule: &Rule, tallies: &[Tally]) -> usize {
    let written_at = rule.origin.file.metadata().and_then(|about| about.modified()).map_or(0, ledger::millis);
    let switches = [Target::Part(Switch::All), Target::Part(Switch::Touch), Target::Rule(rule.id.clone())];
    let names = switches.map(|switch| switch.name());
    let had_chance = |tally: &&Tally| {
        let was_off = names.iter().any(|name| tally.switched_off.contains(name));
        tally.updated_at >= written_at && rule.is_for_host(&tally.host) && !was_off
    };
    tallies.iter().filter(had_chance).count()
}

fn named(rows: &[&Row]) -> String {
    let names: Vec<String> = rows.iter().take(MAX_NAMED).map(|row| format!("`{}`", row.name)).collect();
    match rows.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {} more", names.join(", "), grouped(more)),
    }
}

fn most_expensive(rows: &[(Row, &Rule)]) -> Option<Advice> {
    let row = most(rows, |row| if row.when == When::Always { row.chars } else { 0 })?;
    let each = row.chars / row.sessions.max(1);
    // A rule that has been shortened since needs no more advice.
    if each.min(row.size) < EXPENSIVE_CHARS {
        return None;
    }
    let all: usize = rows.iter().map(|(row, _)| row.chars).sum();
    let message = format!(
        "`{}` is the most expensive always-on rule: {} characters per session, {}% of the total.",
        row.name,
        grouped(each),
        row.chars * 100 / all
    );
    let help = "Move text about specific files into path rules, and rarely needed text into a skill.";
    Some(Advice { kind: AdviceKind::MostExpensive, rules: vec![row.id.clone()], message, help })
}

fn broken_most(rows: &[(Row, &Rule)]) -> Option<Advice> {
    // A staged rule gets advice of its own.
    let row = most(rows, |row| if row.staged { 0 } else { row.findings })?;
    if row.findings < OFTEN {
        return None;
    }
    let message = format!(
        "`{}` is broken most often: {} ({} blocked, {} fixed afterwards).",
        row.name,
        count(row.findings, "finding"),
        grouped(row.stopped),
        grouped(row.fixed)
    );
    let help = "Make its text say what to do instead, or narrow it if it blocks valid changes.";
    Some(Advice { kind: AdviceKind::BrokenMost, rules: vec![row.id.clone()], message, help })
}

fn large_and_held(rows: &[(Row, &Rule)]) -> Option<Advice> {
    let row = most(rows, |row| if row.size >= LARGE && row.holds >= OFTEN { row.holds * row.size } else { 0 })?;
    let message =
        format!("`{}` has {} characters, and caused {}.", row.name, grouped(row.size), count(row.holds, "hold"));
    let help = "A hold makes the agent retry a call after reading the rule. Split it, and narrow each part's paths.";
    Some(Advice { kind: AdviceKind::LargeAndHeld, rules: vec![row.id.clone()], message, help })
}

/// Returns the row with the highest measure, or `None` if every measure is zero.
fn most<'a>(rows: &'a [(Row, &Rule)], measure: impl Fn(&Row) -> usize) -> Option<&'a Row> {
    rows.iter().map(|(row, _)| row).filter(|row| measure(row) > 0).max_by_key(|row| measure(row))
}
