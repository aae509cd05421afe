//! Writes `docs/internals/arrival.md` from the reference readings.

use super::reference::ROWS;
use super::report::{Cell, Outcome, Report, host_title};
use crate::delivery::Moment;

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
    let hosts = report.distinct(|cell| (&cell.host, &cell.version));
    let tables: String = hosts.into_iter().map(|(host, version)| table(report, host, version.as_deref())).collect();
    [opening, &tables, closing].concat()
}

fn table(report: &Report, host: &str, version: Option<&str>) -> String {
    let report = report.of_version(host, version);
    let mut text = format!("## {} {}\n\n", host_title(host), version.unwrap_or("(version unknown)"));
    text += &format!("| Where the rule is | inforce | {} |\n", COLUMNS.map(|(_, name)| name).join(" | "));
    text += &format!("|{}\n", "---|".repeat(2 + COLUMNS.len()));
    let mut footnotes = Vec::new();
    for row in ROWS {
        for (installed, side) in [(false, "without"), (true, "with")] {
            let cells: Vec<&Cell> =
                COLUMNS.iter().filter_map(|(moment, _)| report.cell(host, row, *moment, installed)).collect();
            if cells.iter().any(|cell| cell.result != Outcome::NotApplicable) {
                let shown: Vec<String> = cells.into_iter().map(|cell| show(cell, &mut footnotes)).collect();
                text += &format!("| {row} | {side} | {} |\n", shown.join(" | "));
            }
        }
    }
    text += "\n";
    for (at, footnote) in footnotes.iter().enumerate() {
        text += &format!("{}. {footnote}\n", at + 1);
    }
    text + "\n"
}

/// Returns a cell's result, followed by the number of its footnote if it has a note.
fn show<'a>(cell: &'a Cell, footnotes: &mut Vec<&'a str>) -> String {
    let result = if cell.result == Outcome::Arrived { "**arrived**" } else { cell.result.name() };
    let Some(note) = &cell.note else { return result.to_owned() };
    let at = footnotes.iter().position(|known| known == note).unwrap_or_else(|| {
        footnotes.push(note);
        footnotes.len() - 1
    });
    format!("{result} ({})", at + 1)
}
