//! Gemini CLI 0.72 corrects a tool's path after our hook has seen it, so we correct it in the same way.

use std::collections::VecDeque;
use std::path::Path;

use crate::base::files;
use crate::effects::{Call, Edit};

/// The host searches the first 50 folders that are not ignored. We look further, so that we need
/// not agree with it on what is ignored.
const MAX_FOLDERS: usize = 1000;

pub fn correct(call: &mut Call, folder: &Path) {
    match call {
        Call::Read(path) => *path = cleaned(path, folder),
        Call::Write { paths, edits } => {
            let replaces = matches!(edits.first(), Some(Edit::Replace { .. }));
            *paths = paths.iter().flat_map(|path| targets(cleaned(path, folder), folder, replaces)).collect();
        }
        _ => {}
    }
}

/// Removes NULs and the `@` of a mention from a path, and decodes URL escapes.
fn cleaned(written: &str, folder: &Path) -> String {
    let path = written.replace('\0', "");
    let path = without_mention(&path, folder);
    percent_decoded(path).unwrap_or_else(|| path.to_owned())
}

/// Strips a leading `@`, unless it starts a real name, as in `@types/a.ts`.
fn without_mention<'a>(path: &'a str, folder: &Path) -> &'a str {
    let Some(rest) = path.strip_prefix('@') else { return path };
    let first_name = path.split(['/', '\\']).next().unwrap_or(path);
    let is_real = if first_name == "@" { folder.join(path).exists() } else { folder.join(first_name).exists() };
    let rest = rest.trim_start_matches(['/', '\\']);
    if is_real || rest.is_empty() { path } else { rest }
}

/// Decodes percent escapes. Returns `None` if one is malformed, in which case the host uses the whole path unchanged.
fn percent_decoded(path: &str) -> Option<String> {
    let mut pieces = path.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        if digits.starts_with('+') {
            return None;
        }
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

/// Returns the files that a write may change. If a replacement names a file that does not exist, the host edits a file
/// whose path ends with that name.
fn targets(path: String, folder: &Path, replaces: bool) -> Vec<String> {
    if !replaces || Path::new(&path).is_absolute() || folder.join(&path).exists() {
        return vec![path];
    }
    let found = files_ending_in(&path.replace('\\', "/"), folder);
    if found.is_empty() { vec![path] } else { found }
}

fn files_ending_in(ending: &str, top: &Path) -> Vec<String> {
    let wanted_name = ending.rsplit('/').next().unwrap_or(ending);
    let mut found = Vec::new();
    let mut waiting = VecDeque::from([top.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = waiting.pop_front() else { break };
        for (name, kind) in files::entries(&folder) {
            if kind.is_dir() && name != ".git" && name != "node_modules" {
                waiting.push_back(folder.join(name));
            } else if kind.is_file() && name == wanted_name {
                found.push(folder.join(name).display().to_string());
            }
        }
    }
    found.retain(|file| file.replace('\\', "/").ends_with(ending));
    found
}
