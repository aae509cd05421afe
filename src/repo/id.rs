//! An object id is git's name for a file's content, a tree or a commit.

use std::fmt;

use gix_index::hash::Kind;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::config;
use super::folders::GitFolders;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(super) gix_index::hash::ObjectId);

/// A repository names its objects with this hash function.
#[derive(Debug, Clone, Copy)]
pub struct ObjectFormat(pub(super) Kind);

impl ObjectFormat {
    /// `git` is `None` for a folder that is not a checkout.
    pub fn of(git: Option<&GitFolders>) -> Self {
        Self(if git.is_some_and(config::uses_sha256) { Kind::Sha256 } else { Kind::Sha1 })
    }

    /// Returns the id that git gives a file of these bytes, if no filter changes it.
    pub fn blob_id(self, bytes: &[u8]) -> ObjectId {
        let mut hasher = gix_index::hash::hasher(self.0);
        hasher.update(format!("blob {}\0", bytes.len()).as_bytes());
        hasher.update(bytes);
        // The hasher refuses only a file that was crafted to collide with another, and git holds no such file.
        ObjectId(hasher.try_finalize().unwrap_or_else(|_| self.0.null()))
    }
}

impl ObjectId {
    pub fn parse(hex: &str) -> Option<Self> {
        gix_index::hash::ObjectId::from_hex(hex.as_bytes()).ok().map(Self)
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        gix_index::hash::ObjectId::try_from(bytes).ok().map(Self)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_slice()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An id is hex in JSON, and plain bytes in a snapshot.
impl Serialize for ObjectId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return serializer.collect_str(self);
        }
        serializer.serialize_bytes(self.as_bytes())
    }
}

impl<'de> Deserialize<'de> for ObjectId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = if deserializer.is_human_readable() {
            Self::parse(&String::deserialize(deserializer)?)
        } else {
            Self::from_bytes(<&[u8]>::deserialize(deserializer)?)
        };
        id.ok_or_else(|| de::Error::custom("not an object's id"))
    }
}
