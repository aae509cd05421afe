//! This module finds the comments that exempt a line or a file from a rule.

use crate::rules::Rule;

/// Followed by a rule's id, this exempts its line from that rule.
pub const ALLOW: &str = "inforce-allow:";

/// This says which comments exempt text from one rule.
pub struct Allow<'a> {
    id: &'a str,
}

impl<'a> Allow<'a> {
    pub fn of(rule: &'a Rule) -> Self {
        Self { id: &rule.id }
    }

    /// Checks whether a line is exempt, by a comment on it or by one that stands alone on the line above.
    pub fn covers_line(&self, line: &str, above: &str) -> bool {
        self.is_in(line) || self.stands_alone_in(above)
    }

    /// Returns the number of the first line that exempts the whole file from a check that is not about single lines.
    pub fn covers_file(&self, text: &str) -> Option<usize> {
        text.lines().position(|line| self.is_in(line)).map(|index| index + 1)
    }

    /// Checks whether a line holds nothing but a comment that exempts.
    pub fn stands_alone_in(&self, line: &str) -> bool {
        line.split_once(ALLOW).is_some_and(|(before, _)| !before.contains(char::is_alphanumeric)) && self.is_in(line)
    }

    /// Checks whether a line holds `inforce-allow:` followed by the rule's id, or by a list with commas that has it.
    pub fn is_in(&self, line: &str) -> bool {
        let names_it = |list: &str| {
            for item in list.split(',') {
                let item = item.trim_start();
                let end = item.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c)).unwrap_or(item.len());
                // The id may run into the end of a sentence, or into the `-->` that ends a comment.
                if item[..end].trim_end_matches(['-', '.']) == self.id {
                    return true;
                }
                if !item[end..].trim().is_empty() {
                    break;
                }
            }
            false
        };
        line.split(ALLOW).skip(1).any(names_it)
    }
}
