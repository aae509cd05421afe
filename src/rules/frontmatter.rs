//! Parses frontmatter one key at a time.
//!
//! We need our own parser. A strict YAML parser rejects two in three Cursor rules, because it takes `globs: **/*.ts`
//! for an alias. A line reader cannot follow a description that wraps. So we split the block at its top-level keys, and
//! parse each value separately.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

pub use super::value::Value;
use super::value::{self, is_blank_or_comment, key_of};
use super::{Code, Fault, Help, glob};
use crate::base::text::{is_fence, line_at};

pub const MAX_BYTES: usize = 64 * 1024;

/// The formats use these keys for their list of globs.
pub const SCOPING_KEYS: [&str; 4] = ["paths", "globs", "applyTo", "fileMatchPattern"];
/// This key holds the cases that test a rule's checks. No model is sent them.
pub const EXAMPLES: &str = "examples";
/// The values of these keys may hold mappings, with keys of their own.
pub const NESTING_KEYS: [&str; 3] = ["syntax", "examples", "exceptions"];
/// Each of these keys takes one word, which decides whether a rule applies or makes it a guard.
const DECIDING_KEYS: [&str; 8] = ["alwaysApply", "trigger", "inclusion", "when", "status", "write", "read", "run"];
/// These keys make a rule a check.
const CHECKING_KEYS: [&str; 3] = ["forbid", "commands", "needs"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frontmatter {
    pub fields: Vec<Field>,
    /// This is the first line that is neither a key nor part of a value.
    pub stray_line: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    pub key: String,
    pub line: usize,
    pub value: Value,
    /// This is the value's raw text, which is needed for keys whose value is neither YAML nor globs.
    pub written: String,
    /// This is true if we accepted something in the value that a YAML parser would reject.
    is_lenient: bool,
}

/// This is a file split into its frontmatter and its body.
pub struct Split<'a> {
    pub front: Frontmatter,
    pub body: &'a str,
    pub body_line: usize,
    /// The closing `---` is on this line. It is 0 if there is no frontmatter.
    pub closing_line: usize,
}

/// Checks whether a text starts with `---` and then a key, as opposed to a horizontal rule and prose.
pub fn opens_with_keys(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !is_blank_or_comment(line)).map(str::trim);
    lines.next() == Some("---") && lines.next().is_some_and(|line| line == "---" || key_of(line).is_some())
}

pub fn split(text: &str) -> Result<Split<'_>, Fault> {
    let start = text.len() - text.trim_start().len();
    let first_line = line_at(text, start);
    let mut lines = text[start..].split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    // Blank lines above the opening `---` are accepted only if keys follow it.
    if !is_border(opening) || start > 0 && !opens_with_keys(text) {
        return Ok(whole(text));
    }
    let from = start + opening.len();
    let mut end = from;
    for (line, number) in lines.zip(first_line + 1..) {
        if !is_border(line) {
            end += line.len();
            continue;
        }
        if end - from > MAX_BYTES {
            let message = "the frontmatter is larger than the limit of 64 KiB";
            return Err(unreadable(first_line, message, "move the long part below the frontmatter"));
        }
        let front = read(&text[from..end], first_line + 1);
        return Ok(Split { front, closing_line: number, ..body_from(text, end + line.len()) });
    }
    if !opens_with_keys(text) {
        return Ok(whole(text));
    }
    let help = Help::new("add a line `---` after the last key").until_then("this rule is not delivered");
    Err(Fault::error(Code::FrontmatterUnclosed, "the frontmatter is never closed", help).at_line(first_line))
}

fn is_border(line: &str) -> bool {
    line.trim_end() == "---"
}

/// Treats the whole text as the body.
pub fn whole(text: &str) -> Split<'_> {
    body_from(text, 0)
}

/// Takes the body from the first non-blank line at or after `offset`.
fn body_from(text: &str, offset: usize) -> Split<'_> {
    let blank_lines = text[offset..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let start = offset + blank_lines.map(str::len).sum::<usize>();
    Split {
        front: Frontmatter::default(),
        body: text[start..].trim_end(),
        body_line: line_at(text, start),
        closing_line: 0,
    }
}

pub fn unreadable(line: usize, message: impl Into<String>, help: &str) -> Fault {
    Fault::error(Code::FrontmatterUnreadable, message, Help::new(help).until_then("this rule is not delivered"))
        .at_line(line)
}

/// Checks whether a line holds a key that says when a rule applies, or what it checks.
fn narrows(line: &str) -> bool {
    let Some((key, rest)) = key_of(line.trim_start()) else { return false };
    let is_one_word = rest.split_whitespace().count() == 1;
    // A wrapped description may well continue with a line such as "needs: care".
    let is_list_or_quoted = rest.trim().is_empty() || rest.trim_start().starts_with(['[', '"', '\'']);
    SCOPING_KEYS.contains(&key)
        || DECIDING_KEYS.contains(&key) && is_one_word
        || CHECKING_KEYS.contains(&key) && is_list_or_quoted
}

/// Returns the line of a frontmatter that would narrow the rule, but is ignored because a title or a comment comes
/// before it.
pub fn misplaced(text: &str) -> Option<usize> {
    let mut lines = text.lines().zip(1..).take_while(|(line, _)| !is_fence(line));
    let (_, opening) = lines.by_ref().take(8).find(|(line, _)| is_border(line))?;
    let mut is_narrowed = false;
    for (line, _) in lines.take_while(|(line, _)| line.starts_with([' ', '-']) || key_of(line).is_some()) {
        if is_border(line) {
            return if is_narrowed { Some(opening) } else { None };
        }
        is_narrowed |= narrows(line);
    }
    None
}

/// Reads the keys of a block of YAML that starts on `first_line`.
pub fn read(block: &str, first_line: usize) -> Frontmatter {
    let margin = block.lines().find(|line| !is_blank_or_comment(line)).map_or(0, indent);
    let mut front = Frontmatter::default();
    let mut lines = block.lines().zip(first_line..).peekable();
    while let Some((line, number)) = lines.next() {
        if is_blank_or_comment(line) {
            continue;
        }
        let Some((key, rest)) = key_of(line.trim_start()) else {
            front.stray_line.get_or_insert(number);
            continue;
        };
        let first = rest.trim();
        let mut more = Vec::new();
        while let Some((line, _)) = lines.next_if(|(line, _)| continues_value(line, first, margin)) {
            more.push(line);
        }
        let value = value::read(first, &more);
        let written = more.iter().fold(first.to_owned(), |written, line| written + "\n" + line);
        let is_lenient = is_lenient(first, &value);
        front.fields.push(Field { key: key.to_owned(), line: number, value, written, is_lenient });
    }
    front
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Checks whether a value starts on the same line as its key. `first` is the text after the colon.
fn starts_inline(first: &str) -> bool {
    !first.is_empty() && !first.starts_with(['|', '>', '#'])
}

/// Checks whether a word processor has replaced the `-` of a list item with a bullet or a dash.
pub fn starts_with_bullet(line: &str) -> bool {
    ["• ", "– ", "— "].iter().any(|bullet| line.trim_start().starts_with(bullet))
}

fn continues_value(line: &str, first: &str, margin: usize) -> bool {
    if is_blank_or_comment(line) || line.trim_start().starts_with(['-', ']']) || starts_with_bullet(line) {
        return true;
    }
    // A scoping key that is indented by mistake must not become part of the value above it.
    indent(line) > margin && !(starts_inline(first) && narrows(line))
}

fn is_lenient(first: &str, value: &Value) -> bool {
    match value {
        Value::Broken(_) => true,
        // If the quotes are still there, the YAML parser rejected the value.
        Value::Text(text) if first.starts_with(['"', '\'']) => text == first,
        Value::Text(text) => starts_inline(first) && (text.contains(": ") || text.starts_with(['`', '@'])),
        _ => false,
    }
}

impl Field {
    pub fn last_line(&self) -> usize {
        self.line + self.written.matches('\n').count()
    }

    /// Parses the value as strict YAML, for a key that may hold mappings. On failure it returns the cause.
    pub fn parsed<T: DeserializeOwned>(&self) -> Result<T, String> {
        // The empty lines make the parser count lines as the file does.
        let source = format!("{}{}: {}\n", "\n".repeat(self.line - 1), self.key, self.written);
        let mut keys: BTreeMap<String, T> =
            serde_saphyr::from_str(&source).map_err(|error| error.without_snippet().to_string())?;
        keys.remove(&self.key).ok_or_else(|| "it has no value".to_owned())
    }

    fn items(&self, value: &Value) -> Result<Vec<String>, Fault> {
        let broken = |cause: &str| {
            let help = format!("write it as `{}: [\"first\", \"second\"]`", self.key);
            unreadable(self.line, format!("`{}` cannot be read: {cause}", self.key), &help)
        };
        match value {
            Value::Empty => Ok(Vec::new()),
            Value::Text(text) => Ok(text.lines().flat_map(glob::split_list).collect()),
            Value::List(items) => Ok(items.iter().flat_map(|item| glob::split_list(item)).collect()),
            Value::Nested => Err(broken("it is neither text nor a list")),
            Value::Broken(cause) => Err(broken(cause)),
        }
    }
}

impl Frontmatter {
    /// Returns the field with this key. If the key is repeated, the last one wins.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.key == key)
    }

    /// Returns every occurrence of a key, in file order.
    pub fn fields_named(&self, key: &str) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.key == key)
    }

    /// Returns false if we accepted something that a YAML parser would reject, other than a leading `*`.
    pub fn is_strict_yaml(&self) -> bool {
        self.stray_line.is_none() && self.fields.iter().all(|field| !field.is_lenient)
    }

    pub fn line(&self, key: &str) -> usize {
        self.field(key).map_or(1, |field| field.line)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match &self.field(key)?.value {
            Value::Text(text) => Some(text.as_str()).filter(|text| !text.is_empty()),
            _ => None,
        }
    }

    /// Returns the value of a key that holds prose, even if it happened to parse as a list.
    pub fn prose(&self, key: &str) -> Option<String> {
        match &self.field(key)?.value {
            Value::Text(text) => Some(text.clone()),
            Value::List(words) => Some(words.join(", ")),
            _ => None,
        }
        .filter(|text| !text.is_empty())
    }

    /// Returns a key's list, or its string split at commas. The result is empty if the key is absent or has no value.
    pub fn list(&self, key: &str) -> Result<Vec<String>, Fault> {
        self.field(key).map_or(Ok(Vec::new()), |field| field.items(&field.value))
    }

    /// Works like `list`, for globs. A backslash in a glob may be part of a Windows path, so it is not treated as a
    /// YAML escape.
    pub fn globs(&self, key: &str) -> Result<Vec<String>, Fault> {
        let Some(field) = self.field(key).filter(|field| field.written.contains('\\')) else { return self.list(key) };
        let lines: Vec<String> = field.written.split('\n').map(value::keep_backslashes).collect();
        let more: Vec<&str> = lines[1..].iter().map(String::as_str).collect();
        match value::read(&lines[0], &more) {
            // `"a", "b"` is not valid YAML, so no parser has undone the doubling of its backslashes.
            Value::Text(text) if text.starts_with('"') => self.list(key),
            value => field.items(&value),
        }
    }

    /// Returns the value that `words` gives for a key's word, ignoring case.
    pub fn choice<T: Clone>(&self, key: &str, words: &[(&str, T)]) -> Result<Option<T>, Fault> {
        let Some(field) = self.field(key).filter(|field| field.value != Value::Empty) else { return Ok(None) };
        let written = self.text(key).unwrap_or_default();
        match words.iter().find(|(word, _)| word.eq_ignore_ascii_case(written)) {
            Some((_, meaning)) => Ok(Some(meaning.clone())),
            None => {
                let known: Vec<&str> = words.iter().map(|(word, _)| *word).collect();
                let help = format!("use one of {}", known.join(", "));
                Err(unreadable(field.line, format!("`{key}` cannot be `{written}`"), &help))
            }
        }
    }

    pub fn flag(&self, key: &str) -> Result<Option<bool>, Fault> {
        self.choice(key, &[("true", true), ("false", false), ("yes", true), ("no", false)])
    }
}
