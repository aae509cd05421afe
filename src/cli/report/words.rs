//! The terminal report and the HTML page share this text. Backticks mark names, as in all of our messages.

use crate::base::text::count;
use crate::cli::out;
use crate::query::report::{ENOUGH_SESSIONS, Report, Row};

/// This describes a column of numbers in the table of rules.
pub struct Column {
    pub heading: &'static str,
    pub value: fn(&Row) -> usize,
}

pub const COLUMNS: [Column; 8] = [
    Column { heading: "sessions", value: |row| row.sessions },
    Column { heading: "by host", value: |row| row.sessions_by.host },
    Column { heading: "by inforce", value: |row| row.sessions_by.inforce },
    Column { heading: "characters", value: |row| row.chars },
    Column { heading: "holds", value: |row| row.holds },
    Column { heading: "refusals", value: |row| row.refusals },
    Column { heading: "findings", value: |row| row.findings },
    Column { heading: "fixed", value: |row| row.fixed },
];

/// Returns a sentence that says which sessions the report is based on.
pub fn basis(report: &Report) -> String {
    let since = out::time(report.since, "%F");
    if report.sessions == 0 {
        return format!(
            "No session has run in this project since {since}. \
             `--since 1y` includes older sessions, and `inforce status` shows whether the hooks are installed."
        );
    }
    format!("From {} on this machine since {since}.", count(report.sessions, "session"))
}

pub fn no_advice(report: &Report) -> String {
    if report.sessions < ENOUGH_SESSIONS {
        return format!("Suggestions need at least {ENOUGH_SESSIONS} sessions.");
    }
    "Nothing stands out.".to_owned()
}

pub fn last_used(row: &Row) -> String {
    match row.last_used {
        Some(at) => out::time(at, "%F"),
        None => "-".to_owned(),
    }
}

/// Returns notes on what the table of rules leaves out.
pub fn footnotes(report: &Report) -> Vec<String> {
    let mut notes = Vec::new();
    let repeated = report.total.chars_by.repeated;
    if repeated > 0 {
        notes.push(format!("Hosts loaded {} that inforce had already sent.", count(repeated, "character")));
    }
    let other = report.other_chars();
    if other > 0 {
        notes.push(format!(
            "Rules that were removed, typed in a chat or from another repository cost {} more.",
            count(other, "character")
        ));
    }
    let uncounted = report.rules.iter().filter(|row| !row.is_counted()).count();
    if uncounted > 0 {
        notes.push(format!(
            "Not listed: {} on demand, such as skills. inforce does not record when they are read.",
            count(uncounted, "rule")
        ));
    }
    notes
}
