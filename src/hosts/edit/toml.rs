//! Splices TOML. We only ever add whole tables, at the end, where they cannot take over a key.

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

    /// Adds the table `path`, or with `is_listed` one more of `[[path]]`.
    pub fn push(&mut self, path: &[&str], is_listed: bool, members: &Value) -> Result<()> {
        let pairs = || members.as_object().into_iter().flatten().map(|(key, value)| (key, to_toml(value)));
        let wanted = if is_listed { format!("[[{}]]", dotted(path)) } else { format!("[{}]", dotted(&path[..1])) };
        let closed = Error::new(format!("`{}` is written so that nothing can be added to it", path[0]))
            .at_line(text::line_at(&self.text, self.key_span(&path[..1]).map_or(0, |span| span.start)))
            .help(format!("write it as a `{wanted}` table"));
        // A list or a table that was written inline is closed to later headers.
        let mut values =
            (1..=path.len()).rev().filter_map(|depth| Some((depth, self.get(&path[..depth])?.as_value()?)));
        let mut text = self.text.clone();
        if let Some((depth, container)) =
            values.find(|(_, value)| value.as_inline_table().is_none_or(|table| !table.is_dotted()))
        {
            if !(if is_listed { container.is_array() && depth == path.len() } else { container.is_inline_table() }) {
                return Err(closed);
            }
            let is_empty = container.as_array().is_some_and(|list| list.is_empty())
                || container.as_inline_table().is_some_and(InlineTable::is_empty);
            let name = if is_listed { String::new() } else { format!("{} = ", dotted(&path[depth..])) };
            let member = format!("{name}{}{}", pairs().collect::<InlineTable>(), if is_empty { "" } else { ", " });
            text.insert_str(container.span().map_or(0, |span| span.start + 1), &member);
        } else {
            let ending = line_ending(&text);
            let header = if is_listed { format!("[[{}]]", dotted(path)) } else { format!("[{}]", dotted(path)) };
            let table = pairs().fold(header, |table, (key, value)| format!("{table}{ending}{key} = {value}"));
            match text.is_empty() {
                true => text = table + ending,
                false => text
                    .insert_str(text.strip_suffix(ending).unwrap_or(&text).len(), &format!("{ending}{ending}{table}")),
            }
        }
        *self = Self::parse(text).ok().filter(|new| new.get(path).is_some()).ok_or(closed)?;
        Ok(())
    }

    /// Puts `value` where the one at `path` is, and says whether there was one.
    pub fn replace(&mut self, path: &[&str], value: &Value) -> Result<bool> {
        let Some(old) = self.get(path).and_then(Item::as_value) else { return Ok(false) };
        let is_same = old.as_str().is_some() && old.as_str() == value.as_str();
        if let Some(span) = old.span().filter(|_| !is_same) {
            self.splice(span, &to_toml(value).to_string())?;
        }
        Ok(true)
    }

    /// The keys of the table `path`.
    pub fn keys(&self, path: &[&str]) -> Vec<String> {
        let table = self.get(path).and_then(Item::as_table_like);
        table.into_iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_owned()).collect()
    }

    /// Removes the table `path` with those below it, or the one at `index` of that list.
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
        let cut = match listed.or(found.as_table()) {
            Some(table) => self.table_range(table),
            None => self.inline_range(
                path,
                index.map_or(found.span(), |index| found.as_array()?.get(index)?.span()),
                index.is_none(),
            ),
        };
        cut.map_or(Ok(()), |cut| self.splice(cut, ""))
    }

    /// Gives the key at `path` another name, and changes nothing else.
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
        let header = table.span().filter(|_| !table.is_dotted())?;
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
        if before.is_empty() {
            let rest = &self.text[end..];
            let rest = (0..2).fold(rest, |rest, _| rest.strip_prefix(ending).unwrap_or(rest));
            return Some(0..self.text.len() - rest.len());
        }
        Some((0..2).fold(before, |before, _| before.strip_suffix(ending).unwrap_or(before)).len()..end)
    }

    fn inline_range(&self, path: &[&str], value: Option<Range<usize>>, has_key: bool) -> Option<Range<usize>> {
        let value = value?;
        let mut before = &self.text[..if has_key { self.key_span(path)?.start } else { value.start }];
        // The earlier parts of a dotted key.
        while let Some(rest) = before.trim_end_matches(' ').strip_suffix('.').filter(|_| has_key) {
            before = match rest.trim_end_matches(' ') {
                rest if rest.ends_with(['"', '\'']) => {
                    let (inside, quote) = rest.split_at(rest.len() - 1);
                    &rest[..inside.rfind(quote)?]
                }
                rest => rest.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c)),
            };
        }
        let after = &self.text[value.end..];
        match after.trim_start().strip_prefix(',') {
            Some(rest) => Some(before.len()..self.text.len() - rest.strip_prefix(' ').unwrap_or(rest).len()),
            None => Some(before.trim_end().strip_suffix(',').unwrap_or(before).len()..value.end),
        }
    }
}

fn dotted(path: &[&str]) -> String {
    path.iter().map(|key| Key::new(*key).to_string()).collect::<Vec<_>>().join(".")
}

/// The same value in TOML's inline syntax, on one line.
pub fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        // JSON's escapes are TOML's too, and never span lines.
        Value::String(text) => value.to_string().parse().unwrap_or_else(|_| text.into()),
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key, to_toml(value))).collect(),
    }
}
