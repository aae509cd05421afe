//! This module decodes text in the encodings that people save it in, and makes text safe to show.

use std::borrow::Cow;

use super::{Error, Result};

/// Git treats a file as binary if there is a zero byte among this many bytes at its start.
pub const BINARY_HEAD: usize = 8000;

/// This holds a file's text, with its line ends as they were saved.
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes were not valid, and so became U+FFFD.
    pub has_invalid_bytes: bool,
}

impl<'a> Decoded<'a> {
    /// Reads bytes as UTF-8, unless a byte order mark says that they are UTF-16.
    pub fn new(bytes: &'a [u8]) -> Self {
        let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
        Self { text, has_invalid_bytes }
    }

    /// Returns the text with `\n` for every line end, or an error if it is binary.
    pub fn normalized(&self) -> Result<String> {
        if self.text.contains('\0') {
            return Err(Error::new("the file is binary, not text").help("save it as UTF-8 text"));
        }
        let text = self.text.trim_start_matches('\u{feff}');
        if !text.contains('\r') {
            return Ok(text.to_owned());
        }
        Ok(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
    }
}

/// Turns a file's bytes into text in which every line ends with `\n`. Invalid bytes become U+FFFD.
pub fn decode(bytes: impl AsRef<[u8]>) -> Result<String> {
    Decoded::new(bytes.as_ref()).normalized()
}

/// Returns the exact text of a file that is about to be edited, with any byte order mark.
///
/// We write only UTF-8, so an edit of any other file would change bytes that are not ours.
pub fn require_utf8(bytes: &[u8]) -> Result<&str> {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let first_invalid = valid.find('\0').unwrap_or(valid.len());
    if first_invalid < bytes.len() {
        let error = Error::new("the file is not UTF-8, and inforce writes only UTF-8");
        return Err(error.at_line(line_at(valid, first_invalid)).help("save it as UTF-8"));
    }
    Ok(valid)
}

/// Joins the words of a text with single spaces.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// Cuts a text to at most `most` characters. The last one is an ellipsis if anything was cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub fn changes_direction(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes each character that a terminal would act on, except line ends and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| (c.is_control() && c != '\n' && c != '\t') || changes_direction(c);
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

/// Checks whether a line opens or closes a block of code in Markdown.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// Returns the number of the line that holds a byte offset, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// Returns the known word of which `word` is most likely a misspelling.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = shorten(word, 200).to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 4).clamp(1, 3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Formats a number with its noun, as in "1 rule" or "2,000 rules".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Returns "a", "a and b" or "a, b and c", with the conjunction given.
pub fn series(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Formats one word for a POSIX shell, and quotes it only if necessary.
pub fn shell_word(word: &str) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).quote(word);
    quoted.expect("only a NUL cannot be quoted, and that is allowed").into_owned()
}
