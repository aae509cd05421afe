//! Cuts a rule into the pieces that can name something: prose, code spans, links and command lines.

use std::cell::OnceCell;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::sentence::Sentence;
use crate::rules::{Fault, Rule};

/// A fence in any other language holds sample code, whose paths and versions are made up.
const SHELL_FENCES: [&str; 9] = ["", "sh", "bash", "zsh", "shell", "console", "powershell", "text", "txt"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CitationKind {
    Prose,
    /// The text is between backticks.
    Code,
    /// The text is a link's target.
    Link,
    /// The text is one line of a code fence.
    Fenced,
}

pub struct Citation<'a> {
    pub kind: CitationKind,
    pub text: &'a str,
    /// The offset is relative to the rule's text.
    pub offset: usize,
    /// This is the nearest heading above the citation.
    pub heading: &'a str,
    /// The citation's paragraph, list item, table row or fence starts at this offset.
    pub block: usize,
    /// This paragraph introduces the citation's list or fence.
    pub lead_in: &'a str,
}

/// This wraps a rule with its citations, which are computed on first use.
pub struct Cited<'a> {
    pub rule: &'a Rule,
    citations: OnceCell<Vec<Citation<'a>>>,
    line_ends: OnceCell<Vec<usize>>,
}

impl<'a> Cited<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        Self { rule, citations: OnceCell::new(), line_ends: OnceCell::new() }
    }

    pub fn citations(&self) -> &[Citation<'a>] {
        self.citations.get_or_init(|| citations(&self.rule.text))
    }

    /// Returns the citation that contains `part`, which is a slice of the rule's text.
    pub fn citation_of(&self, part: &str) -> Option<&Citation<'a>> {
        let offset = self.offset_of(part);
        let citations = self.citations();
        let citation = citations[..citations.partition_point(|citation| citation.offset <= offset)].last()?;
        if offset < citation.offset + citation.text.len() { Some(citation) } else { None }
    }

    /// Returns the sentence around `part`, which is a slice of the citation's text.
    pub fn sentence(&self, citation: &Citation<'_>, part: &str) -> Sentence {
        let start = self.offset_of(part);
        let text = &self.rule.text;
        let before = &text[citation.block.min(start)..start];
        let after = &text[start + part.len()..];
        if citation.kind == CitationKind::Fenced {
            return Sentence::in_fence(citation.heading, citation.lead_in, before, after);
        }
        Sentence::new(citation.heading, citation.lead_in, before, after)
    }

    /// Puts a fault on the line of `part`, which is a slice of the rule's text.
    pub fn at(&self, part: &str, fault: Fault) -> Fault {
        let line_ends = self.line_ends.get_or_init(|| memchr::memchr_iter(b'\n', self.rule.text.as_bytes()).collect());
        let index = line_ends.partition_point(|end| *end < self.offset_of(part));
        fault.in_file(&self.rule.origin.source).at_line(self.rule.line_of(index))
    }

    fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.rule.text.as_ptr().addr()
    }
}

fn citations(text: &str) -> Vec<Citation<'_>> {
    let mut found: Vec<Citation<'_>> = Vec::new();
    let mut heading = "";
    let mut lead_in = "";
    let mut block = 0;
    let mut list_depth = 0;
    let mut last_paragraph = "";
    let mut fence = None;
    let mut is_in_link = false;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &text[range.clone()];
        let mut pieces = Vec::new();
        match event {
            Event::Start(Tag::Heading { .. }) => {
                heading = source;
                last_paragraph = "";
                lead_in = "";
                block = range.start;
            }
            Event::Start(Tag::Paragraph) => {
                if list_depth == 0 {
                    lead_in = "";
                }
                last_paragraph = source;
                block = range.start;
            }
            Event::Start(Tag::List(_)) => {
                lead_in = last_paragraph;
                list_depth += 1;
            }
            Event::End(TagEnd::List(_)) => list_depth -= 1,
            Event::Start(Tag::Item) => {
                // An item's first line introduces what is nested in it.
                last_paragraph = source.lines().next().unwrap_or_default();
                block = range.start;
            }
            Event::Start(Tag::TableRow | Tag::TableHead) => block = range.start,
            Event::Start(Tag::CodeBlock(kind)) => {
                let language = if let CodeBlockKind::Fenced(info) = &kind { info.split(' ').next() } else { None };
                fence = Some(language.is_some_and(|language| SHELL_FENCES.contains(&language)));
                lead_in = last_paragraph;
                block = range.start;
            }
            Event::End(TagEnd::CodeBlock) => fence = None,
            Event::Start(Tag::Link { dest_url, .. }) => {
                is_in_link = true;
                // A reference-style link defines its target elsewhere, and we do not look it up.
                pieces
                    .extend(source.rfind(&*dest_url).map(|at| (CitationKind::Link, &source[at..at + dest_url.len()])));
            }
            Event::End(TagEnd::Link) => is_in_link = false,
            // A link's text is skipped, because it is often an abbreviation of the target.
            _ if is_in_link => {}
            Event::Code(_) => pieces.push((CitationKind::Code, source.trim_matches('`').trim())),
            Event::Text(_) if fence == Some(true) => {
                pieces.extend(source.lines().map(|line| (CitationKind::Fenced, line)))
            }
            Event::Text(_) if fence.is_none() => match found.last_mut() {
                // The parser cuts prose at each `[`, `_` and `*`.
                Some(last) if last.kind == CitationKind::Prose && last.offset + last.text.len() == range.start => {
                    last.text = &text[last.offset..range.end];
                }
                _ => pieces.push((CitationKind::Prose, source)),
            },
            _ => {}
        }
        for (kind, piece) in pieces {
            let offset = piece.as_ptr().addr() - text.as_ptr().addr();
            found.push(Citation { kind, text: piece, offset, heading, block, lead_in });
        }
    }
    found
}
