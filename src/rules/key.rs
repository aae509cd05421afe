//! A key identifies one rule among all those in force. An id is not enough, because it can recur in a subfolder or an
//! import.

use std::fmt;

use serde::{Deserialize, Serialize};

/// This separates the parts of a stored key.
const SEPARATOR: &str = " < ";
/// This replaces [`SEPARATOR`] inside a part.
const ESCAPED: &str = " \\< ";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Key {
    pub id: String,
    /// This names the rule file that imports the rule, or the subfolder that holds it.
    pub within: Option<String>,
}

impl Key {
    pub fn new(id: &str, within: Option<&str>) -> Self {
        Self { id: id.to_owned(), within: within.map(str::to_owned) }
    }

    /// Returns the id, followed by the importing file or the subfolder if there is one.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.id.as_str()).chain(self.within.as_deref())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.names().map(|name| name.replace(SEPARATOR, ESCAPED)).collect();
        f.write_str(&parts.join(SEPARATOR))
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl From<String> for Key {
    fn from(stored: String) -> Self {
        let part = |text: &str| text.replace(ESCAPED, SEPARATOR);
        match stored.split_once(SEPARATOR) {
            Some((id, within)) => Self { id: part(id), within: Some(part(within)) },
            None => Self { id: part(&stored), within: None },
        }
    }
}
