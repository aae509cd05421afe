//! This module reduces Markdown to a normal form that a formatter cannot change.
//!
//! Formatters choose the bullets, the marks for emphasis, the escapes, the width of table cells and where lines break.
//! Editors change blank lines and the spaces at the end of a line. None of that affects the result. Exported files
//! store digests of the result, so it must stay the same from one version to the next.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const EXTENSIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// The Chinese, Japanese and Korean blocks start at this character.
const FIRST_WIDE: char = '\u{2e80}';

pub fn of(markdown: &str) -> String {
    let parser = Parser::new_ext(markdown, EXTENSIONS);
    let definitions = parser.reference_definitions().iter();
    let mut definitions: Vec<String> =
        definitions.map(|(label, link)| format!("{} {}", label.to_lowercase(), link.dest)).collect();
    definitions.sort_unstable();

    let mut meaning = Meaning::default();
    parser.for_each(|event| meaning.add(event));
    definitions.iter().for_each(|definition| meaning.token("definition", definition));
    meaning.end_text();
    meaning.done
}

#[derive(Default)]
struct Meaning {
    done: String,
    /// The text since the last token collects here.
    text: String,
    is_in_code: bool,
}

impl Meaning {
    fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.text += &text,
            // Whether the items of a list are paragraphs depends on blank lines alone.
            Event::Start(Tag::Paragraph | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock)
            | Event::SoftBreak
            | Event::HardBreak => self.text.push(' '),
            Event::Start(tag) => self.open(&tag),
            Event::End(_) => {
                self.token("end", "");
                self.is_in_code = false;
            }
            Event::Code(code) => self.token("code", &code),
            Event::Rule => self.token("rule", ""),
            Event::TaskListMarker(is_done) => self.token("task", if is_done { "x" } else { "" }),
            Event::FootnoteReference(text) | Event::InlineMath(text) | Event::DisplayMath(text) => self.text += &text,
        }
    }

    fn open(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::Heading { level, .. } => self.token("heading", &(*level as usize).to_string()),
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => self.token("block", language.trim()),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.token("block", ""),
            Tag::List(Some(first)) => self.token("list", &first.to_string()),
            Tag::List(None) => self.token("list", ""),
            Tag::Link { dest_url, title, .. } => self.token("link", &format!("{dest_url} {title}")),
            Tag::Image { dest_url, title, .. } => self.token("image", &format!("{dest_url} {title}")),
            Tag::BlockQuote(_) => self.token("quote", ""),
            Tag::Emphasis => self.token("emphasis", ""),
            Tag::Strong => self.token("strong", ""),
            Tag::Strikethrough => self.token("struck", ""),
            _ => self.token("part", ""),
        }
        self.is_in_code = matches!(tag, Tag::CodeBlock(_));
    }

    /// Adds a token between zero bytes. Text never contains a zero byte, so it cannot be mistaken for a token.
    fn token(&mut self, name: &str, detail: &str) {
        self.end_text();
        self.done.extend(["\0", name, " ", detail, "\0"]);
    }

    fn end_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if self.is_in_code {
            self.done += &without_blank_lines(&text);
            return;
        }
        let mut previous: Option<&str> = None;
        for word in text.split_whitespace() {
            // Chinese, Japanese and Korean lines may be broken anywhere by a formatter, so a break there does not count
            // as a space.
            let is_wide = |character: char| character >= FIRST_WIDE;
            if previous.is_some_and(|previous| !previous.ends_with(is_wide) && !word.starts_with(is_wide)) {
                self.done.push(' ');
            }
            self.done += word;
            previous = Some(word);
        }
    }
}

/// Removes blank lines, and the spaces at the end of each remaining line.
pub fn without_blank_lines(text: &str) -> String {
    let lines: Vec<&str> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::of;

    #[test]
    fn what_a_formatter_chooses_does_not_count() {
        for (one, other) in [
            ("Title\n=====\nSome *long* __line__\nof a_b * c.", "# Title\n\nSome _long_\n**line** of a\\_b \\* c.\n"),
            ("* a\n  + b\n\n* c", "-   a\n\t-   b\n-   c"),
            ("1) a\n1) b\n\n***", "1. a\n2. b\n\n---"),
            ("a|b\n-|:-\nlong|`d`", "| a    | b   |\n| ---- | :-- |\n| long | `d` |"),
            ("~~~sh\nls  \n~~~", "```sh\nls\n```"),
            ("[a](<b.md> 'T') [c]\n\n[C]: <d.md>", "[a](b.md \"T\") [c]\n\n[c]: d.md"),
            ("日本語の文章", "日本語の\n文章"),
        ] {
            assert_eq!(of(one), of(other), "{one}");
        }
    }

    #[test]
    fn words_structure_links_and_code_do_count() {
        for (one, other) in [
            ("Do it.", "Do not."),
            ("a part", "apart"),
            ("# A", "## A"),
            ("- a\n- b", "- a\n  - b"),
            ("Use it.", "~~Use it.~~"),
            ("[a](b.md)", "[a](c.md)"),
            ("[a]: b.md", "[a]: c.md"),
            ("`a  b`", "`a b`"),
            ("```\nif a:\n  b\n```", "```\nif a:\nb\n```"),
            ("- [ ] a", "- [x] a"),
        ] {
            assert_ne!(of(one), of(other), "{one}");
        }
    }
}
