//! This module guesses what a tool does when it is in none of our tables, from the words in its name and its arguments.
//!
//! Wrongly guessing a write would refuse legitimate work, while a missed write is still seen after the call. So a path
//! counts as written only if the name or the arguments say so.

use std::path::Path;

use serde_json::Value;

use super::signature::{Is, replacements, text_at};
use super::{Call, Edit};
use crate::base::parse;

/// The verb in a tool's name says what it does to its paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verb {
    /// Neither the name nor the arguments say.
    Unsaid,
    Read,
    Create,
    Add,
    Change,
    Delete,
    Move,
    Copy,
}

const VERBS: [(Verb, &[&str]); 7] = [
    (Verb::Read, &["read", "get", "list", "view", "show", "describe", "preview", "check", "validate", "upload"]),
    (Verb::Create, &["write", "create", "save", "overwrite"]),
    (Verb::Add, &["append", "prepend", "insert"]),
    (Verb::Change, &["edit", "replace", "update", "modify", "patch", "apply", "rewrite", "truncate", "format", "fix"]),
    (Verb::Delete, &["delete", "remove", "rm", "unlink"]),
    (Verb::Move, &["move", "rename", "mv"]),
    (Verb::Copy, &["copy", "cp", "download"]),
];
/// These words mean a read, unless the name also has one of the verbs above, as `find_and_replace` does.
const WEAK_READS: [&str; 8] = ["find", "search", "grep", "query", "lint", "analyze", "diff", "scan"];
/// A tool that only reads, and has one of these words in its name, returns a file's content.
const SHOWING_WORDS: [&str; 10] =
    ["read", "view", "show", "preview", "cat", "head", "tail", "content", "contents", "text"];
/// A tool that creates one of these things names a file only to refer to it.
const NOT_FILES: [&str; 9] =
    ["comment", "review", "issue", "ticket", "task", "memory", "index", "breakpoint", "bookmark"];

/// In a tool's name, or as the key of an argument, these say that its paths are on another machine.
const REMOTE_NAMES: [&str; 9] = ["ssh", "sftp", "ftp", "s3", "remote", "github", "gitlab", "dropbox", "gdrive"];
const REMOTE_KEYS: [&str; 10] =
    ["owner", "projectid", "host", "hostname", "bucket", "endpoint", "pod", "podname", "container", "containerid"];

const PATH_WORDS: [&str; 10] =
    ["path", "paths", "file", "files", "filepath", "filename", "dir", "directory", "folder", "uri"];
/// `name_path` and `json_path` name a place inside a file.
const NOT_ON_DISK: [&str; 9] = ["name", "json", "key", "symbol", "url", "api", "import", "module", "remote"];
const SOURCES: [&str; 6] = ["source", "src", "from", "old", "input", "template"];
const DESTINATIONS: [&str; 6] = ["destination", "dest", "dst", "to", "target", "new"];
const OUTPUTS: [&str; 3] = ["output", "out", "save"];
/// These arguments name the folder that the other paths are relative to.
const BASES: [&str; 7] = ["projectpath", "projectroot", "repopath", "rootpath", "cwd", "workdir", "workingdirectory"];

const CONTENT: [&str; 5] = ["content", "contents", "file_text", "text", "body"];
const OLD: [&str; 5] = ["old_string", "oldString", "old_text", "oldText", "old_str"];
const NEW: [&str; 5] = ["new_string", "newString", "new_text", "newText", "new_str"];

pub fn guess(tool: &str, input: &Value) -> Call {
    let name = words(tool);
    // A server's name says where a tool works, and its own name what it does.
    let own_name = words(tool.rsplit("__").next().unwrap_or(tool));
    let verb = verb(&own_name, input);
    let is_remote = has_any(&name, &REMOTE_NAMES) || keys(input).any(|key| REMOTE_KEYS.contains(&key.as_str()));
    let mut paths = Paths { verb, is_remote, base: base(input), reads: Vec::new(), writes: Vec::new() };
    paths.gather(input);
    let Paths { reads, writes, .. } = paths;

    // `delete_file` removes its path, where `delete_lines` changes it.
    let is_of_whole = own_name.last().is_some_and(|last| PATH_WORDS.contains(&last.as_str()) || is_verb(last));
    let shows_its_reads = matches!(verb, Verb::Read | Verb::Unsaid) && has_any(&own_name, &SHOWING_WORDS);
    match writes.as_slice() {
        [path] if verb == Verb::Delete && is_of_whole => Call::Delete(path.clone()),
        [_] => Call::Unknown { reads, writes, edits: edits(verb, is_of_whole, input), shows_its_reads },
        _ => Call::Unknown { reads, writes, edits: Vec::new(), shows_its_reads },
    }
}

fn verb(name: &[String], input: &Value) -> Verb {
    let is_dry_run = input["dry_run"] == true || input["dryRun"] == true;
    if is_dry_run || name.last().is_some_and(|last| NOT_FILES.contains(&last.as_str())) {
        return Verb::Read;
    }
    if let Some(verb) = name.iter().find_map(|word| verb_of(word)) {
        return verb;
    }
    if has_any(name, &WEAK_READS) {
        return Verb::Read;
    }
    let has_new_text = NEW.iter().chain(&["content", "contents", "edits"]).any(|key| !input[key].is_null());
    if has_new_text { Verb::Change } else { Verb::Unsaid }
}

fn verb_of(word: &str) -> Option<Verb> {
    VERBS.iter().find(|(_, words)| words.contains(&word)).map(|(verb, _)| *verb)
}

fn is_verb(word: &str) -> bool {
    verb_of(word).is_some()
}

fn edits(verb: Verb, is_of_whole: bool, input: &Value) -> Vec<Edit> {
    let content = text_at(input, &CONTENT);
    let appends = input["mode"] == "append" || input["append"] == true;
    match (verb, content) {
        (Verb::Add, Some(text)) => vec![Edit::Append(text)],
        (Verb::Create, Some(text)) if appends => vec![Edit::Append(text)],
        (Verb::Create, Some(text)) if is_of_whole => vec![Edit::Whole(text)],
        _ => replacements(input, &OLD, &NEW, Some(Is("replace_all", "true"))),
    }
}

struct Paths<'a> {
    verb: Verb,
    is_remote: bool,
    base: Option<&'a str>,
    reads: Vec<String>,
    writes: Vec<String>,
}

impl Paths<'_> {
    /// Collects the paths in an input and in its nested objects, as in `files: [{ path, content }]`.
    fn gather(&mut self, input: &Value) {
        match input {
            Value::Array(items) => items.iter().for_each(|item| self.gather(item)),
            Value::Object(members) => {
                for (key, value) in members {
                    self.take(&words(key), value);
                    if ["files", "edits", "operations", "changes", "params"].contains(&key.as_str()) {
                        self.gather(value);
                    }
                }
            }
            _ => {}
        }
    }

    fn take(&mut self, key: &[String], value: &Value) {
        if !self.is_path(key) {
            return;
        }
        let is_written = self.is_written(key);
        for path in parse::strings(value).iter().filter_map(|text| on_this_disk(text)) {
            let path = match self.base {
                Some(base) => Path::new(base).join(path).display().to_string(),
                None => path.to_owned(),
            };
            let list = if is_written { &mut self.writes } else { &mut self.reads };
            if !list.contains(&path) {
                list.push(path);
            }
        }
    }

    fn is_path(&self, key: &[String]) -> bool {
        let (Some(first), Some(last)) = (key.first(), key.last()) else { return false };
        if self.is_remote && !has_any(key, &["local"]) {
            return false;
        }
        if NOT_ON_DISK.contains(&first.as_str()) || BASES.contains(&key.concat().as_str()) {
            return false;
        }
        let is_one_end = key.len() == 1 && (has_any(key, &SOURCES) || has_any(key, &DESTINATIONS));
        if is_one_end {
            return matches!(self.verb, Verb::Move | Verb::Copy);
        }
        PATH_WORDS.contains(&last.as_str()) || first == "path" || key.concat() == "filename"
    }

    fn is_written(&self, key: &[String]) -> bool {
        match self.verb {
            Verb::Read => false,
            _ if has_any(key, &OUTPUTS) => true,
            Verb::Unsaid => false,
            Verb::Move => true,
            Verb::Copy => has_any(key, &DESTINATIONS) || has_any(key, &["local"]),
            _ => !has_any(key, &SOURCES),
        }
    }
}

fn base(input: &Value) -> Option<&str> {
    let (_, folder) = input.as_object()?.iter().find(|(key, _)| BASES.contains(&words(key).concat().as_str()))?;
    folder.as_str()
}

/// Returns the local path in a text. It returns `None` for a URL, for `host:path`, and for a text that is not a path at
/// all.
fn on_this_disk(text: &str) -> Option<&str> {
    let path = text.strip_prefix("file://").unwrap_or(text);
    // One letter before a colon is a Windows drive.
    let names_a_host = path.split_once(':').is_some_and(|(before, _)| before.len() > 1 && !before.contains('/'));
    if path.is_empty() || path.contains('\n') || names_a_host { None } else { Some(path) }
}

fn keys(input: &Value) -> impl Iterator<Item = String> {
    input.as_object().into_iter().flatten().map(|(key, _)| words(key).concat())
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// Splits a name such as `write_file`, `fs-write` or `writeFile` into lower-case words.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        follows_lower_case = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
