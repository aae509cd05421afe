//! Reconstructs what the model has been told of the host's own instruction files.
//!
//! OpenCode 2.2 leaves them in the system prompt as they were when the conversation began. About a tenth of a second
//! after an edit, it adds a message with the new text or a diff. We send an edit only until that message arrives.

use std::collections::BTreeMap;

const FILE: &str = "Instructions from: ";
const CHANGE: &str = "The instructions from ";
const DIFF: &str = " changed. Here's the diff:";
const HEADINGS: [&str; 2] = ["The instructions changed:", "New instructions apply from:"];

/// Returns the text of all files, with each update applied.
pub fn current(baseline: &str, updates: &[String]) -> String {
    let mut files: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for message in [baseline].into_iter().chain(updates.iter().map(String::as_str)) {
        let lines: Vec<&str> = message.lines().filter(|line| !HEADINGS.contains(line)).collect();
        let starts_a_part = |line: &str| line.starts_with(FILE) || path_of_diff(line).is_some();
        for part in lines.chunk_by(|_, next| !starts_a_part(next)) {
            if let Some(path) = part[0].strip_prefix(FILE) {
                files.insert(path, part[1..].to_vec());
            } else if let Some(file) = path_of_diff(part[0]).and_then(|path| files.get_mut(path)) {
                apply(&part[1..], file);
            }
        }
    }
    files.into_values().flatten().collect::<Vec<_>>().join("\n")
}

fn path_of_diff(line: &str) -> Option<&str> {
    line.strip_prefix(CHANGE)?.strip_suffix(DIFF)
}

/// Applies a unified diff. A hunk that does not fit is skipped, so we assume that the model has not seen that edit.
fn apply<'a>(diff: &[&'a str], file: &mut Vec<&'a str>) {
    let end = diff.iter().position(|line| *line == "```").unwrap_or(diff.len());
    for hunk in diff[..end].chunk_by(|_, next| !next.starts_with("@@ ")) {
        let Some(start) = first_new_line(hunk[0]) else { continue };
        let side = |sign: char| hunk[1..].iter().filter_map(|line| line.strip_prefix([' ', sign])).collect::<Vec<_>>();
        let old = side('-');
        if file.get(start..).is_some_and(|rest| rest.starts_with(&old)) {
            file.splice(start..start + old.len(), side('+'));
        }
    }
}

/// Returns the zero-based index of a hunk's first new line. For the header `@@ -7,3 +9,4 @@`, that is 8.
fn first_new_line(header: &str) -> Option<usize> {
    let (_, new) = header.strip_prefix("@@ ")?.split_once('+')?;
    let number: usize = new.split([',', ' ']).next()?.parse().ok()?;
    Some(number.saturating_sub(1))
}
