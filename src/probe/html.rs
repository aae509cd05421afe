//! Renders a probe's report as one self-contained HTML page.

use super::{Cell, Outcome, Report, host_title, side_name};
use crate::base::page::{Page, escaped};
use crate::delivery::Moment;

const KEY: &str = r#"<p class="key">
<span>The host alone: <span class="yes">✓</span>arrived <span class="no">✗</span>not arrived</span>
<span>With inforce: <span class="yes with">✓</span> arrived <span class="no with">✗</span> not arrived</span>
<span><span class="none">·</span>not applicable <span class="unknown">?</span>not measured</span>
</p>
"#;

const FOOTER: &str = "Measured by <code>inforce probe</code> in the real hosts, with a stand-in for the model. \
                      A rule has arrived if its text was in a request that the host sent. \
                      That shows arrival, never obedience.";

pub fn page(report: &Report, project: &str) -> String {
    let mut cards = String::new();
    let mut tables = String::new();
    for (host, version) in report.distinct(|cell| (&cell.host, &cell.version)) {
        let was_measured = report.cells.iter().any(|cell| cell.host == *host && cell.result != Outcome::NotMeasured);
        if was_measured {
            cards += &card(report, host, version.as_deref());
            tables += &table(report, host);
        }
    }
    let body = format!("<div class=\"cards\">{cards}</div>\n{}{KEY}{tables}", remarks(report));
    Page { title: &format!("Which rules reach the model in {project}"), body: &body, footer: FOOTER, sorts: false }
        .html()
}

fn remarks(report: &Report) -> String {
    let mut html = String::new();
    for (remarks, lead) in [(&report.unmeasured, "was not measured: "), (&report.warnings, "")] {
        for remark in remarks {
            let host = escaped(host_title(&remark.host));
            html += &format!("<p class=\"remark\"><b>{host}</b> {lead}{}</p>\n", escaped(&remark.message));
        }
    }
    html
}

fn card(report: &Report, host: &str, version: Option<&str>) -> String {
    let mut bars = String::new();
    for (is_installed, class) in [(false, "theirs"), (true, "ours")] {
        let (arrived, expected) = report.tally(host, is_installed, None);
        if let Some(percent) = (arrived * 100).checked_div(expected) {
            let bar = format!("<span class=\"bar of-all\"><i class=\"{class}\" style=\"width:{percent}%\"></i></span>");
            bars += &format!("<span>{}</span>{bar}<b>{arrived} of {expected}</b>", side_name(is_installed));
        }
    }
    format!(
        "<a href=\"#{}\"><h3>{} <small>{}</small></h3><div class=\"bars\">{bars}</div></a>",
        escaped(host),
        escaped(host_title(host)),
        escaped(version.unwrap_or_default())
    )
}

fn table(report: &Report, host: &str) -> String {
    let mut rows = String::new();
    let mut notes = String::new();
    for rule in report.distinct(|cell| &cell.rule) {
        let cells: Vec<&Cell> = report.cells.iter().filter(|cell| cell.host == host && cell.rule == *rule).collect();
        rows += &format!("<tr><th scope=\"row\">{}</th>", escaped(rule));
        for moment in Moment::ALL {
            let marks: String = cells.iter().filter(|cell| cell.moment == moment).map(|cell| mark(cell)).collect();
            rows += &format!("<td>{marks}</td>");
        }
        rows += "</tr>\n";
        notes.extend(cells.into_iter().filter_map(note));
    }
    let headings = Moment::ALL.map(|moment| format!("<th scope=\"col\">{}</th>", moment.name())).concat();
    format!(
        "<h2 id=\"{}\">{}</h2>\n<div class=\"scroll\"><table class=\"marks\">\
         <thead><tr><th scope=\"col\">rule</th>{headings}</tr></thead><tbody>\n{rows}</tbody></table></div>\
         <ul class=\"notes\">{notes}</ul>\n",
        escaped(host),
        escaped(host_title(host))
    )
}

fn note(cell: &Cell) -> Option<String> {
    let is_expected = cell.result == Outcome::NotApplicable || (cell.result == Outcome::NotArrived && !cell.installed);
    if is_expected {
        return None;
    }
    let place = format!("{}, {}, {}", cell.rule, cell.moment.name(), side_name(cell.installed));
    Some(format!("<li><b>{}</b>: {}</li>", escaped(&place), escaped(cell.note.as_ref()?)))
}

fn mark(cell: &Cell) -> String {
    let (class, sign) = match cell.result {
        Outcome::Arrived => ("yes", "✓"),
        Outcome::NotArrived => ("no", "✗"),
        Outcome::NotApplicable => ("none", "·"),
        Outcome::NotMeasured => ("unknown", "?"),
    };
    let with = if cell.installed { " with" } else { "" };
    let mut words = format!("{}: {}", side_name(cell.installed), cell.result.name());
    if let Some(note) = &cell.note {
        words += &format!(" ({note})");
    }
    format!("<span class=\"{class}{with}\" title=\"{}\">{sign}</span>", escaped(&words))
}
