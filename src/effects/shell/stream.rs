//! A stream is what flows through a pipe or a redirection.

use std::path::PathBuf;
use std::rc::Rc;

pub use crate::effects::commands::UNKNOWN;

/// Several texts are joined only up to this many bytes.
const MAX_JOINED: usize = 256 * 1024;

#[derive(Clone, Default)]
pub enum Stream {
    /// The stream is empty, or we cannot tell what it holds.
    #[default]
    Unknown,
    Text(Rc<str>),
    /// The stream holds the paths that `find` prints, as one pattern on each line.
    Paths(Rc<str>),
    /// The stream holds the contents of these files.
    Files(Vec<PathBuf>),
}

impl Stream {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// Returns the text that a program gets when it reads words from this stream.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Paths(text) => Some(text),
            Self::Unknown | Self::Files(_) => None,
        }
    }

    /// Joins this stream with the `next` one, keeping the part that we know.
    pub fn followed_by(self, next: Self) -> Self {
        match (self, next) {
            (Self::Text(first), Self::Text(second)) if first.len() + second.len() <= MAX_JOINED => {
                Self::text(&format!("{first}{second}"))
            }
            (Self::Unknown, known) | (Self::Files(_), known @ Self::Text(_)) | (known, _) => known,
        }
    }
}
