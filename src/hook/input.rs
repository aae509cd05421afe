//! Reads a hook's input as JSON. A guard must still see the path in a payload that is slightly malformed.

use serde_json::Value;

use crate::base::{Error, Result};

pub const MAX_PAYLOAD: u64 = 128 << 20;

/// This is the length of an escape such as `\uXXXX`.
const ESCAPE: usize = 6;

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

/// Replaces each lone surrogate with U+FFFD. JavaScript can write half of a surrogate pair, which JSON readers reject.
fn without_lone_surrogates(json: &str) -> String {
    let is_high = |text: &str| escaped_unit(text).is_some_and(|unit| (0xd800..0xdc00).contains(&unit));
    let is_low = |text: &str| escaped_unit(text).is_some_and(|unit| (0xdc00..0xe000).contains(&unit));
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        repaired += &rest[..at];
        let escape = &rest[at..];
        let (length, replacement) = if is_high(escape) && is_low(&escape[ESCAPE..]) {
            (2 * ESCAPE, None)
        } else if is_high(escape) || is_low(escape) {
            (ESCAPE, Some("\u{fffd}"))
        } else if escape.starts_with("\\\\") {
            (2, None)
        } else {
            (1, None)
        };
        repaired += replacement.unwrap_or(&escape[..length]);
        rest = &escape[length..];
    }
    repaired + rest
}

fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
