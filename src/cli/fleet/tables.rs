//! This module builds the tables that the terminal and the page share.

use std::iter;

use super::words;
use crate::base::text::grouped;
use crate::fleet::merge::{Fleet, Lift, Machine, RuleTotal, State};
use crate::fleet::record::Label;
use crate::ledger::tally::Readiness;

const NO_REMOTE: &str = "(no remote)";

pub struct Table {
    pub title: &'static str,
    /// This sentence stands in for a table without rows.
    pub if_empty: &'static str,
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

pub enum Cell {
    Text(String, Tone),
    Number(usize),
}

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Faint,
    Good,
    Warn,
    Bad,
}

impl Cell {
    fn plain(text: impl ToString) -> Self {
        Self::Text(text.to_string(), Tone::Plain)
    }

    /// Shows a name, or says faintly why there is none.
    fn name_or(name: Option<&Label>, instead: &str) -> Self {
        name.map_or_else(|| Self::Text(instead.to_owned(), Tone::Faint), Self::plain)
    }

    pub fn text(&self) -> String {
        match self {
            Self::Text(text, _) => text.clone(),
            Self::Number(number) => grouped(*number),
        }
    }
}

pub fn name_and_tone(state: State) -> (&'static str, Tone) {
    match state {
        State::Broken => ("broken", Tone::Bad),
        State::Behind => ("behind", Tone::Warn),
        State::Covered => ("covered", Tone::Good),
    }
}

pub fn switches(fleet: &Fleet) -> Table {
    Table {
        title: "Who switched what off",
        if_empty: "Nobody switched anything off.",
        headings: &["switch", "now", "machine", "repository", "when", "reason"],
        rows: fleet.switches.iter().map(switch_row).collect(),
    }
}

fn switch_row(lift: &Lift) -> Vec<Cell> {
    let now = match lift.what.until {
        _ if !lift.still_off => Cell::Text("ended".to_owned(), Tone::Faint),
        Some(until) => Cell::Text(format!("lifted until {}", words::time(until, "%R")), Tone::Bad),
        None => Cell::Text("off".to_owned(), Tone::Warn),
    };
    vec![
        Cell::name_or(lift.what.switch.as_ref(), "(another rule)"),
        now,
        Cell::plain(format!("{} ({})", lift.machine, lift.user)),
        Cell::name_or(lift.what.repository.as_ref(), NO_REMOTE),
        Cell::plain(lift.at.map_or_else(|| "earlier".to_owned(), |at| words::time(at, "%F %R"))),
        Cell::name_or(lift.what.reason.as_ref(), ""),
    ]
}

pub fn firing_rules(fleet: &Fleet) -> Table {
    let row = |rule: &RuleTotal| {
        let counts = rule.counts;
        let numbers = [counts.findings, counts.stopped, counts.fixed, rule.machines, rule.repositories];
        iter::once(id_of(rule)).chain(numbers.map(Cell::Number)).chain([owner_of(rule)]).collect()
    };
    Table {
        title: "Which rules fire",
        if_empty: "No check found anything.",
        headings: &["rule", "findings", "blocked", "fixed", "machines", "repositories", "from"],
        rows: fleet.rules.iter().filter(|rule| rule.counts.findings > 0).map(row).collect(),
    }
}

/// Returns the staged rules, and the blocking ones that keep being overridden. Those that are ready come first.
pub fn staged_rules(fleet: &Fleet) -> Table {
    let mut rows = Vec::new();
    for readiness in [Readiness::ReadyToBlock, Readiness::SecondLook, Readiness::Undecided] {
        let is_listed = |rule: &&RuleTotal| rule.staged || readiness == Readiness::SecondLook;
        rows.extend(fleet.rules.iter().filter(|rule| rule.readiness == readiness).filter(is_listed).map(staged_row));
    }
    Table {
        title: "Which rules are ready to block",
        if_empty: "No staged rule was used.",
        headings: &["rule", "advice", "fired", "sessions", "fixed", "ignored", "overridden", "from"],
        rows,
    }
}

fn staged_row(rule: &RuleTotal) -> Vec<Cell> {
    let track = rule.counts.track_record;
    let tone = match rule.readiness {
        Readiness::ReadyToBlock => Tone::Good,
        Readiness::SecondLook => Tone::Warn,
        Readiness::Undecided => Tone::Faint,
    };
    let remark = if rule.staged { "" } else { " (it blocks already)" };
    let mut row = vec![id_of(rule), Cell::Text(format!("{}{remark}", rule.readiness.in_words(&track)), tone)];
    row.extend([track.fired, track.sessions, track.fixed, track.ignored(), track.overrides()].map(Cell::Number));
    row.push(owner_of(rule));
    row
}

fn id_of(rule: &RuleTotal) -> Cell {
    Cell::name_or(rule.id.as_ref(), "(other rules)")
}

fn owner_of(rule: &RuleTotal) -> Cell {
    let owner = rule.library.as_ref().or(rule.repository.as_ref());
    Cell::name_or(owner, if rule.id.is_some() { NO_REMOTE } else { "" })
}

pub fn repositories(fleet: &Fleet) -> Table {
    let mut rows = Vec::new();
    for total in &fleet.repositories {
        let mut row = vec![Cell::name_or(total.repository.as_ref(), NO_REMOTE)];
        row.extend([total.machines, total.sessions, total.findings].map(Cell::Number));
        rows.push(row);
    }
    Table {
        title: "Repositories",
        if_empty: "No session ran in a project that uses a library.",
        headings: &["repository", "machines", "sessions", "findings"],
        rows,
    }
}

/// Returns the machines in the worst state first.
pub fn machines(fleet: &Fleet) -> Table {
    let mut machines: Vec<&Machine> = fleet.machines.iter().collect();
    machines.sort_by_key(|machine| machine.state);
    Table {
        title: "Machines",
        if_empty: "",
        headings: &["machine", "user", "state", "record", "inforce", "sessions", "problems"],
        rows: machines.into_iter().map(machine_row).collect(),
    }
}

fn machine_row(Machine { state, problems, record }: &Machine) -> Vec<Cell> {
    let (state, tone) = name_and_tone(*state);
    vec![
        Cell::plain(&record.machine),
        Cell::plain(&record.user),
        Cell::Text(state.to_owned(), tone),
        Cell::plain(words::time(record.at, "%F %R")),
        Cell::plain(&record.inforce),
        Cell::Number(record.repositories.iter().map(|repository| repository.sessions).sum()),
        Cell::plain(problems.join("; ")),
    ]
}
