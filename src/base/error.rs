//! An error says what went wrong, where, and what to do next.

use std::fmt;
use std::io;
use std::path::Path;

use super::paths;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub help: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), file: None, line: None, help: None }
    }

    /// `verb` completes "cannot ...", as in "write the file".
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let help = match cause.kind() {
            io::ErrorKind::NotFound => "check the path",
            io::ErrorKind::StorageFull => "free some disk space and try again",
            _ => "check the path and its permissions",
        };
        Self::new(format!("cannot {verb}: {cause}")).in_file(path).help(help)
    }

    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| paths::shown(path.as_ref()));
        self
    }

    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Returns `file:line`, or the file alone if the line is unknown.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }
}

/// Formats the error on one line, for logs and for a model.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Error {}
