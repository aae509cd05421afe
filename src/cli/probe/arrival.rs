//! Prints which rules arrived.

use std::collections::BTreeMap;

use crate::base::text;
use crate::cli::out::{BAD, BOLD, DIM, GOOD, Out, Span, plain, span};
use crate::delivery::Moment;
use crate::probe::{Cell, Outcome, Report, side_name};

pub fn print(report: &Report, out: &mut Out) {
    print_tallies(report, out);
    print_notes(report, out);
}

fn has_readings(report: &Report, host: &str, installed: bool) -> bool {
    report.side(host, installed).any(|cell| cell.result.is_reading())
}

fn print_tallies(report: &Report, out: &mut Out) {
    let headings = ["", ""].into_iter().chain(Moment::ALL.map(Moment::name)).chain(["all"]);
    let mut rows: Vec<Vec<Span>> = vec![headings.map(|heading| span(BOLD, heading)).collect()];
    for (host, version) in report.distinct(|cell| (&cell.host, &cell.version)) {
        // Only a host's first row names it.
        let mut name = format!("{host} {}", version.as_deref().unwrap_or_default());
        for installed in [false, true] {
            if has_readings(report, host, installed) {
                let mut row = vec![span(BOLD, std::mem::take(&mut name)), plain(side_name(installed))];
                row.extend(Moment::ALL.map(|moment| tally(report.tally(host, installed, Some(moment)))));
                row.push(tally(report.tally(host, installed, None)));
                rows.push(row);
            }
        }
    }
    if rows.len() > 1 {
        out.table("", &rows);
    }
}

fn tally((arrived, expected): (usize, usize)) -> Span {
    if expected == 0 {
        return span(DIM, "-");
    }
    span(if arrived == expected { GOOD } else { BAD }, format!("{arrived}/{expected}"))
}

/// Prints each cause and remedy once for a host, above the rules that share it.
fn print_notes(report: &Report, out: &mut Out) {
    for (host, installed) in report.distinct(|cell| (cell.host.as_str(), cell.installed)) {
        if !has_readings(report, host, installed) {
            continue;
        }
        let mut by_cause: BTreeMap<&str, Vec<&Cell>> = BTreeMap::new();
        for cell in report.side(host, installed) {
            if cell.note.is_some() && cell.result != Outcome::NotApplicable {
                let (_, cause) = effect_and_cause(cell);
                by_cause.entry(cause).or_default().push(cell);
            }
        }
        for (cause, cells) in by_cause {
            let rows: Vec<Vec<Span>> = cells.chunk_by(|a, b| a.rule == b.rule).map(rule_row).collect();
            let style = if cells.iter().any(|cell| cell.fails) { BAD } else { BOLD };
            let heading = format!("\n{host} {}, {}", side_name(installed), text::count(rows.len(), "rule"));
            out.spans(&[span(style, heading), plain(format!(": {cause}"))]);
            out.table("  ", &rows);
        }
    }
}

/// Splits a cell's note into its effect and its cause. The note on a miss reads "what happened: why". Any other note is
/// only a cause.
fn effect_and_cause(cell: &Cell) -> (&str, &str) {
    let note = cell.note.as_deref().unwrap_or_default();
    match note.split_once(": ") {
        Some(parts) if cell.result == Outcome::NotArrived => parts,
        _ => ("", note),
    }
}

/// Returns a row with a rule and the moments of these cells, which all belong to that rule.
fn rule_row(cells: &[&Cell]) -> Vec<Span> {
    let moment = |cell: &&Cell| {
        let (effect, _) = effect_and_cause(cell);
        match effect.strip_prefix("it arrives ") {
            Some(how) => format!("{} ({how})", cell.moment.name()),
            None => cell.moment.name().to_owned(),
        }
    };
    let moments: Vec<String> = cells.iter().map(moment).collect();
    vec![plain(&cells[0].rule), span(DIM, moments.join(", "))]
}
