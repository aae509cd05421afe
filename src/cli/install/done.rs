//! This module reports what an install or an uninstall did for one host.

use serde_json::{Value, json};

use super::super::out::{self, BOLD, DIM, GOOD, Out, plain, span};
use crate::base::{Error, User, text};
use crate::hosts::Host;
use crate::hosts::edit::Change;

/// This records what was done for one host, or what a dry run would do.
pub struct Done {
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    /// This says why the hook entries may not work, even though they are in place.
    pub problem: Option<Error>,
}

impl Done {
    pub fn report(&self, host: &Host, installs: bool, dry_run: bool, user: &User, out: &mut Out) {
        let state = if self.changes.is_empty() {
            if installs { "already installed" } else { "not installed" }
        } else if dry_run {
            "would change"
        } else if installs {
            "installed"
        } else {
            "uninstalled"
        };
        let names: Vec<String> = self.changes.iter().map(|change| user.abbreviate(&change.file)).collect();
        out.spans(&[
            span(BOLD, host.about.title),
            plain(": "),
            span(GOOD, state),
            span(DIM, format!("  {}", names.join(", "))),
        ]);
        if dry_run {
            for (change, name) in self.changes.iter().zip(&names) {
                let before = change.before.as_deref().unwrap_or_default();
                out::diff(out, name, before, change.after.as_deref().unwrap_or_default());
            }
        }
        let when = if dry_run { "once done: " } else { "" };
        for note in &self.notes {
            out.line(format!("  {when}{}", text::one_line(note)));
        }
    }

    pub fn as_json(&self, host: &Host) -> Value {
        let file = |change: &Change| json!({ "file": change.file, "purpose": change.purpose });
        let files: Vec<Value> = self.changes.iter().map(file).collect();
        let mut report =
            json!({ "host": host.own_name(), "changed": !files.is_empty(), "files": files, "notes": self.notes });
        if let Some(problem) = &self.problem {
            report["problem"] = json!({ "message": problem.message, "fix": problem.help });
        }
        report
    }
}
