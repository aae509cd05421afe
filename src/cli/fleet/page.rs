//! This module renders the merged records as one HTML page. Each list shows its first few items and folds the rest.

use super::tables::{self, Cell, Table, Tone};
use super::words;
use crate::base::Error;
use crate::base::page::{Page, escaped, key, number_cell, parts, prose};
use crate::base::text::{count, grouped};
use crate::fleet::merge::{Fleet, Problem};
use crate::ledger::tally::Readiness;

/// A list shows this many items before the fold.
const MAX_SHOWN: usize = 8;

const HOOKS_KEY: [(&str, &str); 2] = [("good", "working"), ("bad", "missing or stopped")];
const AGE_KEY: [(&str, &str); 2] = [("good", "current"), ("warn", "behind")];

const FOOTER: &str = "Merged by <code>inforce report --merge</code> from each machine's own record. A machine with two \
                      users counts twice, and one that sends no record is not seen.";

pub fn of(fleet: &Fleet, skipped: &[Error]) -> String {
    let mut body = format!("<p class=\"lead\">{}</p>\n", escaped(&words::basis(fleet)));
    body += &figures(fleet);
    body += &coverage(fleet);
    body += &problems(fleet, skipped);
    for shown in [tables::switches(fleet), tables::firing_rules(fleet), tables::staged_rules(fleet)] {
        body += &section(&shown);
    }
    body += &section(&tables::repositories(fleet));
    body += &section(&tables::machines(fleet));
    Page { title: "The fleet", body: &body, footer: FOOTER, sorts: true }.html()
}

fn class_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Faint => "faint",
        Tone::Good => "is-good",
        Tone::Warn => "is-warn",
        Tone::Bad => "is-bad",
    }
}

fn figures(fleet: &Fleet) -> String {
    let still_off = fleet.switches.iter().filter(|lift| lift.still_off).count();
    let ready = fleet.rules.iter().filter(|rule| rule.readiness == Readiness::ReadyToBlock).count();
    let figures = [
        (fleet.covered, Tone::Good, format!("of {} covered", grouped(fleet.machines.len()))),
        (fleet.broken, Tone::Bad, "broken".to_owned()),
        (fleet.behind, Tone::Warn, "behind".to_owned()),
        (still_off, Tone::Plain, "switched off now".to_owned()),
        (ready, Tone::Plain, "ready to block".to_owned()),
    ];
    let mut cards = String::new();
    for (figure, tone, what) in figures {
        let class = class_of(if figure == 0 { Tone::Faint } else { tone });
        cards += &format!("<div><b class=\"{class}\">{}</b><small>{what}</small></div>", grouped(figure));
    }
    format!("<div class=\"cards figures\">{cards}</div>\n")
}

fn coverage(fleet: &Fleet) -> String {
    let bar = |label: String, key: [(&str, &str); 2], machines: usize, in_trouble: usize| {
        let parts = parts(key, [machines - in_trouble, in_trouble], "width", fleet.machines.len());
        format!("<span>{label}</span><span class=\"bar of-all\">{parts}</span><b>{}</b>\n", grouped(machines))
    };
    let mut hosts = Vec::new();
    for host in &fleet.hosts {
        hosts.push(bar(escaped(host.title()), HOOKS_KEY, host.machines, host.machines - host.working));
    }
    let mut libraries = Vec::new();
    for library in &fleet.libraries {
        let label =
            format!("{} <small><code>{}</code></small>", escaped(&library.title()), escaped(words::commit(library)));
        libraries.push(bar(label, AGE_KEY, library.machines, library.behind));
    }
    let mut versions = Vec::new();
    for version in &fleet.versions {
        let behind = if version.is_behind { version.machines } else { 0 };
        versions.push(bar(format!("inforce {}", escaped(&version.inforce)), AGE_KEY, version.machines, behind));
    }

    let chart = |bars: &[String]| format!("<div class=\"bars\">\n{}</div>\n", bars.concat());
    let more_libraries = libraries.split_off(libraries.len().min(MAX_SHOWN));
    let more_versions = versions.split_off(versions.len().min(MAX_SHOWN));
    let more = [more_libraries, more_versions].concat();
    format!(
        "<div class=\"halves fleet\">\n<section><h2>Hooks <small>machines by host</small></h2>\n{}{}</section>\n\
         <section><h2>Libraries and versions</h2>\n{}{}{}</section>\n</div>\n",
        key(&HOOKS_KEY),
        chart(&hosts),
        key(&AGE_KEY),
        chart(&[libraries, versions].concat()),
        if more.is_empty() { String::new() } else { fold(&format!("{} more", grouped(more.len())), &chart(&more)) },
    )
}

fn problems(fleet: &Fleet, skipped: &[Error]) -> String {
    let mut html = "<h2>Broken or behind</h2>\n".to_owned();
    if fleet.problems.is_empty() {
        html += &format!("<p class=\"faint\">{}</p>\n", words::NO_PROBLEM);
    }
    let list = |problems: &[Problem]| problems.iter().map(problem).collect::<String>();
    let (shown, rest) = fleet.problems.split_at(fleet.problems.len().min(MAX_SHOWN));
    html += &list(shown);
    if !rest.is_empty() {
        html += &fold(&count(rest.len(), "more problem"), &list(rest));
    }
    if !skipped.is_empty() {
        let item = |error: &Error| {
            format!(
                "<li><code>{}</code>: {}</li>",
                escaped(&error.place().unwrap_or_default()),
                escaped(&error.message)
            )
        };
        let items = format!("<ul class=\"notes\">{}</ul>", skipped.iter().map(item).collect::<String>());
        html += &fold(&format!("{} skipped", count(skipped.len(), "bad record")), &items);
    }
    html
}

fn problem(problem: &Problem) -> String {
    let (state, tone) = tables::name_and_tone(problem.state);
    let first = escaped(&words::first_machines_of(problem));
    let machines = if words::has_more_machines(problem) {
        fold(&first, &escaped(&words::machines_of(problem).collect::<Vec<_>>().join(", ")))
    } else {
        format!("<div>{first}</div>")
    };
    format!(
        "<div class=\"remark {state}\"><b class=\"{}\">{} {state}</b> {}. <small>{}</small>{machines}</div>\n",
        class_of(tone),
        grouped(problem.machines.len()),
        escaped(&problem.message),
        prose(problem.help)
    )
}

/// Both arguments are HTML.
fn fold(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>{content}</details>\n")
}

fn section(table: &Table) -> String {
    let heading = format!("<h2>{}</h2>\n", table.title);
    match table.rows.len() {
        0 => format!("{heading}<p class=\"faint\">{}</p>\n", table.if_empty),
        1..=MAX_SHOWN => heading + &rows_of(table, MAX_SHOWN),
        // The style hides the first rows while all are shown, so that one table can be sorted as a whole.
        all => {
            let whole = fold(&format!("All {}", grouped(all)), &rows_of(table, all));
            format!("{heading}<div class=\"first-rows\">{}{whole}</div>\n", rows_of(table, MAX_SHOWN))
        }
    }
}

fn rows_of(table: &Table, most: usize) -> String {
    let mut headings = String::new();
    for (heading, cell) in table.headings.iter().zip(&table.rows[0]) {
        let class = if matches!(cell, Cell::Number(_)) { " class=\"number\"" } else { "" };
        headings += &format!("<th scope=\"col\"{class}>{heading}</th>");
    }
    let mut rows = String::new();
    for row in table.rows.iter().take(most) {
        rows += &format!("<tr><th scope=\"row\">{}</th>", escaped(&row[0].text()));
        rows.extend(row[1..].iter().map(data_cell));
        rows += "</tr>\n";
    }
    let sortable = if most >= table.rows.len() { " sortable" } else { "" };
    format!(
        "<div class=\"scroll\"><table class=\"fleet{sortable}\">\n<thead><tr>{headings}</tr></thead>\n\
         <tbody>\n{rows}</tbody></table></div>\n"
    )
}

fn data_cell(cell: &Cell) -> String {
    match cell {
        Cell::Number(number) => number_cell(*number as u64, &cell.text()),
        Cell::Text(text, Tone::Plain) => format!("<td>{}</td>", escaped(text)),
        Cell::Text(text, tone) => format!("<td class=\"{}\">{}</td>", class_of(*tone), escaped(text)),
    }
}
