//! The `write`, `read` and `run` keys each take one of two values, `deny` or `ask`.

use crate::checks::violation::Force;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Deny,
    Ask,
}

impl Guard {
    pub const WORDS: [(&str, Self); 2] = [("deny", Self::Deny), ("ask", Self::Ask)];

    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }

    pub(super) fn force(self) -> Force {
        match self {
            Self::Deny => Force::Deny,
            Self::Ask => Force::Ask,
        }
    }

    /// Returns the verb of a summary in `list`.
    pub(super) fn verb(self) -> &'static str {
        match self {
            Self::Deny => "refuses",
            Self::Ask => "asks before",
        }
    }

    /// Describes how the guard was weakened, if `key` was removed or changed from `deny` to `ask`.
    pub(super) fn weakening(self, key: &str, new: Option<Self>) -> Option<String> {
        match (self, new) {
            (_, None) => Some(format!("no longer has `{key}: {}`", self.name())),
            (Self::Deny, Some(Self::Ask)) => Some(format!("has `{key}: ask` in place of `deny`")),
            _ => None,
        }
    }
}
