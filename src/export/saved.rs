//! Holds a file exactly as it was saved. A block is inserted and removed as whole lines, so no other byte changes.

use std::path::Path;

use crate::base::{Error, Result, files, text};
use crate::rules::copy::Found;

const UTF_8_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Clone, Default)]
pub struct Saved {
    has_byte_order_mark: bool,
    /// These are the lines of `text`, each with its line end.
    lines: Vec<Vec<u8>>,
    /// This is the decoded text, with every line ending turned into `\n`.
    pub text: String,
}

/// Returns the bytes of a file, or `None` if it does not exist.
pub fn bytes_of(file: &Path) -> Result<Option<Vec<u8>>> {
    match files::read(file, files::MAX_FILE) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if files::is_absent(&cause) => Ok(None),
        Err(cause) => Err(Error::io("read the file", file, &cause)),
    }
}

impl Saved {
    /// Only a UTF-8 file comes back byte for byte. Call [`text::require_utf8`] before you replace a user's file.
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let decoded = text::Decoded::new(bytes);
        Ok(Self {
            has_byte_order_mark: bytes.starts_with(UTF_8_MARK),
            lines: lines_of(decoded.text.as_bytes()),
            text: decoded.normalized()?,
        })
    }

    /// Returns the file with `block` in place of `old`, or else appended after a blank line.
    pub fn with_block(&self, old: Option<&Found>, block: &str) -> Vec<u8> {
        let mut lines = self.lines.clone();
        // If the file had no final newline, we keep it that way, so that removing the block can restore the original.
        let is_open_ended = lines.last().is_some_and(|last| ending(last).is_empty());
        let place = match old {
            Some(old) => old.lines.clone(),
            None => {
                if is_open_ended && let Some(last) = lines.last_mut() {
                    last.extend(self.line_end());
                }
                if !lines.is_empty() {
                    lines.push(self.line_end().to_vec());
                }
                lines.len()..lines.len()
            }
        };
        let is_last = place.end == lines.len();
        lines.splice(place, self.lines_for(block));
        if is_open_ended && is_last {
            drop_last_ending(&mut lines);
        }
        self.joined(&lines)
    }

    pub fn without_block(&self, old: &Found) -> Vec<u8> {
        let mut lines = self.lines.clone();
        let is_open_ended = ending(&lines[old.lines.end - 1]).is_empty();
        lines.drain(old.taken(&self.text));
        if is_open_ended {
            drop_last_ending(&mut lines);
        }
        self.joined(&lines)
    }

    /// Encodes another text with this file's encoding and line endings.
    pub fn replaced_by(&self, text: &str) -> Vec<u8> {
        self.joined(&self.lines_for(text))
    }

    fn lines_for(&self, text: &str) -> Vec<Vec<u8>> {
        let line_end = self.line_end();
        text.lines().map(|line| [line.as_bytes(), line_end].concat()).collect()
    }

    /// Returns the most common line ending in the file.
    fn line_end(&self) -> &'static [u8] {
        let count = |end: &&[u8]| self.lines.iter().filter(|line| ending(line) == *end).count();
        let ends: [&[u8]; 3] = [b"\r", b"\r\n", b"\n"];
        ends.into_iter().max_by_key(count).unwrap_or(b"\n")
    }

    fn joined(&self, lines: &[Vec<u8>]) -> Vec<u8> {
        let body = lines.concat();
        if self.has_byte_order_mark { [UTF_8_MARK, &body].concat() } else { body }
    }
}

/// `text::decode` treats each of these as one line ending. The longest comes first.
const ENDINGS: [&[u8]; 4] = [b"\r\r\n", b"\r\n", b"\n", b"\r"];

fn lines_of(mut rest: &[u8]) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let words = memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len());
        let end = ENDINGS.into_iter().find(|end| rest[words..].starts_with(end)).unwrap_or_default();
        let (line, after) = rest.split_at(words + end.len());
        lines.push(line.to_vec());
        rest = after;
    }
    lines
}

fn ending(line: &[u8]) -> &'static [u8] {
    ENDINGS.into_iter().find(|end| line.ends_with(end)).unwrap_or_default()
}

fn drop_last_ending(lines: &mut [Vec<u8>]) {
    if let Some(last) = lines.last_mut() {
        last.truncate(last.len() - ending(last).len());
    }
}
