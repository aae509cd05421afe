//! Writes `docs/arrival.md` from the reference readings.

use super::reference::ROWS;
use super::{Cell, Outcome, Report};
use crate::delivery::Moment;
use crate::hosts;

const COLUMNS: [(Moment, &str); 7] = [
    (Moment::Start, "Start"),
    (Moment::Late, "Late"),
    (Moment::Compaction, "After a compaction"),
    (Moment::Touch, "On a read"),
    (Moment::Write, "At a write"),
    (Moment::Edit, "After an edit"),
    (Moment::Subagent, "In a subagent"),
];

pub fn page(report: &Report) -> String {
    let (opening, closing) = include_str!("table.md").split_once("<!-- tables -->\n").unwrap_or_default();
    let tables: String = report
        .distinct(|cell| (&cell.host, &cell.version))
        .into_iter()
        .map(|(host, version)| table(report, host, version.as_deref()))
        .collect();
    [opening, &tables, closing].concat()
}

fn table(report: &Report, host: &str, version: Option<&str>) -> String {
    let title = hosts::named(host).map_or(host, |host| host.about().title);
    let mut text = format!(
        "## {title} {}\n\n| Where the rule is | inforce | {} |\n|{}\n",
        version.unwrap_or("(version unknown)"),
        COLUMNS.map(|(_, name)| name).join(" | "),
        "---|".repeat(9)
    );
    let mut notes: Vec<String> = Vec::new();
    let mut show = |cell: &Cell| {
        notes.extend(cell.note.clone().filter(|note| !notes.contains(note)));
        let number = notes
            .iter()
            .position(|note| Some(note) == cell.note.as_ref())
            .map(|at| format!(" ({})", at + 1))
            .unwrap_or_default();
        if cell.result == Outcome::Arrived {
            format!("**arrived**{number}")
        } else {
            format!("{}{number}", cell.result.name())
        }
    };
    for (row, installed) in ROWS.iter().flat_map(|row| [(row, false), (row, true)]) {
        let cells: Vec<&Cell> =
            COLUMNS.iter().filter_map(|(moment, _)| report.cell(host, row, *moment, installed)).collect();
        if cells.iter().any(|cell| cell.result != Outcome::NotApplicable) {
            text += &format!(
                "| {row} | {} | {} |\n",
                if installed { "with" } else { "without" },
                cells.into_iter().map(&mut show).collect::<Vec<_>>().join(" | ")
            );
        }
    }
    let notes: String = notes.iter().zip(1..).map(|(note, number)| format!("{number}. {note}\n")).collect();
    format!("{text}\n{notes}\n")
}
