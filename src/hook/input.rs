//! Reads a hook's input as JSON. A guard must still see the path in a payload that is slightly malformed.

use serde_json::Value;

use crate::base::surrogates::without_lone_surrogates;
use crate::base::{Error, Result};

pub const MAX_PAYLOAD: u64 = 128 << 20;

pub fn parse(input: &[u8]) -> Result<Value> {
    if input.len() as u64 > MAX_PAYLOAD {
        return Err(Error::new("the payload is larger than the limit of 128 MiB, so this call was let through"));
    }
    if let Ok(json) = serde_json::from_slice(input) {
        return Ok(json);
    }
    let text = String::from_utf8_lossy(input);
    let repaired = without_lone_surrogates(text.trim_start_matches('\u{feff}'));
    serde_json::from_str(&repaired).map_err(|cause| Error::new(format!("the payload is not JSON: {cause}")))
}
