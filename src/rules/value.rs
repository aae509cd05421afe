//! Parses one frontmatter value. A plain value is taken as written, and any other goes to a YAML parser.

use saphyr_parser::{Event, Parser};

use super::glob;

pub const MAX_DEPTH: usize = 32;

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Empty,
    Text(String),
    List(Vec<String>),
    /// The value is a map or a list of lists. None of the keys that we use accepts one.
    Nested,
    /// The value cannot be parsed, and the string says why.
    Broken(String),
}

/// Splits a `key: value` line into the key and the rest.
pub fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(QUOTES);
    let is_name =
        !key.is_empty() && !key.starts_with('-') && key.chars().all(|c| c.is_alphanumeric() || "_-.$".contains(c));
    if is_name { Some((key, rest)) } else { None }
}

pub fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Parses a value. `first` is the text after the key's colon, and `more` holds the lines below that belong to the key.
pub fn read(first: &str, more: &[&str]) -> Value {
    if first.starts_with(['|', '>']) {
        return yaml(first, more).unwrap_or_else(Value::Broken);
    }
    let below: Vec<&str> = more.iter().filter(|line| !is_blank_or_comment(line)).map(|line| line.trim()).collect();
    if is_blank_or_comment(first) {
        return read_below_key(more, &below);
    }
    if below.is_empty() {
        return scalar(first);
    }
    let joined = format!("{first} {}", below.join(" "));
    // We join a wrapped plain value ourselves, because YAML would stop at a colon in it.
    if !first.starts_with(['"', '\'', '[', '{', '&']) {
        return Value::Text(joined);
    }
    yaml(first, more).unwrap_or_else(|_| scalar(&joined))
}

/// Parses a value that starts on the line below its key. `lines` holds the trimmed lines of `more`, without blanks and
/// comments.
fn read_below_key(more: &[&str], lines: &[&str]) -> Value {
    let Some(first) = lines.first() else { return Value::Empty };
    if lines.iter().all(|line| line.starts_with('-')) {
        return dashed_list(lines);
    }
    match yaml("", more) {
        Ok(value) => value,
        Err(cause) if key_of(first).is_some() => Value::Broken(cause),
        Err(_) => scalar(&lines.join(" ")),
    }
}

fn dashed_list(lines: &[&str]) -> Value {
    let mut items = Vec::new();
    for line in lines {
        match scalar(line[1..].trim_start()) {
            Value::Empty => {}
            Value::Text(text) => items.push(text),
            Value::List(_) | Value::Nested => return Value::Nested,
            broken @ Value::Broken(_) => return broken,
        }
    }
    Value::List(items)
}

/// Parses a value that is on one line.
fn scalar(line: &str) -> Value {
    if let Some(value) = simply_quoted(line) {
        return value;
    }
    let bare = line.split_once(" #").map_or(line, |(before, _comment)| before).trim_end();
    if matches!(bare, "" | "~" | "null") {
        return Value::Empty;
    }
    if !bare.starts_with(['"', '\'', '[', '&']) {
        return Value::Text(bare.to_owned());
    }
    yaml(line, &[]).unwrap_or_else(|cause| forgive(bare).unwrap_or(Value::Broken(cause)))
}

/// Parses `"a"`, `'a'` and `["a", "b"]` without escapes. Most values look like this, so a hook rarely has to start a
/// YAML parser.
fn simply_quoted(line: &str) -> Option<Value> {
    for quote in QUOTES {
        if let Some(inner) = line.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote))
            && !inner.contains([quote, '\\'])
        {
            return Some(Value::Text(inner.to_owned()));
        }
    }
    let items = line.strip_prefix("[\"")?.strip_suffix("\"]")?.split("\", \"");
    if items.clone().any(|item| item.contains(['"', '\\'])) {
        return None;
    }
    Some(Value::List(items.map(str::to_owned).collect()))
}

/// Interprets some values that YAML rejects in the way that their authors intend.
fn forgive(bare: &str) -> Option<Value> {
    let closes_its_quotes = QUOTES.iter().all(|quote| bare.matches(*quote).count().is_multiple_of(2));
    // This accepts a list such as `[**/*.ts, docs/**]`.
    if let Some(inner) = bare.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        let is_list = closes_its_quotes && !inner.starts_with("[[");
        return if is_list { Some(Value::List(glob::split_list(inner))) } else { None };
    }
    // This accepts a glob such as `[ab]/**`.
    let starts_with_class = bare.starts_with('[') && bare.contains("]/");
    // This accepts `"a", "b"` and `"a\[b\]"`.
    let is_quoted = bare.starts_with(QUOTES) && closes_its_quotes;
    if starts_with_class || is_quoted { Some(Value::Text(bare.to_owned())) } else { None }
}

/// Parses a value as YAML. Aliases are never expanded, so a value cannot grow larger than its source text.
fn yaml(first: &str, more: &[&str]) -> Result<Value, String> {
    let indented: String = more.iter().map(|line| format!("\n {}", line.replace('\t', "  "))).collect();
    let source = format!("key: {first}{indented}\n");
    // The map that holds `key` is at depth 1.
    let mut depth = 0;
    let mut is_nested = false;
    let mut is_list = false;
    let mut texts = Vec::new();
    for event in Parser::new_from_str(&source) {
        match event.map_err(|error| error.info().to_owned())?.0 {
            Event::Scalar(text, ..) => texts.push(text.trim().to_owned()),
            Event::SequenceStart(..) => {
                depth += 1;
                is_nested |= depth > 2;
                is_list = true;
            }
            Event::MappingStart(..) => {
                depth += 1;
                is_nested |= depth > 1;
            }
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::Alias(..) => return Err("aliases are not supported".to_owned()),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(format!("it nests deeper than the limit of {MAX_DEPTH}"));
        }
    }
    let mut after_key = texts.into_iter().skip(1);
    if is_nested {
        Ok(Value::Nested)
    } else if is_list {
        Ok(Value::List(after_key.collect()))
    } else {
        Ok(after_key.next().map_or(Value::Empty, Value::Text))
    }
}

/// Doubles the backslashes that YAML would treat as escapes, so that `"src\new\test.ts"` contains no newline or tab.
/// Escapes that a program may have written for a name, such as `\u00e9`, are kept.
pub fn keep_backslashes(line: &str) -> String {
    let mut kept = String::with_capacity(line.len() + 8);
    let mut open_quote = None;
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        kept.push(c);
        match open_quote {
            None if QUOTES.contains(&c) => open_quote = Some(c),
            Some(quote) if c == quote => open_quote = None,
            Some('"') if c == '\\' && is_meant_as_escape(chars.as_str()) => kept.extend(chars.next()),
            Some('"') if c == '\\' => kept.push('\\'),
            _ => {}
        }
    }
    kept
}

/// Checks whether a backslash in double quotes is meant as an escape. `rest` is the text after it.
fn is_meant_as_escape(rest: &str) -> bool {
    let code = |digits: usize| u32::from_str_radix(rest.get(1..=digits)?, 16).ok();
    match rest.chars().next() {
        None | Some('\\' | '/') => true,
        // In `"src\api\"`, the quote ends the value.
        Some('"') => rest[1..].trim_start().starts_with(|next| !",]#".contains(next)),
        Some('u') => code(4).is_some(),
        Some('U') => code(8).is_some(),
        // `\xE9` is an escaped letter, while `\x64` is a folder name.
        Some('x') => code(2).is_some_and(|code| code >= 0xa0),
        Some(_) => false,
    }
}
