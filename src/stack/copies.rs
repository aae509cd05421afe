//! Separates the text that `inforce export` wrote from the rules, so that an exported copy is never read as a source.

pub use super::exported::{Copies, Copy};
use super::reader::Reader;
use crate::rules::{Gap, Layer, Rule, copy};

impl Reader<'_> {
    /// Removes the exported block from a rule. Returns `None` if the file contains nothing else.
    pub fn without_copies(&mut self, mut rule: Rule) -> Option<Rule> {
        let found = match copy::find(&rule.text) {
            Ok(Some(found)) => found,
            Ok(None) => return Some(rule),
            // We cannot tell where the project's own text resumes, so we keep the whole text.
            Err(fault) => {
                let line = rule.first_line + fault.line - 1;
                self.faults.push(fault.in_file(&rule.origin.source).at_line(line));
                return Some(rule);
            }
        };
        let whole = std::mem::take(&mut rule.text);
        // A block in a subfolder or in the user's home was exported from another project's rules.
        let is_this_projects = rule.origin.layer == Layer::Repository;
        if is_this_projects && self.copies.files.insert(rule.origin.file.clone()) {
            for part in &found.marked.parts {
                let Some(of) = part.of.clone() else { continue };
                let first_line = rule.first_line + part.line - 1;
                let copied = Rule { text: part.text(), first_line, ..rule.clone() };
                self.copies.found.push(Copy { of, label: part.label(), rule: copied });
            }
        }

        let rest = found.rest(&whole);
        let taken = found.taken(&whole);
        if taken.start == 0 {
            let blank_lines = rest.lines().take_while(|line| line.trim().is_empty()).count();
            rule.first_line += taken.len() + blank_lines;
            rule.text = rest.split_inclusive('\n').skip(blank_lines).collect();
        } else {
            rule.gap = Gap { after: taken.start, lines: taken.len() };
            rule.text = rest.trim_end().to_owned();
        }
        if !rule.text.is_empty() {
            return Some(rule);
        }
        // The file's frontmatter was written for hosts, and `export --check` validates it.
        self.faults.retain(|fault| fault.file != rule.origin.source);
        None
    }
}
