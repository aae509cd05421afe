//! A session's ledger says which libraries its project used, so that the session can still be attributed after its
//! clone is deleted. These types are part of the ledger's format.
//!
//! Everything here may leave the machine, so nothing here is a path or holds credentials.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The default value stands for a project that uses no library.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LibraryUse {
    /// The repository is named by its remote, if it has one.
    pub repository: Option<String>,
    /// A library that only the user's own settings list is not among these.
    pub libraries: Vec<UsedLibrary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsedLibrary {
    pub name: String,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub git_ref: Option<String>,
    /// A folder has no commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub is_managed: bool,
    pub is_in_force: bool,
}

/// A shared rule is in our own format, and belongs to the project or to one of its libraries. Its id is a name that
/// the team chose. The id of any other rule is a path, or is the user's own business.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedRule {
    /// This is the name of the rule's library. It is `None` for the project's own rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_staged: bool,
}

/// This holds what a ledger has said about one repository so far.
#[derive(Debug, Clone, Default)]
pub struct Sharing {
    pub library_use: LibraryUse,
    pub rules: BTreeMap<String, SharedRule>,
}

impl LibraryUse {
    pub fn is_empty(&self) -> bool {
        self.libraries.is_empty()
    }
}
