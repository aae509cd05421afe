//! What flows through a pipe or a redirection.

use std::path::PathBuf;
use std::rc::Rc;

pub use crate::effects::commands::UNKNOWN;

/// Several texts are joined only up to this many bytes.
const MAX_JOINED: usize = 256 * 1024;

#[derive(Clone, Default)]
pub enum Stream {
    /// Nothing, or nothing that we can tell.
    #[default]
    Unknown,
    Text(Rc<str>),
    /// Patterns for the paths that `find` prints, one on each line.
    Paths(Rc<str>),
    /// Whatever these files hold.
    Files(Vec<PathBuf>),
}

impl Stream {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// What a program gets that reads words from it.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Paths(text) => Some(text),
            Self::Unknown | Self::Files(_) => None,
        }
    }

    /// The part that we know of this stream and the `next` one together.
    pub fn followed_by(self, next: Self) -> Self {
        match (self, next) {
            (Self::Text(first), Self::Text(second)) if first.len() + second.len() <= MAX_JOINED => {
                Self::text(&format!("{first}{second}"))
            }
            (Self::Unknown, known) | (Self::Files(_), known @ Self::Text(_)) | (known, _) => known,
        }
    }
}
