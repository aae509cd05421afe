//! This module renders the report as one HTML page.

use super::words::{self, COLUMNS};
use super::{charts, stages};
use crate::base::page::{Page, escaped, number_cell, prose};
use crate::base::text::{count, grouped};
use crate::query::report::{Report, Row};

const FOOTER: &str = "Counted by <code>inforce report</code> from receipts. What a host loaded is inferred from \
                      that host's known behaviour. A token is about four characters.";

pub fn of(report: &Report, project: &str) -> String {
    let mut body = format!("<p class=\"lead\">{}</p>\n", prose(&words::basis(report)));
    if report.sessions > 0 {
        body += &figures(report);
        body += &advice(report);
    }
    body += &stages::html(report);
    if report.sessions > 0 {
        body += &format!(
            "<div class=\"halves\">\n<section>{}</section>\n<section>{}{}</section>\n</div>\n",
            charts::cost_by_rule(report),
            charts::cost_by_host(report),
            charts::findings_over_time(&report.days)
        );
        body += &table(report);
    }
    Page { title: &format!("The rules of {project}"), body: &body, footer: FOOTER, sorts: true }.html()
}

fn figures(report: &Report) -> String {
    let total = &report.total;
    let counted = report.rules.iter().filter(|row| row.is_counted());
    let arrived = counted.clone().filter(|row| row.sessions > 0).count();
    let figures = [
        (format!("{} of {}", grouped(arrived), grouped(counted.count())), "rules reached a model".to_owned()),
        (grouped(total.chars / report.sessions), "characters per session".to_owned()),
        (grouped(total.holds), format!("calls held, {} refused", grouped(total.refusals))),
        (grouped(total.findings), format!("findings, {} fixed", grouped(total.fixed))),
    ];
    let cards = figures.map(|(figure, what)| format!("<div><b>{figure}</b><small>{what}</small></div>"));
    format!("<div class=\"cards figures\">{}</div>\n", cards.concat())
}

fn advice(report: &Report) -> String {
    let mut html = "<h2>Suggestions</h2>\n".to_owned();
    if report.advice.is_empty() {
        html += &format!("<p>{}</p>\n", prose(&words::no_advice(report)));
    }
    for advice in &report.advice {
        html +=
            &format!("<p class=\"remark\">{}<br><small>{}</small></p>\n", prose(&advice.message), prose(advice.help));
    }
    html
}

fn table(report: &Report) -> String {
    let mut headings = "<th scope=\"col\">rule</th><th scope=\"col\">when</th>".to_owned();
    for column in COLUMNS {
        // The rows are already sorted with the most expensive first.
        let order = if column.heading == "characters" { " aria-sort=\"descending\"" } else { "" };
        headings += &format!("<th scope=\"col\" class=\"number\"{order}>{}</th>", column.heading);
    }
    headings += "<th scope=\"col\" class=\"number\">last used</th>";
    let rows: Vec<String> = report.rules.iter().filter(|row| row.is_counted()).map(table_row).collect();
    let notes: String = words::footnotes(report).iter().map(|note| format!("<li>{}</li>", prose(note))).collect();
    format!(
        "<h2>{}</h2>\n<div class=\"scroll\"><table class=\"sortable\">\n<thead><tr>{headings}</tr></thead>\n\
         <tbody>\n{}</tbody></table></div>\n<ul class=\"notes faint\">{notes}</ul>",
        count(rows.len(), "rule"),
        rows.concat()
    )
}

fn table_row(row: &Row) -> String {
    let mut cells = format!("<th scope=\"row\" title=\"{}\">{}</th>", escaped(&row.source), escaped(&row.name));
    cells += &match row.remark() {
        Some(remark) => format!("<td>{}<br><small>{}</small></td>", row.when.name(), escaped(&remark)),
        None => format!("<td>{}</td>", row.when.name()),
    };
    for column in COLUMNS {
        let value = (column.value)(row);
        cells += &number_cell(value as u64, &grouped(value));
    }
    cells += &number_cell(row.last_used.unwrap_or(0), &words::last_used(row));
    format!("<tr>{cells}</tr>\n")
}
