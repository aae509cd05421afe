//! Works out the text that a call's edits would leave.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::checks::activity::Change;
use crate::checks::content::{Content, Text};
use crate::checks::engine::Engine;
use crate::checks::notebook;
use crate::effects::Edit;
use crate::repo::{RepoPath, Selection};

/// Returns a change for each edited file whose text a check reads, or compares with its old version.
pub fn changes(engine: &Engine<'_>, edits: &[(RepoPath, Edit)]) -> Vec<Change> {
    let compares =
        |path: &RepoPath| engine.checks().any(|(rule, check)| check.asks_what_is_old() && rule.scope.wants(path));
    let mut by_file: BTreeMap<&RepoPath, Vec<&Edit>> = BTreeMap::new();
    for (path, edit) in edits.iter().filter(|(path, _)| engine.reads(path) || compares(path)) {
        by_file.entry(path).or_default().push(edit);
    }
    let mut changes = Vec::new();
    for (path, edits) in by_file {
        let on_disk = Text::on_disk(engine.root, path);
        let is_read = on_disk != Text::Unknown;
        let text = match on_disk {
            Text::Known(text) => text,
            // We cannot know what the old text held, so the check after the call has to report the file.
            Text::Unknown if matches!(edits[0], Edit::Whole(_)) => continue,
            // A small edit of a huge file is checked by comparing its own `old` and `new`.
            Text::Unknown => String::new(),
        };
        let mut edited = Edited::new(text.clone(), &edits);
        // A notebook's own tool edits a cell's source, and not the JSON around it.
        if notebook::is_notebook(path)
            && notebook::source(&edited.after).is_none()
            && let Some(source) = notebook::source(&text)
        {
            edited = Edited::new(source, &edits);
        }
        let is_exact = is_read && !edited.is_guessed && !notebook::is_notebook(path);
        let text_after = if is_exact && compares(path) { Some(edited.after.clone()) } else { None };
        let scan =
            |text: String| if engine.reads(path) { engine.scan(path, Text::Known(text)) } else { Content::NotRead };
        let change = Change::new(path.clone(), scan(edited.before), scan(edited.after));
        changes.push(Change { is_guessed: edited.is_guessed, text_after, ..change });
    }
    changes
}

struct Edited {
    /// This holds the file's text, followed by each `old` that the file does not contain.
    before: String,
    after: String,
    is_guessed: bool,
}

impl Edited {
    fn new(text: String, edits: &[&Edit]) -> Self {
        let mut edited = Self { before: text.clone(), after: text, is_guessed: false };
        edits.iter().for_each(|edit| edited.apply(edit));
        edited
    }

    fn apply(&mut self, edit: &Edit) {
        match edit {
            Edit::Whole(text) => self.after = plain(text.trim_start_matches('\u{feff}')),
            Edit::Append(text) => self.after += &plain(text),
            Edit::Cell { id, source } => {
                if let Some(notebook) = notebook::with_cell(&self.after, id, &plain(source)) {
                    self.after = notebook;
                }
            }
            Edit::Replace { old, new, is_all } => self.replace(&plain(old), &plain(new), *is_all),
        }
    }

    fn replace(&mut self, old: &str, new: &str, is_all: bool) {
        if old.is_empty() {
            self.is_guessed |= !self.after.is_empty();
            self.insert(self.after.len(), new);
        } else if self.after.contains(old) {
            self.after = if is_all { self.after.replace(old, new) } else { self.after.replacen(old, new, 1) };
        } else if let Some(lines) = find_loosely(&self.after, old) {
            self.after.replace_range(lines, new.strip_suffix('\n').unwrap_or(new));
        } else {
            // Some hosts repair an edit that does not fit, in ways of their own. So we check it as if it fitted, and
            // nothing in `old` counts as new. Only the line number is a guess.
            let first_line = old.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            let place = find_loosely(&self.after, first_line).map_or(self.after.len(), |lines| lines.start);
            self.insert(place, new);
            self.before += &format!("\n{old}");
            self.is_guessed = true;
        }
    }

    /// Adds whole lines at an offset.
    fn insert(&mut self, offset: usize, lines: &str) {
        let starts_a_line = offset == 0 || self.after[..offset].ends_with('\n');
        let opening = if starts_a_line { "" } else { "\n" };
        self.after.insert_str(offset, &format!("{opening}{}\n", lines.strip_suffix('\n').unwrap_or(lines)));
    }
}

/// Converts line ends to `\n`, as in a decoded file.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Finds the lines of `text` that equal those of `wanted`, ignoring white space at either end of a line. The range
/// leaves out the last line end.
fn find_loosely(text: &str, wanted: &str) -> Option<Range<usize>> {
    let wanted: Vec<&str> = wanted.lines().map(str::trim).collect();
    if wanted.iter().all(|line| line.is_empty()) {
        return None;
    }
    let lines: Vec<&str> = text.split('\n').collect();
    // We search the lines as one string, which takes linear time whatever they hold.
    let trimmed: Vec<&str> = lines.iter().map(|line| line.trim()).collect();
    let haystack = format!("\n{}\n", trimmed.join("\n"));
    let offset = haystack.find(&format!("\n{}\n", wanted.join("\n")))?;
    let first = haystack[..offset].matches('\n').count();
    let length = |lines: &[&str]| lines.iter().map(|line| line.len() + 1).sum::<usize>();
    let start = length(&lines[..first]);
    Some(start..start + length(&lines[first..first + wanted.len()]) - 1)
}
