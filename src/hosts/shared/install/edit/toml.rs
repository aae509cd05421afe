//! Splices TOML. A new table goes at the end of the file, where it cannot capture an existing key, unless its parent is
//! written inline. A new member of an existing table goes first in that table.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, InlineTable, Item, Key, Table};

use super::line_ending;
use crate::base::{Error, Result, parse, text};

#[derive(Debug)]
pub struct Toml {
    pub text: String,
    document: Document<String>,
}

impl Toml {
    pub fn parse(text: String) -> Result<Self> {
        Ok(Self { document: parse::toml(&text)?, text })
    }

    pub fn get(&self, path: &[&str]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Adds the table `path` or, with `is_listed`, another `[[path]]` table.
    pub fn push(&mut self, path: &[&str], is_listed: bool, members: &Value) -> Result<()> {
        let members = members.as_object().into_iter().flatten().map(|(key, value)| (key, to_toml(value))).collect();
        let text = match self.inline_container(path) {
            Some((depth, container)) => self.with_inline(container, &path[depth..], is_listed, &members),
            None => Some(self.with_table(&header(path, is_listed), &members)),
        };
        let changed = text.and_then(|text| Self::parse(text).ok()).filter(|new| new.get(path).is_some());
        *self = changed.ok_or_else(|| self.closed(path, is_listed))?;
        Ok(())
    }

    /// Adds a member to a top-level table. Returns whether the table had to be added too.
    pub fn add_member(&mut self, table: &str, key: &str, value: &Value) -> Result<bool> {
        let ending = line_ending(&self.text);
        let member = format!("{} = {}", dotted(&[key]), to_toml(value));
        let (at, new) = match self.get(&[table]) {
            Some(Item::Table(found)) if found.is_dotted() => {
                let first = self.key_span(&[table]).map_or(0, |span| span.start);
                (self.line_around(first).start, format!("{}.{member}{ending}", dotted(&[table])))
            }
            Some(Item::Table(found)) if !found.is_implicit() => {
                (self.line_around(found.span().map_or(0, |span| span.start)).end, format!("{ending}{member}"))
            }
            Some(Item::Value(toml_edit::Value::InlineTable(found))) => {
                let comma = if found.is_empty() { "" } else { ", " };
                (found.span().map_or(0, |span| span.start + 1), member + comma)
            }
            _ => return self.push(&[table], false, &Value::from_iter([(key, value.clone())])).map(|()| true),
        };
        self.splice(at..at, &new).map(|()| false)
    }

    /// Reverses [`Self::add_member`]. A table that was added with the member goes too, unless it has gained others.
    pub fn remove_member(&mut self, table: &str, key: &str, with_table: bool) -> Result<()> {
        let Some(Item::Table(found)) = self.get(&[table]) else { return self.remove(&[table, key], None) };
        let has_others = found.iter().any(|(name, item)| name != key && item.is_value());
        let cut = if with_table && !has_others {
            self.table_range(found)
        } else {
            let ending = line_ending(&self.text).len();
            let line = self.key_span(&[table, key]).map(|span| self.line_around(span.start));
            // The line takes along the line ending that was added with it.
            line.map(|line| {
                if found.is_dotted() {
                    line.start..self.text.len().min(line.end + ending)
                } else {
                    self.text[..line.start].strip_suffix(line_ending(&self.text)).map_or(line.start, str::len)..line.end
                }
            })
        };
        cut.map_or(Ok(()), |cut| self.splice(cut, ""))
    }

    /// Returns the range of the line that contains `offset`, without its line ending or a byte order mark.
    fn line_around(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(offset);
        let start = before.len() - before.rsplit(['\n', '\u{feff}']).next().unwrap_or(before).len();
        start..offset + after.find(['\r', '\n']).unwrap_or(after.len())
    }

    /// Returns the innermost inline value on the way to `path`, and its depth. A later header cannot add to such a
    /// value.
    fn inline_container(&self, path: &[&str]) -> Option<(usize, &toml_edit::Value)> {
        let mut values =
            (1..=path.len()).rev().filter_map(|depth| Some((depth, self.get(&path[..depth])?.as_value()?)));
        values.find(|(_, value)| value.as_inline_table().is_none_or(|table| !table.is_dotted()))
    }

    /// Returns the text with a new first member in an inline list or table. `below` is the rest of the member's path.
    fn with_inline(
        &self,
        container: &toml_edit::Value,
        below: &[&str],
        is_listed: bool,
        members: &InlineTable,
    ) -> Option<String> {
        let (mut new, has_others) = match container {
            toml_edit::Value::Array(list) if is_listed && below.is_empty() => (members.to_string(), !list.is_empty()),
            toml_edit::Value::InlineTable(table) if !is_listed => {
                (format!("{} = {members}", dotted(below)), !table.is_empty())
            }
            _ => return None,
        };
        if has_others {
            new += ", ";
        }
        let mut text = self.text.clone();
        text.insert_str(container.span()?.start + 1, &new);
        Some(text)
    }

    /// Returns the text with a table appended, before the final line ending.
    fn with_table(&self, header: &str, members: &InlineTable) -> String {
        let ending = line_ending(&self.text);
        let mut table = header.to_owned();
        for (key, value) in members {
            table += &format!("{ending}{key} = {value}");
        }
        if self.text.is_empty() {
            return table + ending;
        }
        let mut text = self.text.clone();
        text.insert_str(text.strip_suffix(ending).unwrap_or(&text).len(), &format!("{ending}{ending}{table}"));
        text
    }

    fn closed(&self, path: &[&str], is_listed: bool) -> Error {
        let wanted = header(if is_listed { path } else { &path[..1] }, is_listed);
        Error::new(format!("`{}` is written so that nothing can be added to it", path[0]))
            .at_line(text::line_at(&self.text, self.key_span(&path[..1]).map_or(0, |span| span.start)))
            .help(format!("write it as a `{wanted}` table"))
    }

    /// Replaces the value at `path`, and returns whether there was one.
    pub fn replace(&mut self, path: &[&str], value: &Value) -> Result<bool> {
        let Some(old) = self.get(path).and_then(Item::as_value) else { return Ok(false) };
        let is_same = old.as_str().is_some() && old.as_str() == value.as_str();
        if !is_same && let Some(span) = old.span() {
            self.splice(span, &to_toml(value).to_string())?;
        }
        Ok(true)
    }

    /// Sets a key in the table at `index` of a list of tables. A new key goes in front of the table's first.
    pub fn set_in_list(&mut self, list: &str, index: usize, key: &str, value: &Value) -> Result<()> {
        let item = self.get(&[list]).and_then(|list| list.get(index));
        let Some((item, table)) = item.and_then(|item| Some((item, item.as_table_like()?))) else { return Ok(()) };
        let value = to_toml(value).to_string();
        if let Some(old) = table.get(key).and_then(Item::span) {
            return self.splice(old, &value);
        }
        let Some(first) = table.iter().next().and_then(|(first, _)| table.key(first)?.span()) else { return Ok(()) };
        let separator = if item.is_inline_table() { ", " } else { line_ending(&self.text) };
        self.splice(first.start..first.start, &format!("{key} = {value}{separator}"))
    }

    /// Returns the keys of the table `path`.
    pub fn keys(&self, path: &[&str]) -> Vec<String> {
        let table = self.get(path).and_then(Item::as_table_like);
        table.into_iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_owned()).collect()
    }

    /// Removes the table `path` with its subtables, or the table at `index` of that list.
    pub fn remove(&mut self, path: &[&str], index: Option<usize>) -> Result<()> {
        for key in self.keys(path) {
            let below = [path, &[&key]].concat();
            let is_dotted = self.get(path).and_then(Item::as_table_like).is_some_and(|table| table.is_dotted());
            if is_dotted || self.get(&below).is_some_and(Item::is_table) {
                self.remove(&below, None)?;
            }
        }
        let Some(found) = self.get(path) else { return Ok(()) };
        let listed = index.and_then(|index| found.as_array_of_tables()?.get(index));
        let cut = match (listed.or(found.as_table()), index) {
            (Some(table), _) => self.table_range(table),
            (None, Some(index)) => self.item_range(found, index),
            (None, None) => self.member_range(path),
        };
        cut.map_or(Ok(()), |cut| self.splice(cut, ""))
    }

    /// Renames the key at `path`, and changes nothing else.
    pub fn rename(&mut self, path: &[&str], name: &str) -> Result<()> {
        self.key_span(path).map_or(Ok(()), |span| self.splice(span, &dotted(&[name])))
    }

    fn splice(&mut self, old: Range<usize>, new: &str) -> Result<()> {
        *self = Self::parse([&self.text[..old.start], new, &self.text[old.end..]].concat())?;
        Ok(())
    }

    fn key_span(&self, path: &[&str]) -> Option<Range<usize>> {
        let (last, above) = path.split_last()?;
        self.get(above)?.as_table_like()?.key(last)?.span()
    }

    fn table_range(&self, table: &Table) -> Option<Range<usize>> {
        if table.is_dotted() {
            return None;
        }
        let header = table.span()?;
        let last = table
            .iter()
            .filter_map(|(_, item)| item.as_value()?.span())
            .map(|span| span.end)
            .max()
            .unwrap_or(header.end);
        let ending = line_ending(&self.text);
        let before = &self.text[..header.start];
        let after = &self.text[last..];
        let end = last + after.find(['\r', '\n']).unwrap_or(after.len());
        // Up to two line endings are removed with the table: those after it if it starts the file, and otherwise those
        // before it.
        if before.is_empty() {
            let rest = &self.text[end..];
            let rest = (0..2).fold(rest, |rest, _| rest.strip_prefix(ending).unwrap_or(rest));
            return Some(0..self.text.len() - rest.len());
        }
        Some((0..2).fold(before, |before, _| before.strip_suffix(ending).unwrap_or(before)).len()..end)
    }

    /// Returns the range of an item in an inline list.
    fn item_range(&self, list: &Item, index: usize) -> Option<Range<usize>> {
        Some(self.with_comma(list.as_array()?.get(index)?.span()?))
    }

    /// Returns the range of a key and its value.
    fn member_range(&self, path: &[&str]) -> Option<Range<usize>> {
        let mut before = &self.text[..self.key_span(path)?.start];
        // The earlier parts of a dotted key are removed too.
        while let Some(rest) = before.trim_end_matches(' ').strip_suffix('.') {
            before = match rest.trim_end_matches(' ') {
                rest if rest.ends_with(['"', '\'']) => {
                    let (inside, quote) = rest.split_at(rest.len() - 1);
                    &rest[..inside.rfind(quote)?]
                }
                rest => rest.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c)),
            };
        }
        Some(self.with_comma(before.len()..self.get(path)?.span()?.end))
    }

    /// Extends a range to include the comma after it, or else the one before it.
    fn with_comma(&self, value: Range<usize>) -> Range<usize> {
        let before = &self.text[..value.start];
        let after = &self.text[value.end..];
        match after.trim_start().strip_prefix(',') {
            Some(rest) => value.start..self.text.len() - rest.strip_prefix(' ').unwrap_or(rest).len(),
            None => before.trim_end().strip_suffix(',').unwrap_or(before).len()..value.end,
        }
    }
}

fn header(path: &[&str], is_listed: bool) -> String {
    if is_listed { format!("[[{}]]", dotted(path)) } else { format!("[{}]", dotted(path)) }
}

fn dotted(path: &[&str]) -> String {
    path.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

/// Converts a JSON value to TOML's inline syntax, on one line.
pub fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        // A JSON string is also a valid TOML string, and it never spans lines.
        Value::String(text) => value.to_string().parse().unwrap_or_else(|_| text.into()),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key, to_toml(value))).collect(),
    }
}
