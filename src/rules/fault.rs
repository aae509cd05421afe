//! A fault is a problem in a rule file or in the settings. One fault never stops the other rules.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Code;
use crate::base::{Error, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Text that its author meant to be delivered is not delivered.
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Fault {
    pub file: String,
    pub line: usize,
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub help: Help,
}

/// The help says what to do about a fault. It is shown as "correct it; until then it matches nothing".
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Help {
    pub remedy: String,
    /// This says what happens until the fault is fixed. A command that refuses because of the fault leaves this out.
    until_then: Option<String>,
}

impl Help {
    pub fn new(remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), until_then: None }
    }

    pub fn until_then(self, consequence: &str) -> Self {
        Self { until_then: Some(consequence.to_owned()), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.remedy.is_empty()
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(remedy: T) -> Self {
        Self::new(remedy)
    }
}

impl fmt::Display for Help {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.until_then {
            Some(consequence) => write!(formatter, "{}; until then {consequence}", self.remedy),
            None => formatter.write_str(&self.remedy),
        }
    }
}

impl Serialize for Help {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Fault {
    pub fn error(code: Code, message: impl Into<String>, help: impl Into<Help>) -> Self {
        let (message, help) = (message.into(), help.into());
        Self { file: String::new(), line: 1, code, severity: Severity::Error, message, help }
    }

    pub fn warning(code: Code, message: impl Into<String>, help: impl Into<Help>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message, help) }
    }

    pub fn from_error(code: Code, error: Error) -> Self {
        Self::error(code, error.message, error.help.unwrap_or_default())
            .in_file(&error.file.unwrap_or_default())
            .at_line(error.line.unwrap_or(1))
    }

    /// Returns the warning for a file in which some bytes were replaced. `text` has `\n` for every line end.
    pub fn invalid_bytes(text: &str) -> Self {
        let message = "the file holds bytes that are not valid UTF-8, which are read as `\u{fffd}`";
        let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Self::warning(Code::InvalidEncoding, message, "save it as UTF-8").at_line(text::line_at(text, first))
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

    /// Checks whether this only names a file that we deliberately leave unread. Nothing is wrong with such a file, so
    /// only `status` shows the note.
    pub fn is_note(&self) -> bool {
        self.code.is_note()
    }

    pub fn to_error(&self) -> Error {
        Error::new(&self.message).in_file(&self.file).at_line(self.line).help(self.help.to_string())
    }
}
