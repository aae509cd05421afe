//! This module describes a rule's exceptions for `list`, `show` and `report`. The fields are a contract.

use serde::Serialize;

use crate::rules::{Exception, Rule};

#[derive(Debug, Serialize)]
pub struct ListedException {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub project: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remote: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// The exception lifts the rule in this project today.
    pub applies: bool,
    pub expired: bool,
    /// This says where the exception holds, in words.
    #[serde(skip)]
    pub place: String,
}

impl ListedException {
    pub fn all_of(rule: &Rule) -> Vec<Self> {
        rule.exceptions.iter().map(Self::new).collect()
    }

    fn new(exception: &Exception) -> Self {
        Self {
            project: exception.projects.clone(),
            remote: exception.remotes.clone(),
            paths: exception.written_paths(),
            reason: exception.reason.clone(),
            until: exception.until.map(|day| day.to_string()),
            applies: exception.applies(),
            expired: exception.has_expired(),
            place: exception.place(),
        }
    }

    pub fn state(&self) -> &'static str {
        match (self.applies, self.expired) {
            (true, _) => "applies here",
            (false, true) => "expired",
            (false, false) => "not for this project",
        }
    }

    /// Returns one line that says all about the exception.
    pub fn summary(&self) -> String {
        let until = self.until.as_ref().map(|day| format!(", until {day}")).unwrap_or_default();
        format!("{}{until} ({}): {}", self.place, self.state(), self.reason)
    }
}
