//! Takes the here-documents out of a line, so that their size and their text are no burden to the parser.

use std::borrow::Cow;
use std::rc::Rc;

/// This character starts the line that stands in for a document. The document's number follows.
const MARK: char = '\u{2}';
/// Searching for a missing end tag reads the rest of the line, so we give up after this many misses.
const MAX_MISSES: usize = 4;

#[derive(Default)]
pub struct Documents(Vec<Rc<str>>);

impl Documents {
    /// Returns the line with a mark in place of each here-document's text.
    pub fn set_aside<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        if !line.contains("<<") {
            return line.into();
        }
        let mut kept = String::new();
        let mut lines = line.split_inclusive('\n');
        let mut misses = 0;
        while let Some(opener) = lines.next() {
            kept += opener;
            for tag in tags(opener) {
                if misses == MAX_MISSES {
                    break;
                }
                let is_end = |line: &str| line.trim_start_matches('\t').trim_end_matches(['\r', '\n']) == tag;
                let Some(length) = lines.clone().position(is_end) else {
                    misses += 1;
                    break;
                };
                let text: String = lines.by_ref().take(length).collect();
                kept += &format!("{MARK}{}\n", self.0.len());
                kept.extend(lines.next());
                // The text may already be a mark, if this line is part of one that we have processed.
                self.0.push(self.restore(&text));
            }
        }
        kept.into()
    }

    /// Returns the original text of a document, whether or not it was set aside.
    pub fn restore(&self, text: &str) -> Rc<str> {
        self.marked(text).unwrap_or_else(|| text.into())
    }

    /// Returns the document that a mark stands for.
    pub fn marked(&self, text: &str) -> Option<Rc<str>> {
        let number: usize = text.strip_prefix(MARK)?.trim_end().parse().ok()?;
        self.0.get(number).cloned()
    }
}

/// Returns the end tag of each here-document that a line opens.
fn tags(opener: &str) -> impl Iterator<Item = &str> {
    opener.split("<<").skip(1).filter(|rest| !rest.starts_with('<')).filter_map(|rest| {
        let rest = rest.trim_start_matches('-').trim_start().trim_start_matches(['\'', '"', '\\']);
        rest.split(|c: char| c.is_whitespace() || "'\";|&<>()".contains(c)).next().filter(|tag| !tag.is_empty())
    })
}
