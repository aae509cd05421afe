//! An excerpt holds a finding's position in its line, and the source text there.

use std::ops::Range;

use crate::checks::Line;
use crate::lint;

/// The text may be a secret, so an excerpt is printed only if the user asks for it.
#[derive(Debug)]
pub struct Excerpt {
    /// Columns are counted in characters from 1. The end is just past the match.
    pub columns: Range<usize>,
    pub line: String,
    /// This version of the finding's message includes the matched text.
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
