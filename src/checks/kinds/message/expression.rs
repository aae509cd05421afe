//! This module matches one `message` expression against a commit's message.
//!
//! `^` is the start of the message, so a line of the body cannot stand in for the subject. `$` is the end of the subject
//! or of the whole message, so a body does not spoil a good subject.

use std::sync::OnceLock;

use regex::Regex;
use regex_syntax::hir::Look;

use crate::checks::kinds::forbid;

/// An expression with one of these can reach from the subject into the body.
const ACROSS_LINES: [&str; 6] = [r"\n", r"\s\S", r"\S\s", "(?s", "(?is", "(?ms"];

pub struct Expression {
    pub written: String,
    /// It is compiled when it is first needed, since few calls make a commit.
    regex: OnceLock<Result<Regex, String>>,
}

impl Expression {
    pub fn new(written: String) -> Self {
        Self { written, regex: OnceLock::new() }
    }

    /// The error says why the expression does not compile.
    pub fn regex(&self) -> Result<&Regex, &String> {
        let compile = || {
            let on_any_line = if self.names_a_trailer() { "(?m)" } else { "" };
            forbid::compile(&format!("{on_any_line}{}", self.written))
        };
        self.regex.get_or_init(compile).as_ref()
    }

    /// Git must have cleaned the message up. A broken expression accepts every message.
    pub fn accepts(&self, message: &str) -> bool {
        let Ok(regex) = self.regex() else { return true };
        regex.is_match(message.lines().next().unwrap_or_default()) || regex.is_match(message)
    }

    /// Returns whether the subject alone decides.
    pub fn is_about_the_subject(&self) -> bool {
        let Ok(tree) = regex_syntax::parse(&self.written) else { return false };
        let is_anchored = tree.properties().look_set_prefix().contains(Look::Start);
        is_anchored && !self.names_a_trailer() && !ACROSS_LINES.iter().any(|sign| self.written.contains(sign))
    }

    pub fn is_about_signing_off(&self) -> bool {
        self.written.to_lowercase().contains("signed-off")
    }

    /// `^Signed-off-by: ` and `^Change-Id: ` can only be meant for a line at the end of the message.
    fn names_a_trailer(&self) -> bool {
        let Some(rest) = self.written.trim_start_matches("(?i)").strip_prefix('^') else { return false };
        let Some((key, _)) = rest.split_once(':') else { return false };
        key.contains('-') && key.chars().all(|sign| sign.is_ascii_alphabetic() || sign == '-')
    }
}
