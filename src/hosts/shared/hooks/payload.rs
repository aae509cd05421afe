//! Reads a hook's input leniently, because a newer host may add or drop fields.

use std::path::Path;

use serde_json::Value;

use crate::base::User;
use crate::delivery::Exit;

pub struct Payload<'a> {
    pub json: &'a Value,
    /// The command line gives this event name, for the hosts that send none in the payload.
    pub hint: Option<&'a str>,
    pub user: &'a User,
}

impl<'a> Payload<'a> {
    /// Returns the event's name.
    pub fn name(&self) -> &'a str {
        self.text(&["hook_event_name"]).or(self.hint).unwrap_or_default()
    }

    /// Returns the first of these fields that holds a non-empty string.
    pub fn text(&self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().filter_map(|key| self.json[key].as_str()).find(|text| !text.is_empty())
    }

    pub fn tool(&self) -> &'a str {
        self.text(&["tool_name", "toolName"]).unwrap_or_default()
    }

    pub fn transcript(&self) -> Option<&'a Path> {
        self.text(&["transcript_path"]).map(Path::new)
    }
}

/// Returns a field's text, or an empty string if it has none.
pub fn text_of(field: &Value) -> &str {
    field.as_str().unwrap_or_default()
}

/// Reads the exit status that follows the last `words` in a text, as in `exit code 3`.
pub fn exit_after(text: &str, words: &str) -> Option<Exit> {
    let (_, rest) = text.rsplit_once(words)?;
    let number = rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?;
    Some(Exit::of_status(number.parse().ok()?))
}
