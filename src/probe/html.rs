//! A probe's report as one page that needs no other file.

use super::{Cell, Outcome, Report};
use crate::base::text;
use crate::delivery::Moment;
use crate::hosts;

pub fn page(report: &Report, project: &str) -> String {
    let remarks = report
        .unmeasured
        .iter()
        .map(|remark| (remark, "was not measured: "))
        .chain(report.warnings.iter().map(|remark| (remark, "")));
    let remarks: String = remarks
        .map(|(remark, what)| {
            format!(
                "<p class=\"remark\"><b>{}</b> {what}{}</p>\n",
                escaped(title(&remark.host)),
                escaped(&remark.message)
            )
        })
        .collect();
    let hosts = report.distinct(|cell| (&cell.host, &cell.version));
    let measured = hosts
        .into_iter()
        .filter(|(host, _)| report.cells.iter().any(|cell| cell.host == **host && cell.result != Outcome::NotMeasured));
    let (cards, tables): (String, String) =
        measured.map(|(host, version)| (card(report, host, version.as_deref()), table(report, host))).unzip();
    let body = format!("<div class=\"cards\">{cards}</div>\n{remarks}{tables}");
    let (head, tail) = include_str!("page.html").split_once("{body}").unwrap_or_default();
    [&head.replace("{project}", &escaped(project)), &body, tail].concat()
}

fn title(host: &str) -> &str {
    hosts::named(host).map_or(host, |host| host.about().title)
}

fn escaped(words: &str) -> String {
    text::printable(words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn card(report: &Report, host: &str, version: Option<&str>) -> String {
    let line = |(installed, label): (bool, &str)| match report.tally(host, installed, None) {
        (_, 0) => String::new(),
        (arrived, owed) => format!(
            "<p><span>{label}</span><meter max=\"{owed}\" value=\"{arrived}\"></meter><b>{arrived} of {owed}</b></p>"
        ),
    };
    let lines = [(false, "alone"), (true, "with inforce")].map(line).concat();
    format!(
        "<a href=\"#{}\"><h3>{} <small>{}</small></h3>{lines}</a>",
        escaped(host),
        escaped(title(host)),
        escaped(version.unwrap_or_default())
    )
}

fn table(report: &Report, host: &str) -> String {
    let mut notes: Vec<(String, String)> = Vec::new();
    let mut rows = String::new();
    for rule in report.distinct(|cell| &cell.rule) {
        let cells: Vec<&Cell> = report.cells.iter().filter(|cell| cell.host == host && cell.rule == *rule).collect();
        let column = |moment: Moment| {
            format!(
                "<td>{}</td>",
                cells.iter().filter(|cell| cell.moment == moment).map(|cell| mark(cell)).collect::<String>()
            )
        };
        rows += &format!("<tr><th scope=\"row\">{}</th>{}</tr>\n", escaped(rule), Moment::ALL.map(column).concat());
        for cell in cells.iter().filter(|cell| {
            cell.result != Outcome::NotApplicable && (cell.installed || cell.result != Outcome::NotArrived)
        }) {
            let side = if cell.installed { "with inforce" } else { "alone" };
            notes
                .extend(cell.note.iter().map(|note| (format!("{rule}, {}, {side}", cell.moment.name()), note.clone())));
        }
    }
    let heads = Moment::ALL.map(|moment| format!("<th scope=\"col\">{}</th>", moment.name())).concat();
    let notes: String =
        notes.iter().map(|(place, note)| format!("<li><b>{}</b>: {}</li>", escaped(place), escaped(note))).collect();
    format!(
        "<h2 id=\"{}\">{}</h2>\n<div class=\"scroll\"><table><thead><tr><th scope=\"col\">rule</th>{heads}</tr></thead><tbody>\n{rows}</tbody></table></div><ul>{notes}</ul>\n",
        escaped(host),
        escaped(title(host))
    )
}

fn mark(cell: &Cell) -> String {
    let (class, sign) = match cell.result {
        Outcome::Arrived => ("yes", "✓"),
        Outcome::NotArrived => ("no", "✗"),
        Outcome::NotApplicable => ("none", "·"),
        Outcome::NotMeasured => ("unknown", "?"),
    };
    let side = if cell.installed { "with inforce" } else { "alone" };
    let words = format!(
        "{side}: {}{}",
        cell.result.name(),
        cell.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default()
    );
    format!(
        "<span class=\"{class}{}\" title=\"{}\">{sign}</span>",
        if cell.installed { " with" } else { "" },
        escaped(&words)
    )
}
