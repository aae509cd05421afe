//! Cuts a rule into sections, and those into blocks.
//!
//! A section runs from a heading to the next, and is the unit that we compare across files and cut
//! at for the budget. A block is a heading, a paragraph, a list item or a fence: the unit of an
//! edit, and of filling a channel. The blocks of a text, joined, are that text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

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
    /// Set on a piece that starts inside a fence: the line that opened it.
    pub open_fence: Option<&'a str>,
}

#[derive(Debug)]
pub struct Section {
    pub blocks: Range<usize>,
    /// 0 for the text above the first heading.
    pub level: usize,
    /// The section whose heading this one stands under.
    pub parent: Option<usize>,
}

impl Block<'_> {
    /// Hosts strip these, and they instruct nobody.
    pub fn is_comment(&self) -> bool {
        let text = self.text.trim();
        text.starts_with("<!--") && text.find("-->").is_some_and(|end| end + 3 == text.len())
    }

    /// A comment, or nothing but imports, whose files arrive by themselves.
    pub fn says_nothing(&self) -> bool {
        self.is_comment() || self.text.split_whitespace().all(|word| word.starts_with('@') && word.contains('.'))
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
        while let Some(above) =
            parent.map(|at| &self.sections[at]).filter(|above| above.level == 0 || above.level >= level)
        {
            parent = above.parent;
        }
        self.sections.push(Section { blocks: self.blocks.len()..self.blocks.len(), level, parent });
    }

    fn push(&mut self, start: &Start, end: usize) {
        let section = self.sections.len() - 1;
        let whole = &self.text[start.offset..end];
        let fence = whole.lines().next().filter(|line| start.is_fence && line.len() < 100);
        let mut rest = whole;
        while !rest.is_empty() {
            let is_first = rest.len() == whole.len();
            let (text, after) = rest.split_at(if whole.len() > LONG_BLOCK { piece(rest) } else { rest.len() });
            let is_heading = start.level > 0 && is_first;
            self.blocks.push(Block {
                text,
                offset: end - rest.len(),
                section,
                is_heading,
                open_fence: fence.filter(|_| !is_first),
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

    /// Equal for two sections that say the same, whatever their white space, comments and heading level.
    pub fn digest(&self, section: usize) -> Digest {
        let blocks = self.blocks[self.sections[section].blocks.clone()].iter().filter(|block| !block.is_comment());
        let texts = blocks.map(|block| if block.is_heading { block.text.trim_start_matches('#') } else { block.text });
        Digest::of_words(&texts.collect::<Vec<_>>().join(" "))
    }

    /// The words of a section's heading.
    pub fn title(&self, section: usize) -> &'a str {
        let first = &self.blocks[self.sections[section].blocks.start];
        let line = first.text.trim_start().lines().next().filter(|_| first.is_heading);
        line.unwrap_or_default().trim_start_matches('#').trim()
    }

    /// A section and those that it stands under, outermost first.
    pub fn lineage(&self, section: usize) -> Vec<usize> {
        let mut lineage: Vec<usize> = std::iter::successors(Some(section), |at| self.sections[*at].parent).collect();
        lineage.reverse();
        lineage
    }

    /// Whether a section holds more than its heading.
    pub fn has_body(&self, section: usize) -> bool {
        self.blocks[self.sections[section].blocks.clone()].iter().any(|block| !block.is_heading && !block.is_comment())
    }
}

struct Start {
    offset: usize,
    level: usize,
    is_fence: bool,
}

fn block_starts(text: &str) -> Vec<Start> {
    let mut starts: Vec<Start> = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            // A list is no block: each of its items is one.
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => continue,
            Event::End(_) => depth -= 1,
            _ if depth == 0 => {
                let offset = if starts.is_empty() { 0 } else { text[..range.start].rfind('\n').map_or(0, |at| at + 1) };
                let level = if let Event::Start(Tag::Heading { level, .. }) = event { level as usize } else { 0 };
                let is_fence = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
                if starts.last().is_none_or(|last| last.offset < offset) {
                    starts.push(Start { offset, level, is_fence });
                }
            }
            _ => {}
        }
        depth += usize::from(matches!(event, Event::Start(_)));
    }
    if starts.is_empty() && !text.is_empty() {
        starts.push(Start { offset: 0, level: 0, is_fence: false });
    }
    starts
}

/// Where to end the next piece: at a line, a sentence or a word if one is near.
fn piece(text: &str) -> usize {
    if text.len() <= PIECE {
        return text.len();
    }
    let window = &text[..text.floor_char_boundary(PIECE)];
    let after = |mark: &str| window.rfind(mark).filter(|at| *at > PIECE / 4).map(|at| at + mark.len());
    after("\n").or_else(|| after(". ")).or_else(|| after(" ")).unwrap_or(window.len())
}
