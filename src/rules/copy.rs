//! Marks surround the text that `inforce export` writes, so that it is never taken for a source.
//!
//! ```text
//! <!-- inforce:begin v1 5e0c11aa hosts=claude,codex -->
//!
//! What this is, and where it comes from.
//!
//! <!-- inforce:copy 9b1f03c2 commits -->
//!
//! **Rule `commits`**, and the rest of its label.
//!
//! The rule's text.
//!
//! <!-- inforce:end -->
//! ```
//!
//! Each part has a digest of its own, so git can merge two branches that exported different rules.
//! Claude Code hides comments from the model, so nothing that a model needs stands in a mark.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::frontmatter::{self, Value};
use super::{Code, Fault, Key, Rule, imports};
use crate::base::{Digest, meaning, text};

/// This folder holds the copies that no host can load for just their scope. A model reads them when they apply.
pub const SPARE_FOLDER: &str = ".inforce/copies";

const OPEN: &str = "<!-- inforce:";
const CLOSE: &str = " -->";
const BEGIN: &str = "<!-- inforce:begin ";
pub const END: &str = "<!-- inforce:end -->";
const VERSION: &str = "v1";

/// Prettier formats the code in a fence that names a language, and a rule's example must stay as it is.
const UNFORMATTED_START: &str = "<!-- prettier-ignore-start -->\n\n";
const UNFORMATTED_END: &str = "\n\n<!-- prettier-ignore-end -->";

/// This is the exported block of one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marked {
    /// The project exports its rules for these hosts.
    pub hosts: Vec<String>,
    pub holder: Holder,
    /// The first part is the introduction.
    pub parts: Vec<Part>,
}

/// The holder says who owns the file that contains a block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    /// The file is the project's, and existed before the export.
    Shared,
    /// The file is the project's, but we created it. It is deleted with the block, unless other text has been added.
    Created,
    /// The file is ours. The string is the digest of its frontmatter, which is outside the block.
    Own(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    /// This identifies the rule that was copied. It is `None` for text that inforce adds itself.
    pub of: Option<Key>,
    /// This is the digest of the body at the time of the export.
    pub digest: String,
    pub body: String,
    /// The part's mark is on this line, counted from 1. It is 0 if the part has not been written yet.
    pub line: usize,
}

/// This is a block together with its position in a text.
#[derive(Debug)]
pub struct Found {
    pub marked: Marked,
    /// The block spans these lines, from its first mark to its last, counted from 0.
    pub lines: Range<usize>,
}

/// Returns a digest of what a part means, so that reformatting the Markdown does not change it.
pub fn digest(markdown: &str) -> String {
    // Markdown treats the two spellings of `@` alike, but a host treats only one of them as an import.
    short_digest(&meaning::of(&markdown.replace(AT_SIGN, "\u{e040}")))
}

/// Returns a digest of the text outside the block in a file that we own, which is its frontmatter. Reformatting does
/// not change it.
pub fn outside_digest(text: &str) -> String {
    let split = frontmatter::split(text).unwrap_or_else(|_| frontmatter::whole(text));
    let mut meant = String::new();
    for field in &split.front.fields {
        let value = match &field.value {
            Value::Text(value) => text::one_line(value),
            Value::List(items) => items.join("\n"),
            _ => field.written.clone(),
        };
        meant += &format!("{}\0{value}\0", field.key);
    }
    if split.front.stray_line.is_some() {
        meant += text;
    }
    short_digest(&(meant + &meaning::of(split.body)))
}

/// Returns the digest that export marks from release 0.1 hold. The marks carry no format version of their own.
///
/// It ignores only blank lines and the spaces at the end of a line.
pub fn digest_of_lines(text: &str) -> String {
    short_digest(&meaning::without_blank_lines(text))
}

/// The digest is kept short because most hosts show the marks to the model.
fn short_digest(text: &str) -> String {
    Digest::of(text).to_string()[..8].to_owned()
}

impl Part {
    /// Creates a part for text that inforce adds itself.
    pub fn note(words: &str) -> Self {
        Self::new(None, words)
    }

    /// Creates the copy of a rule. `label` must be one line that starts in bold.
    pub fn copy(of: Key, label: &str, text: &str) -> Self {
        if has_code_in_a_language(text) {
            return Self::new(Some(of), &format!("{label}\n\n{UNFORMATTED_START}{text}{UNFORMATTED_END}"));
        }
        Self::new(Some(of), &format!("{label}\n\n{text}"))
    }

    fn new(of: Option<Key>, words: &str) -> Self {
        let body = escape(words.trim_end());
        Self { of, digest: digest(&body), body, line: 0 }
    }

    pub fn is_edited(&self) -> bool {
        digest(&self.body) != self.digest && digest_of_lines(&self.body) != self.digest
    }

    /// Returns the label above a copy's text, joined into one line.
    pub fn label(&self) -> String {
        text::one_line(self.label_and_text().0)
    }

    /// Returns a copy's text without the changes that [`Self::copy`] made to it.
    pub fn text(&self) -> String {
        let text = self.label_and_text().1;
        let inside = text.strip_prefix(UNFORMATTED_START).and_then(|rest| rest.strip_suffix(UNFORMATTED_END));
        unescape(inside.unwrap_or(text))
    }

    fn label_and_text(&self) -> (&str, &str) {
        let (first, rest) = self.body.split_once("\n\n").unwrap_or((&self.body, ""));
        // A label that opens a comment would hide the text after it from some hosts.
        let is_label = first.starts_with("**") && !first.contains("<!--");
        if is_label { (first, rest.trim_start_matches('\n')) } else { ("", &self.body) }
    }
}

fn has_code_in_a_language(text: &str) -> bool {
    Parser::new(text).any(|event| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => !language.is_empty(),
        _ => false,
    })
}

impl Marked {
    /// Renders the block from its first mark to its last, without a trailing newline.
    pub fn written(&self) -> String {
        let holder = match &self.holder {
            Holder::Shared => String::new(),
            Holder::Created => " created".to_owned(),
            Holder::Own(digest) => format!(" own={digest}"),
        };
        let mut written = String::new();
        for (at, part) in self.parts.iter().enumerate() {
            let digest = &part.digest;
            let mark = match &part.of {
                _ if at == 0 => format!("begin {VERSION} {digest} hosts={}{holder}", self.hosts.join(",")),
                Some(key) => format!("copy {digest} {}", encode(key)),
                None => format!("note {digest}"),
            };
            written += &format!("{OPEN}{mark}{CLOSE}\n\n{}\n\n", part.body);
        }
        written + END
    }
}

/// Checks whether a text may contain a block. For a file without one, this search is the only cost to a hook.
pub fn is_marked(text: &str) -> bool {
    text.contains(OPEN)
}

/// Finds the block in a text whose lines end in `\n`. A block that is shown in a code fence does not count.
pub fn find(text: &str) -> Result<Option<Found>, Fault> {
    if !is_marked(text) {
        return Ok(None);
    }
    let lines: Vec<&str> = text.lines().collect();
    let Some(first) = first_mark(text) else { return Ok(None) };
    if !lines[first].starts_with(BEGIN) {
        return Err(broken("the exported block has lost its first line, `inforce:begin`", first));
    }
    let Some(last) = (first..lines.len()).find(|at| lines[*at].trim_end() == END) else {
        return Err(broken("the exported block has lost its last line, `inforce:end`", first));
    };
    if let Some(other) = first_mark(&lines[last + 1..].join("\n")) {
        return Err(broken("this file has a second exported block", last + 1 + other));
    }
    let marks: Vec<usize> = (first..=last).filter(|at| lines[*at].starts_with(OPEN)).collect();
    let mut marked = Marked { hosts: Vec::new(), holder: Holder::Shared, parts: Vec::new() };
    for pair in marks.windows(2) {
        let (at, next) = (pair[0], pair[1]);
        let (of, digest) = read_mark(lines[at], &mut marked).map_err(|message| broken(message, at))?;
        let body = lines[at + 1..next].join("\n").trim_start_matches('\n').trim_end().to_owned();
        marked.parts.push(Part { of, digest: digest.to_owned(), body, line: at + 1 });
    }
    Ok(Some(Found { marked, lines: first..last + 1 }))
}

/// Returns the first line, counted from 0, that is a mark and is not in a code block.
fn first_mark(text: &str) -> Option<usize> {
    let is_line_start = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
    let mut marks = text.match_indices(OPEN).map(|(at, _)| at).filter(is_line_start).peekable();
    let first = *marks.peek()?;
    // A hook should not parse Markdown where no fence can be open.
    let may_be_code = text[..first].contains("```") || text[..first].contains("~~~");
    let mut code = Vec::new();
    if may_be_code {
        let events = Parser::new(text).into_offset_iter();
        code.extend(events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_)))).map(|(_, at)| at));
    }
    let offset = marks.find(|mark| !code.iter().any(|range| range.contains(mark)))?;
    Some(text::line_at(text, offset) - 1)
}

/// Returns the rule and the digest that a mark names. The first mark also sets the hosts and the holder of `marked`.
fn read_mark<'a>(line: &'a str, marked: &mut Marked) -> Result<(Option<Key>, &'a str), &'static str> {
    const UNKNOWN: &str = "this mark of the exported block cannot be read";
    let inside = line.trim_end().strip_prefix(OPEN).and_then(|rest| rest.strip_suffix(CLOSE)).ok_or(UNKNOWN)?;
    let words: Vec<&str> = inside.split(' ').collect();
    match words[..] {
        ["begin", ..] if !marked.parts.is_empty() => Err("this file has a second exported block"),
        ["begin", VERSION, digest, ref fields @ ..] => {
            for field in fields {
                match field.split_once('=') {
                    Some(("hosts", names)) => marked.hosts = names.split(',').map(str::to_owned).collect(),
                    Some(("own", digest)) => marked.holder = Holder::Own(digest.to_owned()),
                    None if *field == "created" => marked.holder = Holder::Created,
                    _ => {}
                }
            }
            Ok((None, digest))
        }
        ["begin", ..] => Err("the exported block is damaged, or was written by a later version of inforce"),
        ["copy", digest, ref key @ ..] if !key.is_empty() => Ok((Some(decode(&key.join(" "))), digest)),
        ["note", digest] => Ok((None, digest)),
        _ => Err(UNKNOWN),
    }
}

fn broken(message: &str, index: usize) -> Fault {
    let help = "restore the file from git, or delete the whole block and run `inforce export`";
    Fault::warning(Code::ExportBroken, message, help).at_line(index + 1)
}

impl Found {
    /// Returns the lines that are removed with the block: its own lines, and the blank line that we put above it.
    pub fn taken(&self, text: &str) -> Range<usize> {
        let above = self.lines.start.checked_sub(1).and_then(|at| text.lines().nth(at));
        self.lines.start - usize::from(above == Some(""))..self.lines.end
    }

    /// Returns `text` without the block that was found in it.
    pub fn rest(&self, text: &str) -> String {
        let taken = self.taken(text);
        let lines = text.split_inclusive('\n').enumerate();
        lines.filter(|(at, _)| !taken.contains(at)).map(|(_, line)| line).collect()
    }
}

/// Checks whether a file contains the text of a rule or of a copy. A rule's text may be interrupted by a block, and a
/// copy's text may have been escaped.
pub fn holds(file: &str, text: &str) -> bool {
    if file.contains(text) {
        return true;
    }
    if !is_marked(file) {
        return false;
    }
    file.contains(&escape(text)) || matches!(find(file), Ok(Some(found)) if found.rest(file).contains(text))
}

/// These characters in a key could end its mark, so they are escaped.
const KEY_ESCAPES: [(&str, &str); 4] = [("%", "%25"), (">", "%3E"), ("\n", "%0A"), ("\r", "%0D")];

fn encode(key: &Key) -> String {
    KEY_ESCAPES.iter().fold(key.to_string(), |name, (plain, code)| name.replace(plain, code))
}

fn decode(written: &str) -> Key {
    KEY_ESCAPES.iter().rev().fold(written.to_owned(), |name, (plain, code)| name.replace(code, plain)).into()
}

/// This is Markdown's other way to write `@`. A backslash does not work, because Copilot CLI 1.0 also imports `\@file`.
const AT_SIGN: &str = "&#64;";

/// Escapes a rule's text so that it has no side effects in the exported file. A line that looks like a mark is
/// indented. The `@` of `@file` is escaped, because a host would otherwise import any file of that name next to the
/// copy.
fn escape(text: &str) -> String {
    let indent = |line: &str| if looks_like_mark(line) { format!(" {line}") } else { line.to_owned() };
    escape_imports(text).split_inclusive('\n').map(indent).collect()
}

fn unescape(body: &str) -> String {
    let lines = body.split_inclusive('\n');
    let text: String =
        lines.map(|line| if looks_like_mark(line) { line.strip_prefix(' ').unwrap_or(line) } else { line }).collect();
    if !text.contains(AT_SIGN) {
        return text;
    }
    // The rule's author may have written `&#64;` on purpose.
    let plain = text.replace(AT_SIGN, "@");
    if escape_imports(&plain) == text { plain } else { text }
}

fn looks_like_mark(line: &str) -> bool {
    line.trim_start_matches(' ').starts_with(OPEN)
}

fn escape_imports(text: &str) -> String {
    let signs = text.match_indices('@').map(|(at, _)| at).filter(|at| may_import(text, *at));
    let mut escaped = String::with_capacity(text.len());
    let mut done = 0;
    for at in imports::in_prose(text, signs.collect(), |at| *at) {
        escaped += &text[done..at];
        escaped += AT_SIGN;
        done = at + 1;
    }
    escaped + &text[done..]
}

/// Checks whether the word at this `@` looks like a file. An email address, `@types/node` and `@alice.` do not.
fn may_import(text: &str, at: usize) -> bool {
    const LONGEST_PATH: usize = 1024;
    let (before, after) = (&text[..at], &text[at + 1..]);
    if before.ends_with(char::is_alphanumeric) {
        return false;
    }
    let after = &after[..after.floor_char_boundary(LONGEST_PATH)];
    let (word, rest) = after.split_at(after.find(char::is_whitespace).unwrap_or(after.len()));
    let is_whole_line = (before.is_empty() || before.ends_with('\n')) && (rest.is_empty() || rest.starts_with('\n'));
    let name = word.trim_end_matches(|c: char| !c.is_alphanumeric());
    !name.is_empty() && (name.contains('.') || name.starts_with(['~', '/']) || is_whole_line)
}

impl Rule {
    /// Checks whether the text is just a sentence or two in one paragraph. Such a rule costs no more than a line that
    /// points to it.
    pub fn is_short(&self) -> bool {
        const MAX_CHARS: usize = 200;
        if self.text.is_empty() || self.text.chars().nth(MAX_CHARS).is_some() {
            return false;
        }
        let outline = super::sections::Outline::new(&self.text);
        matches!(&outline.blocks[..], [block] if !block.is_heading && !block.says_nothing() && !text::is_fence(block.text))
    }

    /// Returns the file's line number for a byte offset in the text.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_of(text::line_at(&self.text, offset) - 1)
    }

    /// Returns each line of the text with its line number in the file.
    pub fn numbered_lines(&self) -> impl Iterator<Item = (&str, usize)> {
        self.text.lines().enumerate().map(|(index, line)| (line, self.line_of(index)))
    }

    /// Converts a line index in the text, counted from 0, to a line number in the file.
    pub fn line_of(&self, index: usize) -> usize {
        let skipped = if index < self.gap.after { 0 } else { self.gap.lines };
        self.first_line + index + skipped
    }
}
