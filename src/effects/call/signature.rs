//! A signature is one row in a host's table of tools. It gives a tool's names and says what its arguments mean.

use std::path::Path;

use serde_json::Value;

use super::{Call, Edit};
use crate::base::parse;
use crate::effects::shown;

/// Search tools narrow their search to the files that match a glob under one of these keys.
const FILTERS: [&str; 4] = ["glob", "include", "include_pattern", "includePattern"];

/// An argument may be under any of these keys. The first key that holds a string is used.
type Keys = &'static [&'static str];

#[derive(Debug, Clone, Copy)]
pub struct Signature {
    pub names: &'static [&'static str],
    /// If a tool does several things, this argument selects the row.
    pub only_if: Option<Is>,
    pub arguments: Arguments,
}

/// This tests that an argument has a value, as in `Is("mode", "append")` or `Is("detach", "true")`.
#[derive(Debug, Clone, Copy)]
pub struct Is(pub &'static str, pub &'static str);

/// This says what a search tool returns.
#[derive(Debug, Clone, Copy)]
pub enum Shows {
    Names,
    /// It returns lines, unless `output_mode` asks for something else.
    Lines,
    /// It returns lines only if `output_mode` asks for them.
    LinesIfAsked,
}

#[derive(Debug, Clone, Copy)]
pub enum Arguments {
    Read {
        path: Keys,
    },
    /// The tool searches `path`. If there is no path, each key in `patterns` may hold a pattern or a list of them.
    Search {
        path: Keys,
        patterns: Keys,
        shows: Shows,
    },
    /// The tool writes a whole file.
    Create {
        path: Keys,
        text: Keys,
    },
    /// The tool adds text, and leaves the rest of the file as it is.
    Add {
        path: Keys,
        text: Keys,
    },
    /// The tool makes one replacement, or each of those in the list `edits`.
    Replace {
        path: Keys,
        old: Keys,
        new: Keys,
        all: Option<Is>,
    },
    /// The tool replaces the source of one cell of a notebook.
    Cell {
        path: Keys,
        id: Keys,
        text: Keys,
    },
    /// The tool changes a file, and its arguments do not show the new text.
    Change {
        path: Keys,
    },
    Delete {
        path: Keys,
    },
    /// The patch is under one of these keys, or is the whole input.
    Patch {
        text: Keys,
    },
    /// The tool runs a shell command, in the background if one of the conditions in `background` holds.
    Shell {
        command: Keys,
        folder: Keys,
        background: &'static [Is],
    },
    /// The tool runs a shell command, always in the background.
    Monitor {
        command: Keys,
        folder: Keys,
    },
    /// The tool touches no file of the project. If it starts a subagent, we see that subagent's calls one by one.
    Harmless,
}

impl Is {
    fn holds(self, input: &Value) -> bool {
        let Self(key, wanted) = self;
        match &input[key] {
            Value::String(text) => text == wanted,
            Value::Bool(flag) => flag.to_string() == wanted,
            _ => false,
        }
    }
}

impl Shows {
    fn has_lines(self, input: &Value) -> bool {
        match (self, input["output_mode"].as_str()) {
            (Self::Names, _) => false,
            (_, Some(mode)) => mode == "content",
            (Self::Lines, None) => input["names_only"] != true,
            (Self::LinesIfAsked, None) => false,
        }
    }
}

impl Signature {
    pub const fn new(names: &'static [&'static str], arguments: Arguments) -> Self {
        Self { names, only_if: None, arguments }
    }

    pub const fn only_if(self, condition: Is) -> Self {
        Self { only_if: Some(condition), ..self }
    }

    pub fn may_write(&self) -> bool {
        !matches!(self.arguments, Arguments::Read { .. } | Arguments::Search { .. } | Arguments::Harmless)
    }

    /// Reads a call. Returns `None` if this row is for another tool, or if the path or the command is not where the row
    /// says.
    pub fn read(&self, tool: &str, input: &Value) -> Option<Call> {
        let is_named = self.names.iter().any(|name| name.eq_ignore_ascii_case(tool));
        let is_chosen = self.only_if.is_none_or(|condition| condition.holds(input));
        if is_named && is_chosen { self.arguments.read(input) } else { None }
    }
}

impl Arguments {
    fn read(self, input: &Value) -> Option<Call> {
        let write = |path: Keys, edits: Vec<Edit>| Some(Call::Write { paths: vec![filled(input, path)?], edits });
        match self {
            Self::Read { path } => filled(input, path).map(Call::Read),
            Self::Search { path, patterns, shows } => {
                let paths = match filled(input, path) {
                    Some(path) => vec![path],
                    None => patterns.iter().flat_map(|key| parse::strings(&input[key])).collect(),
                };
                let shows = if shows.has_lines(input) { aimed_at(input, path) } else { Vec::new() };
                Some(Call::Search { paths, shows })
            }
            Self::Create { path, text } => write(path, Vec::from_iter(text_at(input, text).map(Edit::Whole))),
            Self::Add { path, text } => write(path, Vec::from_iter(text_at(input, text).map(Edit::Append))),
            Self::Replace { path, old, new, all } => write(path, replacements(input, old, new, all)),
            Self::Cell { path, id, text } => {
                let cell = filled(input, id).zip(text_at(input, text));
                write(path, Vec::from_iter(cell.map(|(id, source)| Edit::Cell { id, source })))
            }
            Self::Change { path } => write(path, Vec::new()),
            Self::Delete { path } => filled(input, path).map(Call::Delete),
            Self::Patch { text } => input.as_str().map(str::to_owned).or_else(|| filled(input, text)).map(Call::Patch),
            Self::Shell { command, folder, background } => Some(Call::Shell {
                command: filled(input, command)?,
                folder: filled(input, folder),
                in_background: background.iter().any(|condition| condition.holds(input)),
            }),
            Self::Monitor { command, folder } => Some(Call::Shell {
                command: filled(input, command)?,
                folder: filled(input, folder),
                in_background: true,
            }),
            Self::Harmless => Some(Call::Other),
        }
    }
}

/// Returns the paths that a search names, and what its filters match in them.
fn aimed_at(input: &Value, path: Keys) -> Vec<String> {
    let mut paths: Vec<String> = filled(input, path).into_iter().chain(parse::strings(&input["paths"])).collect();
    let folders = if paths.is_empty() { vec![".".to_owned()] } else { paths.clone() };
    let filters = FILTERS.iter().flat_map(|key| parse::strings(&input[key]));
    for filter in filters.filter_map(|filter| shown::aimed_at_by(&filter)) {
        paths.extend(folders.iter().map(|folder| Path::new(folder).join(&filter).display().to_string()));
    }
    paths
}

/// Returns the first string under these keys. It may be empty, as a file's content may be.
pub(super) fn text_at(input: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| input[key].as_str()).map(str::to_owned)
}

/// Returns the first non-empty string under these keys. Use it for values such as paths, which mean nothing when empty.
fn filled(input: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().filter_map(|key| input[key].as_str()).find(|text| !text.is_empty()).map(str::to_owned)
}

/// Returns all of a call's replacements, or none if one of them cannot be read.
pub(super) fn replacements(input: &Value, old: &[&str], new: &[&str], all: Option<Is>) -> Vec<Edit> {
    let replacement = |edit: &Value| {
        let old = text_at(edit, old)?;
        let new = text_at(edit, new)?;
        // These tools create a file by replacing the empty string.
        if old.is_empty() {
            return Some(Edit::Whole(new));
        }
        Some(Edit::Replace { old, new, is_all: all.is_some_and(|condition| condition.holds(edit)) })
    };
    let listed = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    listed.iter().map(replacement).collect::<Option<_>>().unwrap_or_default()
}
