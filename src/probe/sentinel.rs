//! Creates sentinels, which are made-up words whose presence in a request shows that a text has arrived.

use crate::base::{Digest, Result, files, text};
use crate::rules::Rule;
use crate::rules::sections::Outline;

/// Returns a word that appears only in the text that it was made for.
pub fn sentinel(of: &str) -> String {
    format!("qz{}", &Digest::of(of).to_string()[..8])
}

/// Returns the control sentinel. It is in a plain document of the scratch repository that nothing imports, so it should
/// never arrive.
pub fn control() -> String {
    sentinel("the control")
}

/// Holds a rule's file with a sentinel at its start and at the end of each section.
pub struct Marked {
    pub bytes: Vec<u8>,
    pub sentinels: Vec<String>,
}

impl Marked {
    /// Refuses a file that is not UTF-8, since a UTF-8 copy would not show what hosts make of the original.
    pub fn new(rule: &Rule) -> Result<Self> {
        let original = files::read(&rule.origin.file, files::MAX_FILE).unwrap_or_default();
        if !rule.says_something() {
            return Ok(Self { bytes: original, sentinels: Vec::new() });
        }
        let whole = text::require_utf8(&original).and_then(text::decode);
        let whole = whole.map_err(|error| error.in_file(&rule.origin.source))?;
        let frontmatter: String = whole.split_inclusive('\n').take(rule.first_line - 1).collect();
        let (body, sentinels) = with_sentinels(&rule.text);
        let text = format!("{frontmatter}{}\n", body.trim_end());
        Ok(Self { bytes: saved_like(&original, &text), sentinels })
    }
}

/// Adds sentinels to a text. Each is derived from its section's words, so identical sections stay identical.
fn with_sentinels(text: &str) -> (String, Vec<String>) {
    let outline = Outline::new(text);
    let has_bodies = (0..outline.sections.len()).any(|at| outline.has_body(at));
    let mut marked = String::new();
    let mut sentinels = Vec::new();
    for (at, section) in outline.sections.iter().enumerate() {
        let blocks = &outline.blocks[section.blocks.clone()];
        let mut rest = outline.section_text(at);
        if has_bodies && blocks.iter().all(|block| block.is_heading || block.says_nothing()) {
            marked += rest;
            continue;
        }
        let mut add_paragraph = |paragraph: &str| marked += &format!("{}\n\n", paragraph.trim_end());
        if blocks[0].is_heading {
            add_paragraph(blocks[0].text);
            rest = &rest[blocks[0].text.len()..];
        }
        if sentinels.is_empty() {
            let opening = sentinel(&format!("start {}", outline.digest(at)));
            add_paragraph(&opening);
            sentinels.push(opening);
        }
        let closing = sentinel(&format!("end {}", outline.digest(at)));
        add_paragraph(rest);
        add_paragraph(&closing);
        sentinels.push(closing);
    }
    (marked, sentinels)
}

/// The result keeps the line endings and the byte order mark of the original.
fn saved_like(original: &[u8], text: &str) -> Vec<u8> {
    let text = if original.contains(&b'\r') { text.replace('\n', "\r\n") } else { text.to_owned() };
    let mark = if original.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" };
    format!("{mark}{text}").into_bytes()
}
