//! Parses the `examples` key as its author wrote it.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use crate::rules::frontmatter::Field;
use crate::rules::{Code, Fault};

const HELP: &str = "write `bad` and `good` as lists. An item is a text in single quotes, or a mapping such as \
    `{path: src/a.ts, text: 'f()'}` or `{run: 'git push'}`";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Examples {
    pub bad: Vec<Spanned<Item>>,
    pub good: Vec<Spanned<Item>>,
}

pub enum Item {
    Text(String),
    Keys(Box<Keys>),
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Keys {
    pub path: Option<String>,
    pub text: Option<String>,
    pub before: Option<String>,
    /// The text is filled up to this many lines.
    pub lines: Option<usize>,
    pub lines_before: Option<usize>,
    pub delete: bool,
    /// These files change together. A string among them is a path.
    pub files: Vec<Item>,
    pub run: Option<String>,
    pub read: Option<String>,
    pub message: Option<String>,
    pub branch: Option<String>,
}

impl Examples {
    pub fn of(field: &Field) -> Result<Self, Fault> {
        let examples: Option<Self> = field.parsed().map_err(|cause| unreadable(&cause, field))?;
        Ok(examples.unwrap_or_default())
    }
}

/// The parser's message ends with the place, as in "... at line 4, column 9".
fn unreadable(cause: &str, field: &Field) -> Fault {
    let (cause, place) = cause.rsplit_once(" at line ").unwrap_or((cause, ""));
    let cause = cause.replace("sequence start", "a list").replace("mapping start", "a mapping");
    let digits: String = place.chars().take_while(char::is_ascii_digit).collect();
    let line = digits.parse().unwrap_or(field.line).min(field.last_line());
    Fault::error(Code::ExampleBroken, format!("`examples` cannot be read: {cause}"), HELP).at_line(line)
}

impl Keys {
    pub fn describes_a_file(&self) -> bool {
        let has_a_text = self.text.is_some() || self.before.is_some();
        let has_a_length = self.lines.is_some() || self.lines_before.is_some();
        self.path.is_some() || has_a_text || has_a_length || self.delete
    }

    pub fn describes_only_a_file(&self) -> bool {
        self.files.is_empty() && [&self.run, &self.read, &self.message, &self.branch].iter().all(|key| key.is_none())
    }
}

/// Serde's untagged enums would hide which key is unknown, and where it stands.
impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ItemVisitor)
    }
}

struct ItemVisitor;

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a text in quotes, or a mapping")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Item, E> {
        Ok(Item::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Item, A::Error> {
        Ok(Item::Keys(Box::new(Keys::deserialize(MapAccessDeserializer::new(map))?)))
    }
}
