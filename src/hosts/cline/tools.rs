//! Describes Cline's tools. Three of them take their arguments in more shapes than a table row can describe.

use serde_json::Value;

use crate::base::{parse, text};
use crate::effects::call::Arguments::{Change, Harmless, Patch};
use crate::effects::call::Signature;
use crate::effects::{Call, Edit};

pub const TOOLS: &[Signature] = &[
    Signature::new(&["editor"], Change { path: &["path"] }),
    Signature::new(&["apply_patch"], Patch { text: &["input"] }),
    Signature::new(&["search_codebase", "fetch_web_content", "skills", "ask_question"], Harmless),
    Signature::new(&["spawn_agent", "submit_and_exit"], Harmless),
];

/// Parses a call that the table cannot fully describe. Returns `None` if the table is enough.
pub fn call(tool: &str, input: &Value) -> Option<Call> {
    match tool {
        "read_files" => Some(read(input)),
        "run_commands" => shell(input),
        "editor" => edit(input),
        _ if tool.starts_with("team_") => Some(Call::Other),
        _ => None,
    }
}

fn read(input: &Value) -> Call {
    match <[String; 1]>::try_from(paths(input)) {
        Ok([path]) => Call::Read(path),
        Err(paths) => Call::Search { shows: paths.clone(), paths },
    }
}

fn paths(input: &Value) -> Vec<String> {
    match input {
        Value::String(path) => vec![path.clone()],
        Value::Array(items) => items.iter().flat_map(paths).collect(),
        Value::Object(_) => {
            let keys = ["files", "paths", "file_paths", "path", "file_path", "filePath"];
            keys.iter().flat_map(|key| paths(&input[key])).collect()
        }
        _ => Vec::new(),
    }
}

/// Parses a `run_commands` call. Each command has its own shell, and none waits for another to succeed.
fn shell(input: &Value) -> Option<Call> {
    let command = match commands(input).as_slice() {
        [] => return None,
        [only] => only.clone(),
        several => several.iter().map(|command| format!("(\n{command}\n)\n")).collect(),
    };
    Some(Call::Shell { command, folder: None, in_background: false })
}

fn commands(input: &Value) -> Vec<String> {
    match input {
        Value::String(line) => vec![line.clone()],
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        // This form names a program and its arguments, which no shell interprets.
        Value::Object(_) if input["args"].is_array() && input["commands"].is_null() => {
            let words = [parse::strings(&input["command"]), parse::strings(&input["args"])].concat();
            vec![words.iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")]
        }
        Value::Object(_) => ["commands", "command", "cmd"].iter().flat_map(|key| commands(&input[key])).collect(),
        _ => Vec::new(),
    }
}

/// Parses an `editor` call, which can insert text, replace text or create a file.
fn edit(input: &Value) -> Option<Call> {
    let path = input["path"].as_str()?.to_owned();
    let new = input["new_text"].as_str()?.to_owned();
    let edit = match input["old_text"].as_str() {
        _ if !input["insert_line"].is_null() => Edit::Append(new),
        None | Some("") => Edit::Whole(new),
        Some(old) => Edit::Replace { old: old.to_owned(), new, is_all: false },
    };
    Some(Call::Write { paths: vec![path], edits: vec![edit] })
}
