//! The place of a finding in its line, and the source text there.

use std::ops::Range;

use crate::checks::Line;
use crate::lint;

/// The text may be a secret, so it is printed only where a person has asked for it.
#[derive(Debug)]
pub struct Excerpt {
    /// In characters, counted from 1. The end is just past the match.
    pub columns: Range<usize>,
    pub line: String,
    /// The finding's message with the text that matched.
    pub message: Option<String>,
}

impl Excerpt {
    pub fn new(line: &Line, message: Option<String>) -> Self {
        let bytes = line.matched.clone().unwrap_or(0..line.text.len());
        let start = line.text[..bytes.start].chars().count() + 1;
        let columns = start..start + line.text[bytes].chars().count();
        Self { columns, line: lint::snippet(line.text.trim_start()), message }
    }
}
