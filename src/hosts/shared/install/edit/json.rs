//! Splices JSON, with or without comments.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy};
use serde::Serialize;
use serde_json::Value;

use super::line_ending;
use crate::base::{Error, Result, parse, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathPart<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Debug)]
pub struct Json {
    pub text: String,
    value: Value,
    comments: bool,
}

/// Records the position of an object or an array, and of each of its members.
struct Container {
    range: Range<usize>,
    members: Vec<Range<usize>>,
    /// These are the offsets of the commas after the members, including a trailing one.
    commas: Vec<usize>,
}

impl Json {
    pub fn parse(text: String, comments: bool) -> Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        let value: Value = jsonc_parser::parse_to_serde_value(body, &parse::json_options(comments))
            .map_err(|error| parse::json_error(&error))?;
        if !value.is_object() {
            return Err(Error::new("the file does not hold a JSON object").at_line(1).help("make it `{ ... }`"));
        }
        Ok(Self { text, value, comments })
    }

    pub fn get(&self, path: &[PathPart<'_>]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, step| match step {
            PathPart::Key(key) => value.get(key),
            PathPart::Index(index) => value.get(index),
        })
    }

    /// Adds an item to the array at `path` or, given a key, a member to the object there. Missing containers on the way
    /// are created.
    pub fn push(&mut self, path: &[PathPart<'_>], key: Option<&str>, value: Value) -> Result<()> {
        let found = self.get(path);
        if let (None, [above @ .., PathPart::Key(name)]) = (found, path) {
            let made = match key {
                Some(key) => Value::from_iter([(key, value)]),
                None => Value::Array(vec![value]),
            };
            return self.push(above, Some(name), made);
        }
        let (wanted, fits) = match key {
            Some(_) => ("an object", found.is_some_and(Value::is_object)),
            None => ("a list", found.is_some_and(Value::is_array)),
        };
        if !fits {
            let name = if let Some(PathPart::Key(name)) = path.last() { name } else { "an entry" };
            let line = text::line_at(&self.text, self.container(path).map_or(0, |at| at.range.start));
            return Err(Error::new(format!("`{name}` is not {wanted}")).at_line(line).help("correct or remove it"));
        }
        let at = self.container(path)?;
        let mut new = self.laid_out(&at, key, &value);
        let has_trailing_comma = !at.members.is_empty() && at.commas.len() == at.members.len();
        if has_trailing_comma {
            new.push(',');
        } else if at.members.is_empty() {
            new += &self.line_before_closing(&at);
        }
        let mut text = self.text.clone();
        text.insert_str(self.text[..at.range.end - 1].trim_end().len(), &new);
        if let Some(last) = at.members.last()
            && !has_trailing_comma
        {
            text.insert(last.end, ',');
        }
        self.set(text)
    }

    /// Formats a new last member and the whitespace before it, in the style of the existing members.
    fn laid_out(&self, at: &Container, key: Option<&str>, value: &Value) -> String {
        let name = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let is_one_line = !at.members.is_empty() && !self.text[at.range.clone()].contains(['\n', '\r']);
        if is_one_line {
            return format!(" {name}{value}");
        }
        let indent = match at.members.last() {
            Some(last) if self.text[at.range.start..last.start].contains('\n') => self.indent_at(last.start).to_owned(),
            _ => self.indent_at(at.range.start).to_owned() + self.unit(),
        };
        self.indented(&format!("\n{name}{}", pretty(value, self.unit())), &indent)
    }

    /// Converts a text to the file's line endings, and starts each line after the first with `indent`.
    fn indented(&self, text: &str, indent: &str) -> String {
        text.replace('\n', &format!("{}{indent}", line_ending(&self.text)))
    }

    /// Returns the whitespace that puts a container's closing bracket on a line of its own.
    fn line_before_closing(&self, at: &Container) -> String {
        self.indented("\n", self.indent_at(at.range.start))
    }

    /// Removes the member or item at `path`. This is the exact inverse of [`Self::push`].
    pub fn remove(&mut self, path: &[PathPart<'_>]) -> Result<()> {
        let (Some((_, above)), Some(_)) = (path.split_last(), self.get(path)) else { return Ok(()) };
        let at = self.container(above)?;
        let end = self.container(path)?.range.end;
        let Some(index) = at.members.iter().position(|member| member.end == end) else { return Ok(()) };
        let member = at.members[index].clone();
        let mut with_spaces = self.text[..member.start].trim_end().len()..end;
        let closing = self.line_before_closing(&at);
        if at.members.len() == 1 && at.commas.is_empty() && self.text[end..].starts_with(&closing) {
            with_spaces.end += closing.len();
        }
        let comma = at.commas.get(index).or(at.commas.last()).copied();
        let tidy = Self::parse(without(&self.text, with_spaces, comma), self.comments);
        self.set(without(&self.text, member, comma))?;
        // Removing the line ending may pull the following text into a line comment. In that case the whitespace stays.
        if let Ok(tidy) = tidy
            && tidy.value == self.value
        {
            *self = tidy;
        }
        Ok(())
    }

    /// Replaces the value at `path`.
    pub fn replace(&mut self, path: &[PathPart<'_>], value: &Value) -> Result<()> {
        if self.get(path) == Some(value) {
            return Ok(());
        }
        let range = self.container(path)?.range;
        let new = if self.text[range.clone()].contains('\n') {
            self.indented(&pretty(value, self.unit()), self.indent_at(range.start))
        } else {
            value.to_string()
        };
        self.set([&self.text[..range.start], &new, &self.text[range.end..]].concat())
    }

    fn set(&mut self, text: String) -> Result<()> {
        *self = Self::parse(text, self.comments)?;
        Ok(())
    }

    fn container(&self, path: &[PathPart<'_>]) -> Result<Container> {
        let body = self.text.trim_start_matches('\u{feff}');
        let mark = self.text.len() - body.len();
        let shift = |range: jsonc_parser::common::Range| range.start + mark..range.end + mark;
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(body, &collect, &parse::json_options(self.comments))
            .map_err(|error| parse::json_error(&error))?;
        let node = parsed.value.as_ref().and_then(|root| path.iter().try_fold(root, child));
        let node = node.ok_or_else(|| Error::new("the file changed while it was being read").help("try again"))?;
        let members: Vec<Range<usize>> = match node {
            Node::Object(object) => object.properties.iter().map(|member| shift(member.range)).collect(),
            Node::Array(array) => array.elements.iter().map(|item| shift(item.range())).collect(),
            _ => Vec::new(),
        };
        let tokens = parsed.tokens.unwrap_or_default();
        let comma_after = |member: &Range<usize>| {
            let next = tokens.get(tokens.partition_point(|token| shift(token.range).start < member.end))?;
            if next.token == Token::Comma { Some(shift(next.range).start) } else { None }
        };
        Ok(Container { range: shift(node.range()), commas: members.iter().filter_map(comma_after).collect(), members })
    }

    /// Returns the indentation of the line that contains `offset`.
    fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..offset];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Returns one level of the file's indentation.
    fn unit(&self) -> &str {
        for line in self.text.lines() {
            let rest = line.trim_start_matches([' ', '\t']);
            if rest.starts_with('"') && rest.len() < line.len() {
                return &line[..line.len() - rest.len()];
            }
        }
        "  "
    }
}

fn child<'a, 'text>(node: &'a Node<'text>, step: &PathPart<'_>) -> Option<&'a Node<'text>> {
    match (node, step) {
        // If a key is repeated, the last one counts.
        (Node::Object(object), PathPart::Key(key)) => {
            object.properties.iter().rfind(|member| member.name.as_str() == *key).map(|member| &member.value)
        }
        (Node::Array(array), PathPart::Index(index)) => array.elements.get(*index),
        _ => None,
    }
}

/// Removes a range from a text, along with a comma before or after it.
fn without(text: &str, cut: Range<usize>, comma: Option<usize>) -> String {
    let mut cuts = vec![cut];
    cuts.extend(comma.map(|comma| comma..comma + 1));
    cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
    let mut text = text.to_owned();
    for cut in cuts {
        text.replace_range(cut, "");
    }
    text
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes());
    match value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)) {
        Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => value.to_string(),
    }
}
