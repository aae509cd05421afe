//! Rebuilds a session and its contexts from the text of its ledger.

use super::line::Line;
use crate::delivery::{Context, Record, Session};

/// A line that resets its context continues with this text after [`Line::start`].
const OPENING: &str = "\"records\":[{\"opened\"";

pub fn session(text: &str) -> Session {
    let start = Line::start("");
    let lines = text.lines().filter(|line| line.starts_with(&start)).filter_map(|line| Line::parse(line.as_bytes()));
    let mut session = Session::default();
    lines.flat_map(|line| line.facts).for_each(|fact| session.apply(fact));
    session
}

/// Rebuilds a context. It reads back only to where the context was last opened, so a long session stays fast.
pub fn context(text: &str, name: &str) -> Context {
    let start = Line::start(name);
    let mut lines = Vec::new();
    let mut has_lost_a_reset = false;
    for written in text.lines().rev() {
        let line = if written.starts_with(&start) { Line::parse(written.as_bytes()) } else { None };
        let opens = line.as_ref().is_some_and(|line| matches!(line.records.first(), Some(Record::Opened { .. })));
        lines.extend(line);
        if opens {
            break;
        }
        has_lost_a_reset |= may_have_opened(written, &start);
    }
    let mut context = Context::default();
    lines.into_iter().rev().flat_map(|line| line.records).for_each(|record| context.apply(record));
    context.has_lost_a_reset = has_lost_a_reset;
    context
}

/// Checks whether a line that could not be read as a reset may still have been one.
fn may_have_opened(written: &str, start: &str) -> bool {
    match written.strip_prefix(start) {
        Some(rest) => rest.starts_with(OPENING) || OPENING.starts_with(rest),
        None if written.is_empty() => false,
        None => start.starts_with(written) || !written.starts_with("{\"v\":"),
    }
}
