//! Finds `@file` tokens in prose. Whether a token names a file is for the caller to find out.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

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
    for (offset, _) in text.match_indices('@') {
        let before = &text[..offset];
        if before.chars().next_back().is_some_and(|c| !c.is_whitespace()) {
            continue;
        }
        let rest = &text[offset + 1..];
        let is_end = |(at, c): &(usize, char)| c.is_whitespace() && !(*c == ' ' && rest[..*at].ends_with('\\'));
        let Some((end, _)) = rest.char_indices().chain([(rest.len(), '\n')]).take(1024).find(is_end) else { continue };
        let word = rest[..end].split('#').next().unwrap_or_default();
        let target =
            word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*']).replace("\\ ", " ").replace('\\', "/");
        let opens_line = before.trim_end_matches([' ', '\t', '-', '*']).chars().next_back().is_none_or(|c| c == '\n');
        let ends_line = rest[end..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n');
        if !target.is_empty() {
            let is_plain = word == target;
            found.push(Token { offset, target, is_alone_on_line: opens_line && ends_line, is_plain });
        }
    }
    found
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
