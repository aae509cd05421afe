//! Writes the value of a new rule's key as YAML.

use super::splice;

#[derive(Debug)]
pub enum DraftValue {
    Word(String),
    Text(String),
    List(Vec<String>),
    /// This is written in single quotes, where a backslash stays as it is.
    Expression(String),
    /// These are written so that each backslash stays as it is.
    Expressions(Vec<String>),
    /// This is written as `{any: [...]}`.
    AnyOf(Vec<String>),
    /// These are patterns, or mappings that are written as they are.
    Patterns(Vec<String>),
    /// Each example is a text, or a mapping that is written as it is.
    Examples {
        bad: Vec<String>,
        good: Vec<String>,
    },
}

/// An item that opens with `{`, one of these keys and a colon is a mapping. Any other is code, such as `{ a: 1 }`.
const RULE_OBJECT_KEYS: [&str; 14] = [
    "pattern", "kind", "regex", "nthChild", "range", "inside", "has", "precedes", "follows", "all", "any", "not",
    "rule", "language",
];
const EXAMPLE_KEYS: [&str; 11] =
    ["path", "text", "before", "delete", "lines", "lines_before", "files", "run", "read", "branch", "message"];

fn is_mapping(item: &str, keys: &[&str]) -> bool {
    let first_key = item.trim().strip_prefix('{').and_then(|inside| inside.split_once(':'));
    first_key.is_some_and(|(key, _)| keys.contains(&key.trim().trim_matches(['"', '\''])))
}

fn examples(key: &str, items: &[String]) -> Option<String> {
    let written = |item: &String| {
        let value =
            if is_mapping(item, &EXAMPLE_KEYS) { item.trim().replace('\n', "\n      ") } else { splice::quoted(item) };
        format!("\n    - {value}")
    };
    if items.is_empty() { None } else { Some(format!("\n  {key}:{}", items.iter().map(written).collect::<String>())) }
}

impl DraftValue {
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Examples { bad, good } => bad.is_empty() && good.is_empty(),
            _ => self.single_lines().is_empty(),
        }
    }

    /// Returns the items that must each be one line.
    pub(super) fn single_lines(&self) -> &[String] {
        match self {
            Self::Word(item) | Self::Text(item) | Self::Expression(item) => std::slice::from_ref(item),
            Self::List(items) | Self::Expressions(items) | Self::AnyOf(items) | Self::Patterns(items) => items,
            Self::Examples { .. } => &[],
        }
    }

    pub(super) fn written(&self) -> String {
        match self {
            Self::Word(word) => word.clone(),
            Self::Text(text) => splice::quoted(text),
            Self::Expression(item) => splice::single_quoted(item),
            Self::List(items) => splice::list(items),
            Self::Expressions(items) => splice::list_of_expressions(items),
            Self::AnyOf(items) => format!("{{any: {}}}", splice::list(items)),
            Self::Patterns(items) => {
                let written = |item: &String| {
                    if is_mapping(item, &RULE_OBJECT_KEYS) {
                        item.trim().to_owned()
                    } else {
                        splice::single_quoted(item)
                    }
                };
                format!("[{}]", items.iter().map(written).collect::<Vec<_>>().join(", "))
            }
            Self::Examples { bad, good } => examples("bad", bad).into_iter().chain(examples("good", good)).collect(),
        }
    }
}
