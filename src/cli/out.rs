//! All printing goes through here, so no text from a file can put an escape code on the terminal.

use std::io::{BufWriter, ErrorKind, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::base::{Error, text};
use crate::rules::Fault;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A span is a piece of a line, or a cell of a table.
pub type Span = (Style, String);

pub fn span(style: Style, text: impl ToString) -> Span {
    (style, text.to_string())
}

pub fn plain(text: impl ToString) -> Span {
    span(PLAIN, text)
}

/// Writes a command's output. A failed write is ignored, because it means that the reader has closed the pipe.
pub struct Out {
    stdout: BufWriter<Stdout>,
    colours: bool,
    pub json: bool,
}

impl Out {
    pub fn new(json: bool) -> Self {
        let stdout = std::io::stdout();
        Self { colours: AutoStream::choice(&stdout) != ColorChoice::Never, stdout: BufWriter::new(stdout), json }
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.stdout, "{}", text::printable(line.as_ref()));
    }

    pub fn spans(&mut self, spans: &[Span]) {
        let _ = writeln!(self.stdout, "{}", painted(spans, self.colours).trim_end());
    }

    /// Prints rows in aligned columns. Each column is as wide as its widest cell, ignoring unusually wide ones.
    pub fn table(&mut self, indent: &str, rows: &[Vec<Span>]) {
        const ORDINARY: usize = 64;
        let width = |(_, words): &Span| text::printable(words).chars().count();
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in rows {
            for (cell, widest) in row.iter().zip(&mut widths) {
                if width(cell) <= ORDINARY {
                    *widest = width(cell).max(*widest);
                }
            }
        }
        for row in rows {
            let mut line = vec![plain(indent)];
            for (cell, widest) in row.iter().zip(&widths) {
                let (style, words) = cell;
                line.push((*style, words.replace(['\n', '\t'], " ")));
                line.push(plain(" ".repeat(widest.saturating_sub(width(cell)) + 2)));
            }
            self.spans(&line);
        }
    }

    /// Prints `value` if JSON was asked for, and says whether it was.
    pub fn as_json(&mut self, value: &impl Serialize) -> bool {
        if self.json {
            self.print_json(value);
        }
        self.json
    }

    pub fn print_json(&mut self, value: &impl Serialize) {
        let failure = |cause: serde_json::Error| serde_json::json!({ "error": cause.to_string() }).to_string();
        self.line(serde_json::to_string_pretty(value).unwrap_or_else(failure));
    }

    /// Prints a line on stderr.
    pub fn aside(&mut self, spans: &[Span]) {
        self.flush();
        let _ = writeln!(anstream::stderr(), "{}", painted(spans, true));
    }

    pub fn error(&mut self, error: &Error) {
        self.aside(&problem(span(BAD, "error"), error));
    }

    pub fn warning(&mut self, error: &Error) {
        self.aside(&problem(span(WARN, "warning"), error));
    }

    /// Prints faults on stderr. Notes are skipped, because only `status` shows them.
    pub fn faults(&mut self, faults: &[Fault]) {
        for fault in faults.iter().filter(|fault| !fault.is_note()) {
            if fault.is_error() { self.error(&fault.to_error()) } else { self.warning(&fault.to_error()) }
        }
    }

    /// Flushes, and fails if the output is incomplete. A timer must not count records as sent when its disk is full.
    pub fn flush_or_fail(&mut self) -> Result<(), Error> {
        match self.stdout.flush() {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
                Err(Error::new(format!("cannot write the output: {cause}")).help("check where it goes, and try again"))
            }
            _ => Ok(()),
        }
    }

    pub fn flush(&mut self) {
        let _ = self.stdout.flush();
    }
}

pub fn problem(label: Span, error: &Error) -> Vec<Span> {
    let mut spans = vec![label, plain(format!(": {}", error.message))];
    if let Some(place) = error.place() {
        spans.push(plain(format!("\n --> {}", text::one_line(&place))));
    }
    if let Some(help) = &error.help
        && !help.is_empty()
    {
        spans.extend([span(BOLD, "\nhelp"), plain(format!(": {help}"))]);
    }
    spans
}

fn painted(spans: &[Span], colours: bool) -> String {
    let paint = |(style, words): &Span| match text::printable(words) {
        words if colours && !words.is_empty() => format!("{style}{words}{style:#}"),
        words => words.into_owned(),
    };
    spans.iter().map(paint).collect()
}

/// Formats a time from the ledger in the local time zone.
pub fn time(millis: u64, format: &str) -> String {
    let moment = jiff::Timestamp::from_millisecond(millis as i64).unwrap_or_default();
    moment.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime(format).to_string()
}

/// Prints a unified diff of one file.
pub fn diff(out: &mut Out, name: &str, before: &str, after: &str) {
    let diff = similar::TextDiff::from_lines(before, after).unified_diff().header(name, name).to_string();
    for line in diff.lines() {
        let style = match line.as_bytes().first() {
            _ if line.starts_with("+++") || line.starts_with("---") => BOLD,
            Some(b'+') => GOOD,
            Some(b'-') => BAD,
            _ => DIM,
        };
        out.spans(&[span(style, line)]);
    }
}
