//! Splits a rule into sections, and sections into blocks.
//!
//! A section runs from one heading to the next. We compare files section by section, and cut a rule between sections to
//! fit the budget. A block is a heading, a paragraph, a list item or a code fence. We track edits and fill channels
//! block by block. Joining the blocks gives back the original text.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::imports;
use crate::base::Digest;

/// A block of more bytes than this is cut into pieces, so that each fits the smallest channel.
const LONG_BLOCK: usize = 7000;
const PIECE: usize = 4400;

#[derive(Debug)]
pub struct Outline<'a> {
    pub text: &'a str,
    pub blocks: Vec<Block<'a>>,
    pub sections: Vec<Section>,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub section: usize,
    pub is_heading: bool,
    /// If this piece starts inside a code fence, this is the line that opened the fence.
    pub open_fence: Option<&'a str>,
    /// These ranges of `text` are comments that a model does not see.
    hidden: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Section {
    pub blocks: Range<usize>,
    /// The level is 0 for the text above the first heading.
    pub level: usize,
    /// This section is nested under the section with this index.
    pub parent: Option<usize>,
}

impl<'a> Block<'a> {
    /// Returns the block without the comments that Claude Code 2.1 hides. It hides the closed comments in a top-level
    /// HTML block that starts with a comment, and shows those in a paragraph, a list, a quote or a fence.
    pub fn shown(&self) -> Cow<'a, str> {
        if self.hidden.is_empty() {
            return self.text.into();
        }
        let mut shown = String::new();
        let mut from = 0;
        for comment in &self.hidden {
            shown.push_str(&self.text[from..comment.start]);
            from = comment.end;
        }
        (shown + &self.text[from..]).into()
    }

    /// Checks whether the block contains only hidden comments, which no model sees.
    pub fn is_comment(&self) -> bool {
        !self.hidden.is_empty() && self.shown().trim().is_empty()
    }

    /// Checks whether the block is a comment or contains only imports, whose files are delivered separately.
    pub fn says_nothing(&self) -> bool {
        self.is_comment() || self.shown().split_whitespace().all(imports::looks_like_one)
    }
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts = block_starts(text);
        let mut outline = Self { text, blocks: Vec::new(), sections: Vec::new() };
        for (index, start) in starts.iter().enumerate() {
            let end = starts.get(index + 1).map_or(text.len(), |next| next.offset);
            if start.level > 0 || outline.sections.is_empty() {
                outline.open_section(start.level);
            }
            outline.push(start, end);
        }
        outline
    }

    fn open_section(&mut self, level: usize) {
        let mut parent = self.sections.len().checked_sub(1);
        while let Some(above) = parent.map(|at| &self.sections[at])
            && (above.level == 0 || above.level >= level)
        {
            parent = above.parent;
        }
        self.sections.push(Section { blocks: self.blocks.len()..self.blocks.len(), level, parent });
    }

    fn push(&mut self, start: &Start, end: usize) {
        let section = self.sections.len() - 1;
        let whole = &self.text[start.offset..end];
        let fence = if start.is_fence { whole.lines().next().filter(|line| line.len() < 100) } else { None };
        let comments = start.html.clone().map(|html| comments_in(self.text, html)).unwrap_or_default();
        let mut rest = whole;
        while !rest.is_empty() {
            let is_first = rest.len() == whole.len();
            let (text, after) = rest.split_at(if whole.len() > LONG_BLOCK { piece(rest) } else { rest.len() });
            let is_heading = start.level > 0 && is_first;
            let offset = end - rest.len();
            self.blocks.push(Block {
                text,
                offset,
                hidden: within(&comments, offset..offset + text.len()),
                section,
                is_heading,
                open_fence: if is_first { None } else { fence },
            });
            rest = after;
        }
        self.sections[section].blocks.end = self.blocks.len();
    }

    pub fn section_text(&self, section: usize) -> &'a str {
        let blocks = &self.blocks[self.sections[section].blocks.clone()];
        let end = blocks.last().map_or(0, |last| last.offset + last.text.len());
        &self.text[blocks.first().map_or(0, |first| first.offset)..end]
    }

    /// Returns a digest of a section that ignores white space, comments and the heading's level.
    pub fn digest(&self, section: usize) -> Digest {
        let blocks = self.blocks[self.sections[section].blocks.clone()].iter().filter(|block| !block.is_comment());
        let texts = blocks
            .map(|block| if block.is_heading { block.text.trim_start_matches('#').into() } else { block.shown() });
        Digest::of_words(&texts.collect::<Vec<_>>().join(" "))
    }

    /// Returns the text of a section's heading.
    pub fn title(&self, section: usize) -> &'a str {
        let first = &self.blocks[self.sections[section].blocks.start];
        if !first.is_heading {
            return "";
        }
        first.text.trim_start().lines().next().unwrap_or_default().trim_start_matches('#').trim()
    }

    /// Returns a section and its ancestors, outermost first.
    pub fn lineage(&self, section: usize) -> Vec<usize> {
        let mut lineage: Vec<usize> = std::iter::successors(Some(section), |at| self.sections[*at].parent).collect();
        lineage.reverse();
        lineage
    }

    /// Checks whether a section contains more than its heading.
    pub fn has_body(&self, section: usize) -> bool {
        self.blocks[self.sections[section].blocks.clone()].iter().any(|block| !block.is_heading && !block.is_comment())
    }
}

struct Start {
    offset: usize,
    level: usize,
    is_fence: bool,
    /// If this is an HTML block, the range gives its position.
    html: Option<Range<usize>>,
}

/// Returns the closed comments in an HTML block, if the block starts with a comment.
fn comments_in(text: &str, html: Range<usize>) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    if !text[html.clone()].trim_start().starts_with("<!--") {
        return comments;
    }
    let mut from = html.start;
    while let Some(start) = text[from..html.end].find("<!--").map(|at| from + at)
        && let Some(length) = text[start..html.end].find("-->")
    {
        from = start + length + "-->".len();
        comments.push(start..from);
    }
    comments
}

/// Clips the sorted `ranges` to `piece`, and makes them relative to its start.
fn within(ranges: &[Range<usize>], piece: Range<usize>) -> Vec<Range<usize>> {
    let first = ranges.partition_point(|range| range.end <= piece.start);
    let overlapping = ranges[first..].iter().take_while(|range| range.start < piece.end);
    overlapping.map(|range| range.start.saturating_sub(piece.start)..range.end.min(piece.end) - piece.start).collect()
}

fn block_starts(text: &str) -> Vec<Start> {
    let mut starts: Vec<Start> = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            // The list itself is not a block, but each of its items is.
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => continue,
            Event::End(_) => depth -= 1,
            _ if depth == 0 => {
                let offset = if starts.is_empty() { 0 } else { text[..range.start].rfind('\n').map_or(0, |at| at + 1) };
                let level = if let Event::Start(Tag::Heading { level, .. }) = event { level as usize } else { 0 };
                let is_fence = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
                let html = if matches!(event, Event::Start(Tag::HtmlBlock)) { Some(range) } else { None };
                if starts.last().is_none_or(|last| last.offset < offset) {
                    starts.push(Start { offset, level, is_fence, html });
                }
            }
            _ => {}
        }
        depth += usize::from(matches!(event, Event::Start(_)));
    }
    if starts.is_empty() && !text.is_empty() {
        starts.push(Start { offset: 0, level: 0, is_fence: false, html: None });
    }
    starts
}

/// Returns where the next piece ends. It prefers the end of a line, a sentence or a word if one is near.
fn piece(text: &str) -> usize {
    if text.len() <= PIECE {
        return text.len();
    }
    let window = &text[..text.floor_char_boundary(PIECE)];
    let after = |mark: &str| window.rfind(mark).filter(|at| *at > PIECE / 4).map(|at| at + mark.len());
    after("\n").or_else(|| after(". ")).or_else(|| after(" ")).unwrap_or(window.len())
}
