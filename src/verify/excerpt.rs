//! The place of a finding in its line, and the source text there.

use std::collections::HashMap;
use std::ops::Range;

use regex::Regex;

use crate::check;
use crate::rules::{Checks, Rule};

/// The text may be a secret, so it is printed only where a person has asked for it.
#[derive(Debug)]
pub struct Excerpt {
    /// In characters, counted from 1. The end is just past the match.
    pub columns: Range<usize>,
    pub line: String,
    /// What the rule forbids in the line.
    pub matched: Option<String>,
}

impl Excerpt {
    /// `bytes` is the part of the line that the finding is about.
    pub fn new(line: &str, bytes: Range<usize>, matched: Option<String>) -> Self {
        let start = line[..bytes.start].chars().count() + 1;
        let columns = start..start + line[bytes].chars().count();
        Self { columns, line: check::snippet(line.trim_start()), matched }
    }
}

/// Finds where in a line a rule's expressions match. Each is compiled once.
#[derive(Default)]
pub struct Locator<'a> {
    compiled: HashMap<&'a str, Option<Regex>>,
}

impl<'a> Locator<'a> {
    /// The first match in the line, or else the whole line.
    pub fn find(&mut self, rule: &'a Rule, line: &str) -> Range<usize> {
        let mut matches = Vec::new();
        for expression in &rule.checks.forbid {
            let regex = self.compiled.entry(expression).or_insert_with(|| Checks::compile(expression).ok());
            matches.extend(regex.as_ref().and_then(|regex| regex.find(line)).map(|found| found.range()));
        }
        matches.into_iter().min_by_key(|range| range.start).unwrap_or(0..line.len())
    }
}
