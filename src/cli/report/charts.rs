//! This module draws the page's charts. They are plain HTML elements, so their text keeps its size on a narrow screen.

use std::cmp::Reverse;

use crate::base::page::{escaped, key, parts};
use crate::base::text::{count, grouped};
use crate::hosts;
use crate::ledger::tally::Chars;
use crate::query::report::{Day, Report};

/// The chart shows at most this many rules. The table has the rest.
const MAX_BARS: usize = 12;
/// Past this many days, a column is a week.
const MAX_DAILY: usize = 62;

const COST_KEY: [(&str, &str); 2] = [("theirs", "loaded by the host"), ("ours", "sent by inforce")];
const FINDINGS_KEY: [(&str, &str); 3] = [("ours", "blocked"), ("good", "fixed"), ("bad", "not fixed")];

struct Bar {
    /// The label is HTML.
    label: String,
    chars: Chars,
}

pub fn cost_by_rule(report: &Report) -> String {
    let most_expensive = report.rules.iter().filter(|row| row.chars > 0).take(MAX_BARS);
    let bars =
        most_expensive.map(|row| Bar { label: format!("<code>{}</code>", escaped(&row.name)), chars: row.chars_by });
    bar_chart("Cost by rule <small>total characters</small>", bars.collect())
}

pub fn cost_by_host(report: &Report) -> String {
    let mut bars = Vec::new();
    for (name, total) in &report.hosts {
        let title = hosts::named(name).map_or(name.as_str(), |host| host.about.title);
        let label = format!("<span>{} <small>{}</small></span>", escaped(title), count(total.sessions, "session"));
        let Chars { host, inforce, .. } = total.chars_by;
        let chars = Chars { host: host / total.sessions, inforce: inforce / total.sessions, repeated: 0 };
        bars.push(Bar { label, chars });
    }
    bar_chart("Cost by host <small>characters per session</small>", bars)
}

fn bar_chart(heading: &str, mut bars: Vec<Bar>) -> String {
    bars.sort_by_key(|bar| Reverse(bar.chars.total()));
    let Some(longest) = bars.first().map(|bar| bar.chars.total()) else {
        return format!("<h2>{heading}</h2>\n<p class=\"faint\">No rule reached a model.</p>\n");
    };
    let mut rows = String::new();
    for Bar { label, chars } in bars {
        let parts = parts(COST_KEY, [chars.host, chars.inforce], "width", longest);
        rows += &format!("{label}<span class=\"bar\">{parts}</span><b>{}</b>\n", grouped(chars.total()));
    }
    format!("<h2>{heading}</h2>\n{}<div class=\"bars\">\n{rows}</div>\n", key(&COST_KEY))
}

pub fn findings_over_time(days: &[Day]) -> String {
    let (length, unit) = if days.len() > MAX_DAILY { (7, "week") } else { (1, "day") };
    let periods: Vec<Day> = days.chunks(length).map(joined).collect();
    let highest = periods.iter().map(|period| period.findings).max().unwrap_or(0);
    if highest == 0 {
        return "<h2>Findings over time</h2>\n<p class=\"faint\">No guard or check found anything.</p>\n".to_owned();
    }

    let mut columns = String::new();
    for Day { day, sessions, findings, stopped, fixed } in &periods {
        let left = findings.saturating_sub(stopped + fixed);
        let parts = parts(FINDINGS_KEY, [*stopped, *fixed, left], "height", highest);
        let about = format!("{day}: {}, {}", count(*findings, "finding"), count(*sessions, "session"));
        columns += &format!("<span role=\"img\" title=\"{about}\">{parts}</span>\n");
    }
    let first = &days[0].day;
    let last = &days[days.len() - 1].day;
    format!(
        "<h2>Findings over time <small>up to {} per {unit}</small></h2>\n{}<div class=\"columns\">\n{columns}</div>\n\
         <div class=\"axis\"><span>{first}</span><span>{last}</span></div>\n",
        grouped(highest),
        key(&FINDINGS_KEY)
    )
}

/// Adds up several days, under the date of the first.
fn joined(days: &[Day]) -> Day {
    let mut sum = days[0].clone();
    for day in &days[1..] {
        sum.sessions += day.sessions;
        sum.findings += day.findings;
        sum.stopped += day.stopped;
        sum.fixed += day.fixed;
    }
    sum
}
