//! Finds imports in prose: `@file`, and Kiro's `#[[file:...]]`. The caller checks whether an import names a file.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// We examine at most this many words that start with `@` in one file.
pub const MAX_TOKENS: usize = 10_000;
/// A word with more characters than this is not treated as a file name.
const MAX_WORD: usize = 1024;

/// These Markdown characters may come between white space and an `@`. They open emphasis or the text of a link.
const OPENERS: [char; 3] = ['*', '_', '['];
/// These characters end a sentence or close Markdown, so they are trimmed from the end of a file name.
const CLOSERS: [char; 10] = ['.', ',', ';', ':', '!', '?', ')', '*', '_', ']'];

const REFERENCE_START: &str = "#[[file:";
const REFERENCE_END: &str = "]]";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub offset: usize,
    /// The target excludes the `@`, any `#fragment` and the punctuation that ends the sentence.
    pub target: String,
    pub is_alone_on_line: bool,
    /// This is true if the import is written as `#[[file:...]]`.
    pub is_reference: bool,
}

impl Token {
    /// Formats the import for a message.
    pub fn written(&self) -> String {
        if self.is_reference {
            format!("{REFERENCE_START}{}{REFERENCE_END}", self.target)
        } else {
            format!("@{}", self.target)
        }
    }
}

/// Returns every `@` token that starts a word, including those in code. This is cheap, so a hook can skip the slower
/// [`in_prose`] when no token names a file.
pub fn tokens(text: &str) -> Vec<Token> {
    word_starts(text).take(MAX_TOKENS).filter_map(|offset| token_at(text, offset)).collect()
}

fn token_at(text: &str, offset: usize) -> Option<Token> {
    let rest = &text[offset + 1..];
    let length = word_length(rest)?;
    let word = rest[..length].split('#').next()?;
    let before_link = word.split("](").next()?;
    let target = as_path(&before_link.trim_end_matches(CLOSERS).replace("\\ ", " "))?;
    Some(Token {
        offset,
        is_alone_on_line: is_alone_on_line(text, offset..offset + 1 + length),
        is_reference: false,
        target,
    })
}

/// Returns every `#[[file:...]]`, including those in code.
pub fn references(text: &str) -> Vec<Token> {
    let starts = text.match_indices(REFERENCE_START).take(MAX_TOKENS);
    starts.filter_map(|(offset, _)| reference_at(text, offset)).collect()
}

fn reference_at(text: &str, offset: usize) -> Option<Token> {
    let rest = &text[offset + REFERENCE_START.len()..];
    let (name, _) = rest[..rest.floor_char_boundary(MAX_WORD)].lines().next()?.split_once(REFERENCE_END)?;
    let end = offset + REFERENCE_START.len() + name.len() + REFERENCE_END.len();
    Some(Token {
        offset,
        target: as_path(name.trim())?,
        is_alone_on_line: is_alone_on_line(text, offset..end),
        is_reference: true,
    })
}

/// Checks whether a word is written as either kind of import.
pub fn looks_like_one(word: &str) -> bool {
    let is_token = word.starts_with('@') && word.contains('.');
    is_token || word.starts_with(REFERENCE_START) && word.ends_with(REFERENCE_END)
}

/// Returns the length in bytes up to the first white space that is not escaped by a backslash.
fn word_length(text: &str) -> Option<usize> {
    let ends_word = |(at, c): &(usize, char)| c.is_whitespace() && !(*c == ' ' && text[..*at].ends_with('\\'));
    let mut chars = text.char_indices().chain([(text.len(), '\n')]).take(MAX_WORD);
    chars.find(ends_word).map(|(at, _)| at)
}

fn as_path(written: &str) -> Option<String> {
    let path = written.replace('\\', "/");
    // On Windows, `//host/share` refers to another machine.
    if path.is_empty() || path.starts_with("//") { None } else { Some(path) }
}

/// Checks whether a word is alone on its line, apart from a list marker before it.
fn is_alone_on_line(text: &str, word: Range<usize>) -> bool {
    let before = text[..word.start].trim_end_matches([' ', '\t', '-', '*']);
    let after = text[word.end..].trim_start_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
}

/// Returns the offset of the first token beyond the limit.
pub fn past_limit(text: &str) -> Option<usize> {
    word_starts(text).nth(MAX_TOKENS)
}

fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let starts_word = |offset: &usize| {
        let before = text[..*offset].trim_end_matches(OPENERS);
        before.is_empty() || before.ends_with(char::is_whitespace)
    };
    text.match_indices('@').map(|(offset, _)| offset).filter(starts_word)
}

/// Keeps what is outside code and comments. `offset` says where each item is in `text`.
pub fn in_prose<T>(text: &str, mut items: Vec<T>, offset: impl Fn(&T) -> usize) -> Vec<T> {
    if items.is_empty() {
        return items;
    }
    let mut quoted: Vec<Range<usize>> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Code(_) | Event::InlineHtml(_) | Event::Start(Tag::CodeBlock(_)) => quoted.push(range),
            // Prompts often wrap prose in tags of their own, so only comments count here.
            Event::Start(Tag::HtmlBlock) if text[range.clone()].trim_start().starts_with("<!--") => quoted.push(range),
            _ => {}
        }
    }
    items.retain(|item| {
        let next = quoted.partition_point(|range| range.end <= offset(item));
        !quoted.get(next).is_some_and(|range| range.contains(&offset(item)))
    });
    items
}
