//! Finds `@file` tokens in prose. Whether a token names a file is for the caller to find out.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// The most words starting with `@` that are looked at in one file.
pub const MAX_TOKENS: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub offset: usize,
    /// Without the `@`, a `#fragment` or the punctuation that ends its sentence.
    pub target: String,
    pub is_alone_on_line: bool,
    /// Written so that every host with imports reads it as we do.
    pub is_plain: bool,
}

/// Every token that starts a word, in code too. Cheap, so a hook can see that none names a file
/// before it pays for [`in_prose`].
pub fn tokens(text: &str) -> Vec<Token> {
    let mut found = Vec::new();
    for offset in word_starts(text).take(MAX_TOKENS) {
        let before = &text[..offset];
        let rest = &text[offset + 1..];
        let is_end = |(at, c): &(usize, char)| c.is_whitespace() && !(*c == ' ' && rest[..*at].ends_with('\\'));
        let Some((end, _)) = rest.char_indices().chain([(rest.len(), '\n')]).take(1024).find(is_end) else { continue };
        let word = rest[..end].split('#').next().unwrap_or_default();
        let target =
            word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*']).replace("\\ ", " ").replace('\\', "/");
        let opens_line = before.trim_end_matches([' ', '\t', '-', '*']).chars().next_back().is_none_or(|c| c == '\n');
        let ends_line = rest[end..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n');
        // To Windows, `//host/share` is another machine.
        if !target.is_empty() && !target.starts_with("//") {
            let is_plain = word == target;
            found.push(Token { offset, target, is_alone_on_line: opens_line && ends_line, is_plain });
        }
    }
    found
}

/// The offset of the first token that is past the limit.
pub fn past_limit(text: &str) -> Option<usize> {
    word_starts(text).nth(MAX_TOKENS)
}

fn word_starts(text: &str) -> impl Iterator<Item = usize> {
    let marks = text.match_indices('@').map(|(offset, _)| offset);
    marks.filter(|offset| text[..*offset].chars().next_back().is_none_or(char::is_whitespace))
}

/// Keeps what is outside code and comments. `offset` gives each item's place in `text`.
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
