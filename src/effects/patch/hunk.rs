//! This module reads the hunks of one file, which look the same in both patch formats.

use std::mem::take;
use std::path::PathBuf;

use crate::effects::{Edit, Use};

/// This collects a file's hunks line by line. The counts in their headers are not read, since models get them wrong.
#[derive(Default)]
pub struct Hunks {
    /// Each finished hunk is stored as its text before and after.
    done: Vec<(String, String)>,
    old: String,
    new: String,
    /// An empty line is context that lost its space, unless the hunk ends there.
    empty_lines: usize,
}

impl Hunks {
    /// Adds a line to the current hunk. Returns false if the line is not part of a hunk.
    pub fn add(&mut self, line: &str) -> bool {
        if line.is_empty() {
            self.empty_lines += 1;
            return true;
        }
        let (is_old, is_new) = match line.as_bytes()[0] {
            b' ' => (true, true),
            b'-' => (true, false),
            b'+' => (false, true),
            // A backslash starts the line "\ No newline at end of file".
            b'\\' => return true,
            _ => return false,
        };
        let gap = "\n".repeat(take(&mut self.empty_lines));
        for (side, has_line) in [(&mut self.old, is_old), (&mut self.new, is_new)] {
            side.push_str(&gap);
            if has_line {
                side.push_str(&line[1..]);
                side.push('\n');
            }
        }
        true
    }

    pub fn end_hunk(&mut self) {
        self.empty_lines = 0;
        let (old, new) = (take(&mut self.old), take(&mut self.new));
        if old != new {
            self.done.push((old, new));
        }
    }

    /// Reverses the hunks, as `-R` does.
    pub fn reverse(&mut self) {
        self.end_hunk();
        for (old, new) in &mut self.done {
            std::mem::swap(old, new);
        }
    }

    pub fn of_new_file(mut self, path: PathBuf) -> Vec<Use> {
        self.end_hunk();
        let text = self.done.into_iter().map(|(_, new)| new).collect();
        vec![Use::Edit(path, Edit::Whole(text))]
    }

    /// The hunks of a moved or copied file apply to text that comes from another path.
    pub fn of_moved_file(self, path: PathBuf) -> Vec<Use> {
        let mut uses = self.of_old_file(path.clone());
        if matches!(uses.first(), Some(Use::Edit(..))) {
            uses.insert(0, Use::Write(path));
        }
        uses
    }

    pub fn of_old_file(mut self, path: PathBuf) -> Vec<Use> {
        self.end_hunk();
        if self.done.is_empty() {
            return vec![Use::Write(path)];
        }
        self.done.into_iter().map(|(old, new)| Use::Edit(path.clone(), edit(old, new))).collect()
    }
}

/// Treats a deleted file as emptied first, so that a line which moves out of it does not count as new.
pub fn of_deleted_file(path: PathBuf) -> Vec<Use> {
    vec![Use::Edit(path.clone(), Edit::Whole(String::new())), Use::Unlink(path)]
}

fn edit(mut old: String, mut new: String) -> Edit {
    if old.is_empty() {
        return Edit::Append(new);
    }
    // Without the last line end, the hunk also fits the end of a file that has none.
    if old.len() > 1 && !new.is_empty() {
        old.pop();
        new.pop();
    }
    Edit::Replace { old, new, is_all: false }
}
