//! This module prints the report in a terminal.

use super::stages;
use super::words::{self, COLUMNS};
use crate::base::text::{count, grouped};
use crate::cli::out::{BOLD, DIM, Out, PLAIN, Span, plain, span};
use crate::query::report::{Report, Row, Total};

pub fn print(report: &Report, out: &mut Out) {
    out.line(words::basis(report));
    if report.sessions == 0 {
        return stages::print(report, out);
    }
    print_advice(report, out);
    stages::print(report, out);

    let mut headings = vec![span(BOLD, "rule"), span(BOLD, "when")];
    headings.extend(COLUMNS.map(|column| span(BOLD, column.heading)));
    headings.push(span(BOLD, "last used"));
    let mut rows = vec![headings];
    rows.extend(report.rules.iter().filter(|row| row.is_counted()).map(cells));
    out.line("");
    out.table("", &rows);

    out.line(format!("\n{}", in_all(&report.total)));
    for note in words::footnotes(report) {
        out.spans(&[span(DIM, note)]);
    }
}

fn print_advice(report: &Report, out: &mut Out) {
    if report.advice.is_empty() {
        out.line(words::no_advice(report));
        return;
    }
    out.spans(&[span(BOLD, "\nSuggestions")]);
    for advice in &report.advice {
        out.line(format!("- {}", advice.message));
        out.spans(&[span(DIM, format!("  {}", advice.help))]);
    }
}

fn cells(row: &Row) -> Vec<Span> {
    let mut cells = vec![plain(&row.name), plain(row.when.name())];
    for column in COLUMNS {
        let value = (column.value)(row);
        let style = if value == 0 { DIM } else { PLAIN };
        cells.push(span(style, format!("{:>width$}", grouped(value), width = column.heading.len())));
    }
    cells.push(plain(words::last_used(row)));
    cells.push(span(DIM, row.remark().unwrap_or_default()));
    cells
}

fn in_all(total: &Total) -> String {
    format!(
        "Total: {} ({} by the hosts, {} by inforce), {}, {} and {}.",
        count(total.chars, "character"),
        grouped(total.chars_by.host),
        grouped(total.chars_by.inforce),
        count(total.holds, "hold"),
        count(total.refusals, "refusal"),
        count(total.findings, "finding"),
    )
}
