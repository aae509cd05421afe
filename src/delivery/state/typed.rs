//! This module parses the rules that the user types into the chat, each on a line that starts with `rule:`.

use std::path::PathBuf;

use crate::repo::RepoPath;
use crate::rules::formats::plain;
use crate::rules::{Layer, Origin, Rule};

/// A fence is a line that starts with three or more backticks or tildes.
#[derive(Clone, Copy)]
struct Fence<'a> {
    marks: &'a str,
    rest: &'a str,
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let mark = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
        let rest = line.trim_start_matches(mark);
        let marks = &line[..line.len() - rest.len()];
        (marks.len() >= 3).then_some(Self { marks, rest })
    }

    /// Checks whether the line opens a code block. If it has further backticks, it is inline code.
    fn opens(self) -> bool {
        !self.rest.contains('`')
    }

    fn closes(self, opening: Self) -> bool {
        self.marks.starts_with(opening.marks) && self.rest.is_empty()
    }
}

/// Returns the rules in a prompt, without duplicates. A line inside a code fence counts as pasted text, and not as a
/// rule.
pub fn rules_in(prompt: &str) -> Vec<String> {
    let mut rules: Vec<String> = Vec::new();
    let mut open_fence = None;
    for line in prompt.lines() {
        let fence = Fence::of(line);
        if let Some(opening) = open_fence {
            if fence.is_some_and(|fence| fence.closes(opening)) {
                open_fence = None;
            }
        } else if fence.is_some_and(Fence::opens) {
            open_fence = fence;
        } else if let Some(text) = line.strip_prefix("rule:").map(str::trim)
            && !text.is_empty()
            && !rules.iter().any(|known| known == text)
        {
            rules.push(text.to_owned());
        }
    }
    rules
}

/// Turns typed texts into the rules of the session layer.
pub fn as_rules(texts: &[String]) -> Vec<Rule> {
    let rule = |(text, number): (&String, usize)| in_session(format!("typed-{number}"), "typed in this session", text);
    texts.iter().zip(1..).map(rule).collect()
}

/// Wraps one input of a review as a rule.
pub fn brief(name: &str, source: &str, text: &str) -> Rule {
    let mut rule = in_session(name.to_owned(), source, text);
    rule.origin.format = &plain::BRIEF;
    rule
}

/// Creates a rule of the session layer, which has no file.
pub fn in_session(id: String, source: &str, text: &str) -> Rule {
    let origin = Origin {
        layer: Layer::Session,
        source: source.to_owned(),
        file: PathBuf::new(),
        path: None,
        folder: RepoPath::ROOT,
        format: &plain::OTHER,
    };
    Rule::plain(id, origin, text.to_owned())
}
