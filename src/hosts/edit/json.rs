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
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

#[derive(Debug)]
pub struct Json {
    pub text: String,
    value: Value,
    comments: bool,
}

/// Where an object or an array is, and each of its members.
struct Container {
    range: Range<usize>,
    members: Vec<Range<usize>>,
    /// The commas after the members, and there may be one after the last.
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

    pub fn get(&self, path: &[Step<'_>]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    /// Adds an item to the array at `path`, or with a key a member to the object there. Whatever is
    /// missing on the way is made.
    pub fn push(&mut self, path: &[Step<'_>], key: Option<&str>, value: Value) -> Result<()> {
        let found = self.get(path);
        if let (None, [above @ .., Step::Key(name)]) = (found, path) {
            let made =
                key.map_or_else(|| Value::Array(vec![value.clone()]), |key| Value::from_iter([(key, value.clone())]));
            return self.push(above, Some(name), made);
        }
        if !found.is_some_and(if key.is_some() { Value::is_object } else { Value::is_array }) {
            let name = if let Some(Step::Key(name)) = path.last() { name } else { "an entry" };
            let wanted = if key.is_some() { "an object" } else { "a list" };
            let line = text::line_at(&self.text, self.container(path).map_or(0, |at| at.range.start));
            return Err(Error::new(format!("`{name}` is not {wanted}")).at_line(line).help("correct or remove it"));
        }
        let at = self.container(path)?;
        let Range { start: open, end } = at.range;
        let (ending, unit, outer) = (line_ending(&self.text), self.unit(), self.indent_at(open));
        let inside = &self.text[open + 1..end - 1];
        let tail = open + 1 + inside.trim_end().len();
        let is_one_line = !at.members.is_empty() && !inside.contains(['\n', '\r']);
        let own_line = at.members.last().filter(|last| self.text[open..last.start].contains('\n'));
        let indent = own_line.map_or_else(|| outer.to_owned() + unit, |last| self.indent_at(last.start).to_owned());
        let member = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let mut new = match is_one_line {
            true => format!(" {member}{value}"),
            false => format!("\n{member}{}", pretty(&value, unit)).replace('\n', &format!("{ending}{indent}")),
        };
        let has_trailing_comma = !at.members.is_empty() && at.commas.len() == at.members.len();
        if has_trailing_comma {
            new.push(',');
        } else if at.members.is_empty() {
            new += &format!("{ending}{outer}");
        }
        let mut text = self.text.clone();
        text.insert_str(tail, &new);
        if let Some(last) = at.members.last().filter(|_| !has_trailing_comma) {
            text.insert(last.end, ',');
        }
        self.set(text)
    }

    /// Removes the member or item at `path`, as [`Self::push`] would have put it there.
    pub fn remove(&mut self, path: &[Step<'_>]) -> Result<()> {
        let Some((_, above)) = path.split_last().filter(|_| self.get(path).is_some()) else { return Ok(()) };
        let (at, value) = (self.container(above)?, self.container(path)?.range);
        let Some(index) = at.members.iter().position(|member| member.end == value.end) else { return Ok(()) };
        let text = self.text.clone();
        let mut cut = text[..at.members[index].start].trim_end().len()..value.end;
        let closing = format!("{}{}", line_ending(&text), self.indent_at(at.range.start));
        if at.members.len() == 1 && at.commas.is_empty() && text[cut.end..].starts_with(&closing) {
            cut.end += closing.len();
        }
        let comma = at.commas.get(index).or(at.commas.last()).map(|comma| *comma..comma + 1);
        let without = |cut: Range<usize>| {
            let mut cuts: Vec<Range<usize>> = comma.iter().cloned().chain([cut]).collect();
            cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
            cuts.into_iter().fold(text.clone(), |text, cut| [&text[..cut.start], &text[cut.end..]].concat())
        };
        // What followed may now stand behind a line comment. Then only the member itself goes.
        self.set(without(at.members[index].clone()))?;
        if let Some(tidy) = Self::parse(without(cut), self.comments).ok().filter(|tidy| tidy.value == self.value) {
            *self = tidy;
        }
        Ok(())
    }

    /// Puts `value` where the one at `path` is.
    pub fn replace(&mut self, path: &[Step<'_>], value: &Value) -> Result<()> {
        if self.get(path) == Some(value) {
            return Ok(());
        }
        let range = self.container(path)?.range;
        let new = match self.text[range.clone()].contains('\n') {
            true => pretty(value, self.unit())
                .replace('\n', &format!("{}{}", line_ending(&self.text), self.indent_at(range.start))),
            false => value.to_string(),
        };
        self.set([&self.text[..range.start], &new, &self.text[range.end..]].concat())
    }

    fn set(&mut self, text: String) -> Result<()> {
        *self = Self::parse(text, self.comments)?;
        Ok(())
    }

    fn container(&self, path: &[Step<'_>]) -> Result<Container> {
        let body = self.text.trim_start_matches('\u{feff}');
        let shift = |range: jsonc_parser::common::Range| {
            range.start + self.text.len() - body.len()..range.end + self.text.len() - body.len()
        };
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(body, &collect, &parse::json_options(self.comments))
            .map_err(|error| parse::json_error(&error))?;
        let node = parsed.value.as_ref().and_then(|root| {
            path.iter().try_fold(root, |node, step| match (node, step) {
                // Of a repeated key, the last counts.
                (Node::Object(object), Step::Key(key)) => {
                    object.properties.iter().rfind(|member| member.name.as_str() == *key).map(|member| &member.value)
                }
                (Node::Array(array), Step::Index(index)) => array.elements.get(*index),
                _ => None,
            })
        });
        let node = node.ok_or_else(|| Error::new("the file changed while it was being read").help("try again"))?;
        let members: Vec<Range<usize>> = match node {
            Node::Object(object) => object.properties.iter().map(|member| shift(member.range)).collect(),
            Node::Array(array) => array.elements.iter().map(|item| shift(item.range())).collect(),
            _ => Vec::new(),
        };
        let tokens = parsed.tokens.unwrap_or_default();
        let comma_after = |member: &Range<usize>| {
            let next = tokens.get(tokens.partition_point(|token| shift(token.range).start < member.end))?;
            (next.token == Token::Comma).then(|| shift(next.range).start)
        };
        Ok(Container { range: shift(node.range()), commas: members.iter().filter_map(comma_after).collect(), members })
    }

    /// The white space that starts the line holding `offset`.
    fn indent_at(&self, offset: usize) -> &str {
        let line = &self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..offset];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// One level of the file's indentation.
    fn unit(&self) -> &str {
        let mut indents = self.text.lines().filter_map(|line| {
            Some(&line[..line.find(|c| c != ' ' && c != '\t').filter(|at| line[*at..].starts_with('"'))?])
        });
        indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
    }
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut bytes = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes());
    match value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)) {
        Ok(()) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => value.to_string(),
    }
}
