//! A mark is a match of an expression, reduced to numbers. It holds no text, because marks are stored and a match may
//! be a secret.

use std::cell::OnceCell;

use regex::{Match, Regex};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::checks::allow::{ALLOW, Allow};
use crate::checks::tree::{Language, Obstacle, Tree};
use crate::repo::RepoPath;

/// A fingerprint reaches at most this many bytes past its match.
const MAX_FINGERPRINT: usize = 600;
/// In a longer line, the search for each match is bounded. See [`find_all`].
const LONG_LINE: usize = 4096;
/// In a long line, a match may reach at most this many bytes past the first place where it could end.
const MAX_OVERRUN: usize = 512;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The subject identifies the rule and its expression.
    pub subject: u64,
    pub line: u32,
    /// `start` and `end` are the byte offsets of the match from the start of its line. A node may end on a later
    /// line.
    pub start: u32,
    pub end: u32,
    /// This is a hash of the matched text without its white space and quotes.
    pub matched: u64,
    /// The matched text is one unbroken run of letters, digits and `_-+/=`, as a key or a token is.
    pub is_token: bool,
    /// The fingerprint is a hash of the matched statement. It stays the same when the statement is indented or wrapped.
    pub fingerprint: u64,
    /// `above` and `below` are hashes of the nearest lines that are not blank. They tell equal statements apart.
    pub above: u64,
    pub below: u64,
    /// The line is exempt by a comment.
    pub is_allowed: bool,
}

pub fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    Sha256::digest(bytes).iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

pub fn without_spaces(line: &str) -> String {
    line.split_whitespace().collect()
}

/// This splits a text into lines. Every line end in the text must be `\n`.
pub struct Lines<'a> {
    pub(super) text: &'a str,
    /// Each line is paired with its byte offset.
    pub(super) lines: Vec<(usize, &'a str)>,
    path: Option<&'a RepoPath>,
    /// The text is parsed when a check first needs that, once for all rules.
    pub(super) tree: OnceCell<Result<Tree, Obstacle>>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines = Vec::new();
        let mut offset = 0;
        for line in text.split_terminator('\n') {
            lines.push((offset, line));
            offset += line.len() + 1;
        }
        Self { text, lines, path: None, tree: OnceCell::new() }
    }

    pub fn of_file(path: &'a RepoPath, text: &'a str) -> Self {
        Self { path: Some(path), ..Self::new(text) }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().map(|(_, line)| *line)
    }

    /// Returns the file's language, if its grammar is built in.
    pub fn language(&self) -> Option<Language> {
        Language::of_file(self.path?)
    }

    pub fn tree(&self, language: Language) -> Result<&Tree, Obstacle> {
        self.tree.get_or_init(|| Tree::parse(self.text, language)).as_ref().map_err(|obstacle| *obstacle)
    }

    /// Returns the line with this number, counted from 1, or an empty string past the end.
    pub fn get(&self, number: usize) -> &'a str {
        self.lines.get(number.wrapping_sub(1)).map_or("", |(_, line)| line)
    }

    /// Returns the text that a mark of this version matched.
    pub fn matched_by(&self, mark: &Mark) -> &'a str {
        let offset = self.lines.get((mark.line as usize).wrapping_sub(1)).map_or(0, |(offset, _)| *offset);
        self.text.get(offset + mark.start as usize..offset + mark.end as usize).unwrap_or_default()
    }

    /// Returns one mark for each match, so that a line with two matches counts as much as two lines with one.
    pub fn matches(&self, regex: &Regex, subject: u64, allow: &Allow<'_>) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (at, (offset, line)) in self.lines.iter().enumerate() {
            if !regex.is_match(line) {
                continue;
            }
            let on_this_line = self.mark(at, subject, self.is_exempt(at, allow));
            let mut whole_line = None;
            for (index, found) in find_all(regex, line).enumerate() {
                if found.is_empty() && index > 0 {
                    continue;
                }
                // A match of only white space or punctuation is too vague to recognise again, so we hash its whole
                // line.
                let fingerprint = if found.as_str().contains(char::is_alphanumeric) {
                    fingerprint(&self.text[offset + found.start()..], found.len())
                } else {
                    *whole_line.get_or_insert_with(|| hash(without_spaces(line)))
                };
                marks.push(Mark {
                    start: found.start() as u32,
                    end: found.end() as u32,
                    matched: hash(without_spaces(found.as_str()).replace(['\'', '"', '`'], "")),
                    is_token: is_token(found.as_str()),
                    fingerprint,
                    ..on_this_line
                });
            }
        }
        marks
    }

    /// Returns one mark for each `inforce-allow` comment that names a rule, whether or not anything matches there.
    pub fn exemptions(&self, subject: u64, allow: &Allow<'_>) -> Vec<Mark> {
        if !self.text.contains(ALLOW) {
            return Vec::new();
        }
        let exempt = self.lines.iter().enumerate().filter(|(_, (_, line))| allow.own_comment_is_in(line));
        exempt
            .map(|(at, (_, line))| Mark { fingerprint: hash(without_spaces(line)), ..self.mark(at, subject, true) })
            .collect()
    }

    /// Returns one mark for each of these matches that another tool's marker exempts. Without it, adding that marker to
    /// an old match would go unnoticed.
    pub fn exemptions_by_markers(&self, matches: &[Mark], subject: u64, allow: &Allow<'_>) -> Vec<Mark> {
        let is_by_marker = |mark: &&Mark| {
            let number = mark.line as usize;
            mark.is_allowed && !allow.own_comment_covers(self.get(number), self.get(number - 1))
        };
        if allow.markers().is_empty() {
            return Vec::new();
        }
        matches.iter().filter(is_by_marker).map(|mark| Mark { subject, ..*mark }).collect()
    }

    pub(super) fn is_exempt(&self, at: usize, allow: &Allow<'_>) -> bool {
        allow.covers_line(self.lines[at].1, self.lines[..at].iter().rev().map(|(_, line)| *line))
    }

    pub(super) fn mark(&self, at: usize, subject: u64, is_allowed: bool) -> Mark {
        // We look only a few lines away, or a file of blank lines would take quadratic time.
        const REACH: usize = 8;
        let is_filled = |(_, line): &&(usize, &str)| !line.trim().is_empty();
        let hash_of = |line: Option<&(usize, &str)>| hash(without_spaces(line.map_or("", |(_, line)| line)));
        let above = hash_of(self.lines[..at].iter().rev().take(REACH).find(is_filled));
        let below = hash_of(self.lines[at + 1..].iter().take(REACH).find(is_filled));
        let line = at as u32 + 1;
        Mark { subject, line, start: 0, end: 0, matched: 0, is_token: false, fingerprint: 0, above, below, is_allowed }
    }
}

/// Returns the matches in a line, in time that is linear in its length.
///
/// The crate's own iterator is quadratic for an expression such as `api.*secret|token`. To settle on each
/// `token`, it searches the rest of the line for a `secret`. So in a long line we cut that search short.
fn find_all<'h>(regex: &Regex, line: &'h str) -> impl Iterator<Item = Match<'h>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        if from > line.len() {
            return None;
        }
        let mut end = line.len();
        if line.len() > LONG_LINE {
            end = line.ceil_char_boundary(regex.shortest_match_at(line, from)? + MAX_OVERRUN);
        }
        let found = regex.find_at(&line[..end], from)?;
        from = found.end();
        if found.is_empty() {
            from += line[from..].chars().next().map_or(1, char::len_utf8);
        }
        Some(found)
    })
}

pub(super) fn is_token(text: &str) -> bool {
    text.contains(char::is_alphanumeric) && text.chars().all(|c| c.is_alphanumeric() || "_-+/=".contains(c))
}

/// Hashes the letters and digits from a match's start to the end of its statement.
///
/// While a bracket is open the statement runs on over line ends. So a formatter leaves the fingerprint as
/// it is, whatever it does to white space, quotes, trailing commas and semicolons.
fn fingerprint(from_match: &str, match_length: usize) -> u64 {
    let mut letters = String::new();
    let mut depth = 0_usize;
    for (at, character) in from_match.char_indices() {
        let is_past_match = at >= match_length;
        if is_past_match && (at > match_length + MAX_FINGERPRINT || from_match[at..].starts_with(ALLOW)) {
            break;
        }
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if is_past_match && depth <= 1 => break,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '\n' | ';' | ',' if is_past_match && depth == 0 => break,
            _ if character.is_alphanumeric() => letters.push(character),
            _ => {}
        }
    }
    hash(letters)
}

/// Encodes the marks as a snapshot stores them. An empty list takes no bytes.
pub fn encode(marks: &[Mark]) -> Vec<u8> {
    if marks.is_empty() { Vec::new() } else { postcard::to_allocvec(marks).unwrap_or_default() }
}

pub fn decode(bytes: &[u8]) -> Vec<Mark> {
    postcard::from_bytes(bytes).unwrap_or_default()
}
