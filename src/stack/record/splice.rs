//! Sets keys in a rule's frontmatter, and leaves every other byte as it is.

use serde_json::Value;

use crate::base::{Error, Result, files, text};
use crate::rules::frontmatter::{self, Frontmatter};
use crate::rules::{Rule, formats};

/// Formats a value in double quotes.
pub fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

pub fn list(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
    format!("[{}]", items.join(", "))
}

/// Formats a value in single quotes, where a backslash is literal.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn list_of_expressions(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| single_quoted(item)).collect();
    format!("[{}]", items.join(", "))
}

/// As the value of a key, this removes the key.
pub const REMOVED: &str = "";

/// This holds new keys for the file of one rule, each with its value in YAML.
pub struct KeyChange<'a> {
    pub rule: &'a Rule,
    pub keys: &'a [(&'a str, &'a str)],
}

/// Writes the rules' files in order, and returns the names of those that changed.
///
/// If one of the files cannot be edited, none is written.
pub fn set(changes: &[KeyChange<'_>]) -> Result<Vec<String>> {
    let mut edits = Vec::new();
    for change in changes {
        if let Some(after) = edited(change)? {
            edits.push((&change.rule.origin, after));
        }
    }
    let mut changed = Vec::new();
    for (origin, after) in edits {
        if !changed.contains(&origin.source) {
            files::write_atomically(&origin.file, after)?;
            changed.push(origin.source.clone());
        }
    }
    Ok(changed)
}

/// Returns the new content of the rule's file, or `None` if it already has these values.
fn edited(&KeyChange { rule, keys }: &KeyChange<'_>) -> Result<Option<String>> {
    let source = &rule.origin.source;
    let file = &rule.origin.file;
    let bytes = files::read(file, files::MAX_FILE).map_err(|cause| Error::io("read the file", file, &cause))?;
    let before = text::require_utf8(&bytes).map_err(|error| error.in_file(source))?;
    let body = before.trim_start_matches('\u{feff}');
    let byte_order_mark = &before[..before.len() - body.len()];

    let mut after = body.to_owned();
    for (key, value) in keys {
        after = with_key(&after, key, value);
    }
    if after == body {
        return Ok(None);
    }
    if !differs_only_in(keys, rule, &text::decode(&after)?) {
        let step = |(key, value): &(&str, &str)| match *value {
            REMOVED => format!("remove `{key}`"),
            _ => format!("set `{key}: {value}`"),
        };
        let wanted: Vec<String> = keys.iter().map(step).collect();
        return Err(Error::new("the frontmatter is laid out in a way that cannot be edited safely")
            .in_file(source)
            .help(format!("{} by hand", wanted.join(" and "))));
    }
    Ok(Some(format!("{byte_order_mark}{after}")))
}

/// Checks whether `edited` parses as the same rule, apart from these keys.
fn differs_only_in(keys: &[(&str, &str)], rule: &Rule, edited: &str) -> bool {
    let others = |front: &Frontmatter| -> Vec<_> {
        let fields = front.fields.iter().filter(|field| keys.iter().all(|(key, _)| *key != field.key));
        fields.map(|field| (field.key.clone(), field.value.clone())).collect()
    };
    let Some(new) = formats::read(String::new(), rule.origin.clone(), edited, &mut Vec::new()) else { return false };
    // A key that is written twice would still be there.
    let is_left = |(key, value): &(&str, &str)| *value == REMOVED && new.front.field(key).is_some();
    !keys.iter().any(is_left) && new.text == rule.text && others(&new.front) == others(&rule.front)
}

/// Returns `text` with one key of its frontmatter set or removed. Comments, quotes and line ends are kept.
pub fn with_key(text: &str, key: &str, value: &str) -> String {
    if text.contains('\r') && !text.contains('\n') {
        return with_key(&text.replace('\r', "\n"), key, value).replace('\n', "\r");
    }
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let ending = if lines.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let Some(closing) = closing_line(&lines) else {
        return format!("---{ending}{key}: {value}{ending}---{ending}{text}");
    };
    let front = frontmatter::split(text).map(|split| split.front).unwrap_or_default();
    let Some(field) = front.field(key) else {
        let margin = front.fields.first().map_or("", |first| margin_of(&lines[first.line - 1]));
        let gap = if value.starts_with('\n') { "" } else { " " };
        let value = value.replace('\n', &format!("{ending}{margin}"));
        lines.insert(closing, format!("{margin}{key}:{gap}{value}{ending}"));
        return lines.concat();
    };

    let first = field.line - 1;
    let end = front.fields.iter().map(|other| other.line - 1).find(|other| *other > first).unwrap_or(closing);
    let line = &lines[first];
    let without_comment = line.split_once(" #").map_or(line.as_str(), |(before, _)| before).trim_ascii_end();
    let comment_and_ending = &line[without_comment.len()..];
    let mut replacement = match value {
        REMOVED if comment_and_ending.trim_ascii().is_empty() => Vec::new(),
        REMOVED => vec![format!("{}{}", margin_of(line), comment_and_ending.trim_ascii_start())],
        _ => {
            let swapped = front.text(key).and_then(|old| with_word_swapped(without_comment, old, value));
            let start = swapped.unwrap_or_else(|| format!("{}{key}: {value}", margin_of(line)));
            vec![format!("{start}{comment_and_ending}")]
        }
    };
    // The old value's continuation lines are removed, but comments among them are kept.
    let is_remark = |line: &&String| line.trim_ascii().is_empty() || line.trim_ascii().starts_with('#');
    replacement.extend(lines[first + 1..end].iter().filter(is_remark).cloned());
    lines.splice(first..end, replacement);
    lines.concat()
}

/// Replaces a value of one word with another, inside any quotes that it has. Returns `None` for other values.
fn with_word_swapped(line: &str, old: &str, new: &str) -> Option<String> {
    let (key, written) = line.split_once(':')?;
    let is_word = |value: &str| value.chars().all(|sign| sign.is_ascii_alphabetic());
    if !is_word(old) || !is_word(new) || !written.contains(old) {
        return None;
    }
    Some(format!("{key}:{}", written.replacen(old, new, 1)))
}

/// Returns the index of the `---` line that ends the frontmatter, if there is one.
fn closing_line(lines: &[String]) -> Option<usize> {
    let is_fence = |at: &usize| lines[*at].trim_end() == "---";
    let opening = lines.iter().position(|line| !line.trim().is_empty()).filter(is_fence)?;
    (opening + 1..lines.len()).find(is_fence)
}

fn margin_of(line: &str) -> &str {
    &line[..line.len() - line.trim_ascii_start().len()]
}
