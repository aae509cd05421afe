//! JavaScript and Python can write half of a surrogate pair into JSON, which JSON readers reject.

/// This is the length of an escape such as `\uXXXX`.
const ESCAPE: usize = 6;

/// Replaces each lone surrogate in a JSON text with U+FFFD.
pub fn without_lone_surrogates(json: &str) -> String {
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
