//! One line of a ledger holds what one hook call recorded.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::delivery::{Fact, Record};

/// This is the version of a line's format. A new kind of record needs no new version, since readers skip it.
pub const VERSION: u32 = 1;

/// The order of the fields matters, because readers pick lines by how they start.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "R: Deserialize<'de>, F: Deserialize<'de>"))]
pub struct Line<R = Record, F = Fact> {
    pub v: u32,
    /// The name is empty on a line with the session's own facts.
    pub context: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<R>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<F>,
    pub at: u64,
}

impl Line {
    /// Returns `None` for an incomplete line. An unknown record from a newer inforce is left out, and the others are
    /// kept.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if let Ok(line) = serde_json::from_slice(bytes) {
            return Some(line);
        }
        let Line::<Value, Value> { v, context, records, facts, at } = serde_json::from_slice(bytes).ok()?;
        Some(Self { v, context, records: understood(records), facts: understood(facts), at })
    }

    /// Returns the prefix that each line of a context starts with.
    pub fn start(context: &str) -> String {
        format!("{{\"v\":{VERSION},\"context\":{},", Value::from(context))
    }
}

fn understood<T: DeserializeOwned>(values: Vec<Value>) -> Vec<T> {
    values.into_iter().filter_map(|value| serde_json::from_value(value).ok()).collect()
}
