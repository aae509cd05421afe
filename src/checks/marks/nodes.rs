//! Makes the marks for what is found in a file's syntax tree.

use super::mark::{Lines, Mark, hash, is_token};
use super::notes;
use crate::checks::allow::Allow;
use crate::checks::tree::Found;

/// A fingerprint covers this many letters and digits of a node. A limit in bytes would depend on the formatting.
const MAX_LETTERS: usize = 100;
/// A file with syntax errors has notes for at most this many lines, around its first error.
const MAX_DAMAGED_LINES: usize = 10_000;

impl Lines<'_> {
    /// Returns one mark for each node, on its first line, and a note for each that is in doubt.
    pub fn nodes(&self, found: &[Found], subject: u64, allow: &Allow<'_>) -> Vec<Mark> {
        let mut marks = Vec::new();
        // A long line may hold many matches, so what they share is worked out once.
        let mut on_this_line = Mark::default();
        for Found { bytes, context, is_in_doubt } in found {
            let Some(text) = self.text.get(bytes.clone()).filter(|text| !text.is_empty()) else { continue };
            let first = self.index_at(bytes.start);
            if on_this_line.line as usize != first + 1 {
                on_this_line = self.mark(first, subject, self.is_exempt(first, allow));
            }
            // A formatter that wraps a statement leaves its comment on the last line.
            let last = self.index_at(bytes.end - 1);
            let (offset, _) = self.lines[first];
            let mark = Mark {
                start: (bytes.start - offset) as u32,
                end: (bytes.end - offset) as u32,
                matched: hash_of_letters(text),
                is_token: is_token(text),
                fingerprint: hash_of_letters(self.text.get(context.clone()).unwrap_or(text)),
                is_allowed: on_this_line.is_allowed || last > first && allow.is_in(self.lines[last].1),
                ..on_this_line
            };
            marks.push(mark);
            if *is_in_doubt {
                marks.push(notes::doubt_about(&mark));
            }
        }
        marks
    }

    /// Returns a note for each line, if a check has parsed the file and it has syntax errors.
    pub fn damaged_lines(&self) -> Vec<Mark> {
        let Some(Ok(tree)) = self.tree.get() else { return Vec::new() };
        let Some(damage) = &tree.damage else { return Vec::new() };
        let line_of_error = |error: &std::ops::Range<usize>| self.index_at(error.start);
        let mut damaged: Vec<usize> = damage.errors.iter().map(line_of_error).collect();
        damaged.dedup();
        let errors: Vec<u64> = damaged.iter().map(|at| notes::outline(self.get(at + 1))).collect();
        let matched = hash(format!("{errors:?} {}", damage.has_open_block));

        let skipped = damaged.first().map_or(0, |first| first.saturating_sub(MAX_DAMAGED_LINES / 2));
        let lines = self.lines.iter().zip(1..).skip(skipped).take(MAX_DAMAGED_LINES);
        let note = |line: u32, text: &str| Mark {
            subject: notes::DAMAGED_LINE,
            line,
            matched,
            fingerprint: notes::outline(text),
            ..Mark::default()
        };
        lines.filter(|((_, text), _)| !text.trim().is_empty()).map(|((_, text), line)| note(line, text)).collect()
    }

    /// Returns the index of the line that holds a byte.
    fn index_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|(start, _)| *start <= offset).saturating_sub(1)
    }
}

/// A formatter changes white space, quotes, commas, parentheses and the case of numbers. So only letters and digits
/// count, in lower case.
fn hash_of_letters(text: &str) -> u64 {
    let letters = text.chars().filter(|sign| sign.is_alphanumeric()).take(MAX_LETTERS);
    hash(letters.map(|letter| letter.to_ascii_lowercase()).collect::<String>())
}
