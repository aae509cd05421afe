//! Finds the `@file` imports in a text as Claude Code 2.1 does.
//!
//! It parses the Markdown and looks at each piece of plain text. So `**@a.md**` is an import, while
//! `@pkg/__init__.md` is none: the underscores make a part of it bold.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::rules::imports::MAX_TOKENS;

/// Claude Code treats files with these extensions as text. `mdx`, `mdc` and `markdown` are not among them.
const TEXT_ENDINGS: &str = "md txt text json yaml yml toml xml csv html htm css scss sass less js ts tsx jsx mjs cjs \
    mts cts py pyi pyw rb erb rake go rs java kt kts scala c cpp cc cxx h hpp hxx cs swift sh bash zsh fish ps1 bat \
    cmd env ini cfg conf config properties sql graphql gql proto vue svelte astro ejs hbs pug jade php pl pm lua r \
    dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for cmake make makefile gradle sbt rst adoc \
    asciidoc org tex latex lock log diff patch";

/// Checks whether Claude Code would load a file with this name as an import or a rule.
pub fn is_text(file: &Path) -> bool {
    let Some(ending) = file.extension() else { return true };
    TEXT_ENDINGS.split(' ').any(|known| ending.eq_ignore_ascii_case(known))
}

/// Returns the paths that a text imports, as they are written.
pub fn targets(text: &str) -> Vec<String> {
    if !text.contains('@') {
        return Vec::new();
    }
    let mut found = Vec::new();
    for piece in plain_pieces(text) {
        for (offset, _) in text[piece.clone()].match_indices('@') {
            let at = piece.start + offset;
            let before = text[..at].chars().next_back();
            let starts_word = if offset == 0 { before != Some('\\') } else { before.is_some_and(char::is_whitespace) };
            if starts_word && found.len() < MAX_TOKENS {
                found.extend(target(&text[at + 1..piece.end]));
            }
        }
    }
    found
}

/// Parses the path at the start of the text that follows an `@`.
fn target(text: &str) -> Option<String> {
    let mut word = String::new();
    let mut rest = text.chars().peekable();
    while let Some(next) = rest.next() {
        match next {
            '\\' if rest.next_if_eq(&' ').is_some() => word.push(' '),
            '\\' | '#' => break,
            _ if next.is_whitespace() => break,
            _ => word.push(next),
        }
    }
    // Trailing punctuation is dropped only after `.md`.
    let bare = word.trim_end_matches(['.', ',', ':', ';', '!', '?', ')', ']']);
    let path = if bare.to_ascii_lowercase().ends_with(".md") { bare } else { &word };
    let starts_like_path = path.starts_with("~/")
        || path.starts_with(|first: char| first.is_ascii_alphanumeric() || "._-/".contains(first));
    // On Windows, `//host/share` refers to another machine.
    (starts_like_path && !path.starts_with("//")).then(|| path.to_owned())
}

/// Returns the ranges of the text that the host searches for imports.
fn plain_pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces: Vec<Range<usize>> = Vec::new();
    // An item of a tight list is also searched as raw text, including its code spans.
    let mut items: Vec<Range<usize>> = Vec::new();
    let mut open: Vec<TagEnd> = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        if open.last() == Some(&TagEnd::Item) && is_inline(&event) {
            join_or_push(&mut items, range.clone());
        }
        match event {
            Event::Start(tag) => {
                if tag == Tag::HtmlBlock {
                    pieces.extend(beside_comments(text, range));
                }
                open.push(tag.to_end());
            }
            Event::End(_) => drop(open.pop()),
            Event::Text(_) if !open.iter().any(|tag| matches!(tag, TagEnd::CodeBlock | TagEnd::Image)) => {
                join_or_push(&mut pieces, range);
            }
            _ => {}
        }
    }
    pieces.extend(items);
    pieces.sort_by_key(|piece| piece.start);
    pieces
}

fn is_inline(event: &Event<'_>) -> bool {
    matches!(event, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. }))
}

/// Joins adjacent ranges, because our parser splits text at every character that could have been markup.
fn join_or_push(pieces: &mut Vec<Range<usize>>, next: Range<usize>) {
    match pieces.last_mut() {
        Some(last) if last.end == next.start => last.end = next.end,
        _ => pieces.push(next),
    }
}

/// Returns the text outside the comments of an HTML block that starts with a comment. Other HTML blocks are not
/// searched.
fn beside_comments(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let mut left = Vec::new();
    if !text[block.clone()].trim_start().starts_with("<!--") {
        return left;
    }
    let mut from = block.start;
    while let Some(end) = text[from..block.end].find("-->") {
        from += end + "-->".len();
        let next_comment = text[from..block.end].find("<!--").map_or(block.end, |offset| from + offset);
        left.push(from..next_comment);
        from = next_comment;
    }
    left
}
