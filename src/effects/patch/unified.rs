//! This module reads unified diffs, including git's headers.

use std::path::Path;

use super::hunk::{self, Hunks};
use crate::effects::Use;

const NO_FILE: &str = "/dev/null";

/// These options tell a program how to apply a diff.
#[derive(Debug, Clone, Copy, Default)]
pub struct Applied {
    /// `-p` removes this many folders from each name. Without it, we remove git's `a/` and `b/`.
    pub strip: Option<usize>,
    pub is_reversed: bool,
}

/// This holds one file's part of a diff. A name is `None` on the side where the file does not exist.
#[derive(Default)]
struct FileDiff {
    old: Option<String>,
    new: Option<String>,
    is_copy: bool,
    is_rename: bool,
    hunks: Hunks,
}

pub fn unified_uses(diff: &str, folder: &Path, applied: Applied) -> Vec<Use> {
    let mut uses = Vec::new();
    for mut file in parse(diff, applied.strip) {
        if applied.is_reversed {
            std::mem::swap(&mut file.old, &mut file.new);
            file.hunks.reverse();
        }
        match (file.old, file.new) {
            (None, None) => {}
            (None, Some(new)) => uses.extend(file.hunks.of_new_file(folder.join(new))),
            (Some(old), None) => uses.extend(hunk::of_deleted_file(folder.join(old))),
            (Some(old), Some(new)) => {
                if file.is_rename {
                    uses.push(Use::Unlink(folder.join(&old)));
                } else if old != new && !file.is_copy {
                    uses.push(Use::Write(folder.join(&old)));
                }
                let path = folder.join(&new);
                uses.extend(if old == new { file.hunks.of_old_file(path) } else { file.hunks.of_moved_file(path) });
            }
        }
    }
    uses
}

/// Returns the name of each file in a diff. That is its new name, or the old one if the file is deleted.
pub fn changed_names(diff: &str) -> Vec<String> {
    parse(diff, None).into_iter().filter_map(|file| file.new.or(file.old)).collect()
}

fn parse(diff: &str, strip: Option<usize>) -> Vec<FileDiff> {
    let mut files: Vec<FileDiff> = Vec::new();
    let mut is_in_git_header = false;
    let mut is_in_hunk = false;
    let mut lines = diff.lines();
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            files.push(same_names(names, strip).unwrap_or_default());
            is_in_git_header = true;
            is_in_hunk = false;
        } else if let Some((old, new)) = name_lines(line, lines.clone(), is_in_hunk) {
            lines.next();
            let mut file = named(old, new, strip);
            if is_in_git_header && let Some(so_far) = files.pop() {
                file.is_copy = so_far.is_copy;
                file.is_rename = so_far.is_rename;
            }
            files.push(file);
            is_in_git_header = false;
            is_in_hunk = false;
        } else if let Some(file) = files.last_mut() {
            if line.starts_with("@@") {
                file.hunks.end_hunk();
                is_in_hunk = true;
            } else if is_in_hunk {
                // "-- " opens the signature of a patch that was mailed.
                is_in_hunk = line != "-- " && file.hunks.add(line);
            } else if is_in_git_header {
                read_move(line, file);
            }
        }
    }
    files
}

/// Returns the names in a `---` line and in the `+++` line after it.
fn name_lines<'a>(line: &'a str, mut later: std::str::Lines<'a>, is_in_hunk: bool) -> Option<(&'a str, &'a str)> {
    let old = line.strip_prefix("--- ")?;
    let new = later.next()?.strip_prefix("+++ ")?;
    // Inside a hunk, these may be a removed `-- comment` and an added `++ x`.
    if is_in_hunk && !later.next()?.starts_with("@@") {
        return None;
    }
    Some((old, new))
}

/// Reads the `a/NAME b/NAME` of a git header, which is the only place that names a binary or an empty file.
fn same_names(names: &str, strip: Option<usize>) -> Option<FileDiff> {
    let (old, rest) = names.split_at_checked(names.len() / 2)?;
    let file = named(old, rest.strip_prefix(' ')?, strip);
    if file.old == file.new { Some(file) } else { None }
}

/// Reads a `rename` or `copy` line. Git writes no `---` and `+++` lines for a file that only moves.
fn read_move(line: &str, file: &mut FileDiff) {
    let mut words = line.splitn(3, ' ');
    let (Some(verb @ ("rename" | "copy")), Some(side), Some(name)) = (words.next(), words.next(), words.next()) else {
        return;
    };
    file.is_copy = verb == "copy";
    file.is_rename = verb == "rename";
    match side {
        "from" => file.old = Some(unquoted(name)),
        "to" => file.new = Some(unquoted(name)),
        _ => {}
    }
}

fn named(old: &str, new: &str, strip: Option<usize>) -> FileDiff {
    let (old, new) = (unquoted(old), unquoted(new));
    let strip = strip.unwrap_or_else(|| usize::from(has_git_prefixes(&old, &new)));
    let stripped = |name: &str| match name {
        NO_FILE => None,
        _ => name.splitn(strip.saturating_add(1), '/').last().map(str::to_owned),
    };
    FileDiff { old: stripped(&old), new: stripped(&new), ..FileDiff::default() }
}

/// Checks whether the names start with `a/` and `b/`, or with the letters of git's `diff.mnemonicPrefix`.
fn has_git_prefixes(old: &str, new: &str) -> bool {
    let is_prefixed = |name: &str| matches!(name.as_bytes(), [b'a' | b'b' | b'c' | b'i' | b'o' | b'w', b'/', ..]);
    old != new && [old, new].into_iter().all(|name| name == NO_FILE || is_prefixed(name))
}

/// Returns a name without its quotes or the date after it. Git quotes an unusual name, and writes its bytes in octal.
fn unquoted(written: &str) -> String {
    let name = written.split('\t').next().unwrap_or(written).trim();
    let Some(quoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return name.to_owned();
    };
    let mut bytes = Vec::new();
    let mut rest = quoted.as_bytes();
    loop {
        let (byte, length) = match rest {
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => (*escaped, 2),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
