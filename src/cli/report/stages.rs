//! This module shows the report's staged rules and exceptions, in a terminal and on the page.

use crate::base::page::escaped;
use crate::base::text::grouped;
use crate::cli::out::{BOLD, DIM, Out, plain, span};
use crate::ledger::tally::TrackRecord;
use crate::query::report::{Report, Row, RuleException};

struct Table {
    title: &'static str,
    /// Each heading comes with a flag that says whether its column holds numbers.
    columns: &'static [(&'static str, bool)],
    rows: Vec<Vec<String>>,
    note: Option<String>,
}

/// Returns the tables that have any rows.
fn tables(report: &Report) -> Vec<Table> {
    let staged = Table {
        title: "Staged rules",
        columns: &[
            ("rule", false),
            ("fired", true),
            ("sessions", true),
            ("fixed", true),
            ("repeated", true),
            ("overridden", true),
            ("advice", false),
        ],
        rows: report.rules.iter().filter(|row| row.staged).map(staged_row).collect(),
        note: Some(format!(
            "Advice to block takes {} findings in {} sessions, with 4 in 5 fixed. \
             Where nothing can be fixed, such as a command, a repeat after the warning counts instead.",
            TrackRecord::ENOUGH_FINDINGS,
            TrackRecord::ENOUGH_SESSIONS
        )),
    };
    let exceptions = Table {
        title: "Exceptions",
        columns: &[("rule", false), ("for", false), ("until", false), ("state", false), ("reason", false)],
        rows: report.exceptions.iter().map(exception_row).collect(),
        note: None,
    };
    [staged, exceptions].into_iter().filter(|table| !table.rows.is_empty()).collect()
}

fn staged_row(row: &Row) -> Vec<String> {
    let counts = &row.track_record;
    let number_if = |applies: bool, number: usize| if applies { grouped(number) } else { "-".to_owned() };
    vec![
        row.name.clone(),
        grouped(counts.fired),
        grouped(counts.sessions),
        number_if(counts.fixable > 0, counts.fixed),
        number_if(counts.fixable < counts.fired, counts.repeated),
        grouped(counts.overrides()),
        row.readiness.in_words(counts).to_owned(),
    ]
}

fn exception_row(RuleException { rule, exception }: &RuleException) -> Vec<String> {
    let until = exception.until.as_deref().unwrap_or("-");
    let place = exception.place.replace('`', "");
    [rule, &place, until, exception.state(), &exception.reason].map(str::to_owned).into()
}

pub fn print(report: &Report, out: &mut Out) {
    for table in tables(report) {
        let mut rows = vec![table.columns.iter().map(|(heading, _)| span(BOLD, *heading)).collect::<Vec<_>>()];
        for row in &table.rows {
            let cells = row.iter().zip(table.columns).map(|(cell, (heading, is_number))| {
                let width = if *is_number { heading.len() } else { 0 };
                plain(format!("{cell:>width$}"))
            });
            rows.push(cells.collect());
        }
        out.spans(&[span(BOLD, format!("\n{}", table.title))]);
        out.table("", &rows);
        if let Some(note) = table.note {
            out.spans(&[span(DIM, note)]);
        }
    }
}

pub fn html(report: &Report) -> String {
    tables(report).iter().map(Table::html).collect()
}

impl Table {
    fn html(&self) -> String {
        let class = |is_number: bool| if is_number { "number" } else { "words" };
        let mut html = format!("<h2>{}</h2>\n<div class=\"scroll\"><table>\n<thead><tr>", self.title);
        for (heading, is_number) in self.columns {
            html += &format!("<th scope=\"col\" class=\"{}\">{heading}</th>", class(*is_number));
        }
        html += "</tr></thead>\n<tbody>\n";
        for row in &self.rows {
            html += &format!("<tr><th scope=\"row\">{}</th>", escaped(&row[0]));
            for (cell, (_, is_number)) in row.iter().zip(self.columns).skip(1) {
                html += &format!("<td class=\"{}\">{}</td>", class(*is_number), escaped(cell));
            }
            html += "</tr>\n";
        }
        html += "</tbody></table></div>\n";
        if let Some(note) = &self.note {
            html += &format!("<p><small>{}</small></p>\n", escaped(note));
        }
        html
    }
}
