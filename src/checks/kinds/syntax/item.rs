//! Reads the items under `syntax`: patterns, rule objects, and whole rules as ast-grep's documentation shows them.

use serde_json::{Map, Value, json};

use crate::base::text;
use crate::checks::tree::Language;

/// In a whole ast-grep rule, these keys change nothing about what matches.
const IGNORED_KEYS: [&str; 10] =
    ["id", "message", "severity", "note", "url", "metadata", "labels", "fix", "transform", "rewriters"];

pub struct Item {
    /// This is the item as it stands in the rule.
    pub written: Value,
    /// This holds its `rule`, and its `constraints` and `utils` if it has any.
    pub core: Value,
    /// The item's own `language` key confines it to this one.
    pub language: Option<Language>,
}

/// This says what is wrong with an item, as a clause, and how to put it right.
#[derive(Debug, Clone)]
pub struct Problem {
    pub cause: String,
    pub fix: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }
}

impl Item {
    pub fn read(written: Value) -> Result<Self, Problem> {
        if let Some(escape) = misread_escape(&written) {
            let cause = format!("in double quotes, a backslash has made the character `{}`", escape.escape_unicode());
            return Err(Problem::new(cause, "use single quotes"));
        }
        let mut keys = match &written {
            Value::String(pattern) if pattern.starts_with(['‘', '’', '“', '”', '„', '«']) => {
                return Err(Problem::new("it is in typographic quotes", "use plain single quotes"));
            }
            Value::String(pattern) => Map::from_iter([("pattern".to_owned(), json!(pattern))]),
            Value::Object(keys) if keys.keys().all(|key| key.chars().all(char::is_alphanumeric)) => keys.clone(),
            _ => return Err(Problem::new("YAML does not read it as text", "put the pattern in single quotes")),
        };
        if let Some(key) = ["files", "ignores"].into_iter().find(|key| keys.contains_key(*key)) {
            return Err(Problem::new(format!("`{key}` is not read here"), "move its globs to the rule's `paths`"));
        }
        keys.retain(|key, _| !IGNORED_KEYS.contains(&key.as_str()));
        let language = keys.shift_remove("language").map(|name| language_named(&name)).transpose()?;

        let mut core = Map::new();
        for key in ["constraints", "utils"] {
            core.extend(keys.shift_remove_entry(key));
        }
        let rule = match keys.shift_remove("rule") {
            Some(rule) => match keys.keys().next() {
                Some(stray) => return Err(Problem::new(format!("`{stray}` stands beside `rule`"), "indent it")),
                None => rule,
            },
            None if keys.contains_key("context") => json!({ "pattern": keys }),
            None => Value::Object(keys),
        };
        core.insert("rule".to_owned(), rule);
        Ok(Self { written, core: Value::Object(core), language })
    }

    pub fn is_for(&self, language: Language) -> bool {
        self.language.is_none_or(|only| only == language)
    }

    /// Returns the pattern that the matched node itself must fit, if that is plain code.
    pub fn pattern(&self) -> Option<&str> {
        self.core["rule"]["pattern"].as_str().map(str::trim)
    }

    /// Returns whether two items match the same code because they say the same.
    pub fn is_same(&self, other: &Self) -> bool {
        self.core == other.core && self.language == other.language
    }

    /// Returns the item on one line, without the keys that do not bear on what it matches.
    pub fn shown(&self) -> String {
        let is_plain = self.core.as_object().is_some_and(|core| core.len() == 1);
        let rule = &self.core["rule"];
        match rule.as_object() {
            Some(keys) if is_plain && keys.len() == 1 && rule["pattern"].is_string() => shown(&rule["pattern"]),
            _ => shown(if is_plain { rule } else { &self.core }),
        }
    }
}

/// Returns a pattern as it is, and a rule object as YAML on one line.
pub fn shown(written: &Value) -> String {
    text::one_line(&written.as_str().map_or_else(|| as_yaml(written), str::to_owned))
}

fn as_yaml(value: &Value) -> String {
    let is_word = |text: &str| text.chars().all(|sign| sign.is_alphanumeric() || sign == '_');
    match value {
        Value::String(text) if is_word(text) && !text.is_empty() => text.clone(),
        Value::String(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Array(items) => format!("[{}]", items.iter().map(as_yaml).collect::<Vec<_>>().join(", ")),
        Value::Object(keys) => {
            let keys: Vec<String> = keys.iter().map(|(key, value)| format!("{key}: {}", as_yaml(value))).collect();
            format!("{{{}}}", keys.join(", "))
        }
        other => other.to_string(),
    }
}

fn language_named(name: &Value) -> Result<Language, Problem> {
    name.as_str().and_then(Language::named).ok_or_else(|| {
        let known = text::series(Language::ALL.map(|language| language.name), "or");
        Problem::new(format!("the language `{}` is not built in", shown(name)), format!("use {known}"))
    })
}

/// Finds a character that YAML made of a backslash and a letter, as it does in `"\bany\b"` and `"App\Net"`.
fn misread_escape(value: &Value) -> Option<char> {
    let is_unmeant = |sign: &char| sign.is_control() && !"\n\t".contains(*sign) || "\u{2028}\u{2029}".contains(*sign);
    match value {
        Value::String(text) => text.chars().find(is_unmeant),
        Value::Array(items) => items.iter().find_map(misread_escape),
        Value::Object(keys) => keys.values().find_map(misread_escape),
        _ => None,
    }
}

/// Calls `visit` with each rule object in a value, the innermost first.
pub fn for_each_rule(value: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_rule(item, visit)),
        Value::Object(keys) => {
            keys.values_mut().for_each(|inner| for_each_rule(inner, visit));
            visit(keys);
        }
        _ => {}
    }
}
