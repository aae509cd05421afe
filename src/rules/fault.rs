//! Something wrong in a rule file or in settings. One fault never stops the other rules.

use serde::Serialize;

use crate::base::{Error, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Text that its author meant to arrive does not.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub fn error(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        let (message, help) = (message.into(), help.into());
        Self { file: String::new(), line: 1, code, severity: Severity::Error, message, help }
    }

    pub fn warning(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, help) }
    }

    pub fn from_error(code: &'static str, error: Error) -> Self {
        Self::error(code, error.message, error.help.unwrap_or_default())
            .in_file(&error.file.unwrap_or_default())
            .at_line(error.line.unwrap_or(1))
    }

    /// Returns the warning for a file in which some bytes were replaced. `text` has `\n` for every line end.
    pub fn invalid_bytes(text: &str) -> Self {
        let message = "the file holds bytes that are not valid UTF-8, which are read as `\u{fffd}`";
        let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Self::warning("invalid-encoding", message, "save it as UTF-8").at_line(text::line_at(text, first))
    }

    pub fn in_file(mut self, file: &str) -> Self {
        file.clone_into(&mut self.file);
        self
    }

    pub fn at_line(mut self, line: usize) -> Self {
        self.line = line;
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Names a file that we leave unread on purpose. Nothing is wrong with it, so `status` alone shows this.
    pub fn is_note(&self) -> bool {
        !self.is_error() && self.code.starts_with("unread-")
    }

    pub fn to_error(&self) -> Error {
        Error::new(&self.message).in_file(&self.file).at_line(self.line).help(&self.help)
    }
}
