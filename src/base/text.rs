//! Text as people save it, and text made safe to show.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{Error, Result};

/// Git takes a file for binary if there is a zero among this many bytes at its start.
pub const BINARY_HEAD: usize = 8000;

/// Decodes UTF-8, UTF-16 or Windows-1252, and ends every line with `\n`.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    let mut text = match Encoding::for_bom(&bytes).or_else(|| bare_utf16(&bytes)) {
        Some((encoding, mark)) if encoding != UTF_8 => encoding.decode_without_bom_handling(&bytes[mark..]).0.into(),
        _ => String::from_utf8(bytes).unwrap_or_else(|mixed| mend(mixed.as_bytes())),
    };
    if text.as_bytes().contains(&0) {
        return Err(Error::new("the file is binary, not text").help("save it as UTF-8 text"));
    }
    if text.starts_with('\u{feff}') {
        text = text.trim_start_matches('\u{feff}').to_owned();
    }
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(text)
}

/// UTF-16 without a mark shows as a zero in every other byte of its ASCII characters.
fn bare_utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    let start = &bytes[..bytes.len().min(512)];
    if !start.contains(&0) || !bytes.len().is_multiple_of(2) {
        return None;
    }
    let ascii =
        |at: usize| start.chunks_exact(2).filter(|unit| unit[1 - at] == 0 && (9..127).contains(&unit[at])).count();
    [(UTF_16LE, ascii(0)), (UTF_16BE, ascii(1))]
        .into_iter()
        .find(|(_, count)| count * 4 > start.len())
        .map(|(encoding, _)| (encoding, 0))
}

/// Line by line, so that one line pasted from a Windows editor does not garble the UTF-8 around it.
fn mend(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    bytes
        .split_inclusive(|byte| *byte == b'\n')
        .map(|line| str::from_utf8(line).map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(line).0, Cow::from))
        .collect()
}

/// The words of a text, joined by single spaces.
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

/// At most `most` characters, the last of them an ellipsis if anything was cut.
pub fn shorten(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

pub fn changes_direction(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes out each character that a terminal would act on, except line ends and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| (c.is_control() && c != '\n' && c != '\t') || changes_direction(c);
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { format!("\\u{:04x}", c as u32) } else { c.into() }).collect()
}

/// Whether a line opens or closes a block of code in Markdown.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("```") || line.starts_with("~~~")
}

/// The line, counted from 1, that holds a byte offset.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// The known word that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = shorten(word, 200).to_lowercase();
    known
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, candidate)| *distance <= (candidate.len() / 4).clamp(1, 3))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// "1 rule", "2,000 rules".
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// One word of a POSIX shell line, quoted only if it has to be.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./:@%+,=".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
