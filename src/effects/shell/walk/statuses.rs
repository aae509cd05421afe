//! This module follows an exit status through `$?`, `PIPESTATUS` and variables, to the command that passes it on.
//!
//! A status is stored as the indexes of the commands that have succeeded if it is 0.

use std::collections::HashMap;

use brush_parser::ast::{self, SimpleCommand};

use super::Walker;
use crate::effects::shell::status;

/// We follow no more variables than this.
const MAX_SAVED: usize = 16;

#[derive(Clone, Default)]
pub struct Statuses {
    /// This is `$?`.
    pub last: Vec<usize>,
    /// This is `PIPESTATUS`.
    pub last_pipeline: Vec<Vec<usize>>,
    saved: HashMap<String, Vec<usize>>,
}

/// A verdict is what a test says about an exit status when the test is true.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Success,
    Failure,
}

impl Statuses {
    /// Records `name=value`, with the value as it is written.
    pub fn assign(&mut self, name: &str, value: &str) {
        let status = self.named_by(value);
        if status.is_empty() {
            self.saved.remove(name);
        } else if self.saved.len() < MAX_SAVED {
            self.saved.insert(name.to_owned(), status);
        }
    }

    /// Returns the status that a word such as `$?` refers to. The list is empty for any other word.
    fn named_by(&self, word: &str) -> Vec<usize> {
        let Some(name) = word.trim_matches('"').strip_prefix('$') else { return Vec::new() };
        let name = name.trim_matches(['{', '}']).trim_end_matches(":-0");
        let (name, index) = name.trim_end_matches(']').split_once('[').unwrap_or((name, "0"));
        let index = index.parse::<usize>().ok();
        let status = match name {
            "?" => Some(&self.last),
            "PIPESTATUS" => index.and_then(|index| self.last_pipeline.get(index)),
            // This is zsh's name, and it counts from 1.
            "pipestatus" => index.and_then(|index| self.last_pipeline.get(index.checked_sub(1)?)),
            _ => self.saved.get(name),
        };
        status.cloned().unwrap_or_default()
    }

    /// Reads the words of a test such as `[ $rc -eq 0 ]`.
    fn tested_by(&self, words: &[&str], verdict: Verdict) -> Vec<usize> {
        let ["[" | "[[" | "test", status, operator, zero, ref rest @ ..] = words[..] else { return Vec::new() };
        let found = match operator {
            "-eq" | "=" | "==" => Verdict::Success,
            "-ne" | "!=" | "-gt" => Verdict::Failure,
            _ => return Vec::new(),
        };
        let is_whole = matches!(rest, [] | ["]" | "]]"]);
        if found == verdict && zero.trim_matches('"') == "0" && is_whole { self.named_by(status) } else { Vec::new() }
    }
}

impl Walker {
    /// Returns the earlier commands that have succeeded if this `exit $rc` or `[ $rc -eq 0 ]` does.
    pub(super) fn status_passed_on_by(&mut self, simple: &SimpleCommand) -> Vec<usize> {
        let words = status::written_words(simple);
        let passed = match words[..] {
            ["exit"] => self.statuses.named_by("$?"),
            ["exit", status] => self.statuses.named_by(status),
            _ => self.statuses.tested_by(&words, Verdict::Success),
        };
        self.state.found.unmask(&passed);
        passed
    }

    /// Returns the earlier commands whose status a test checks for this verdict.
    pub(super) fn status_shown_by(&mut self, test: &ast::Command, verdict: Verdict) -> Vec<usize> {
        let passed = match test {
            ast::Command::Simple(simple) => self.statuses.tested_by(&status::written_words(simple), verdict),
            ast::Command::ExtendedTest(expression, _) => {
                let written = format!("[[ {} ]]", expression.expr);
                self.statuses.tested_by(&written.split_whitespace().collect::<Vec<_>>(), verdict)
            }
            _ => Vec::new(),
        };
        self.state.found.unmask(&passed);
        passed
    }
}
