//! This module describes a tool call in a form that is the same for every host. It reads that form from a tool's name
//! and arguments.

mod signature;
mod unknown;

pub use signature::{Arguments, Is, Shows, Signature};
pub use unknown::guess;

/// Paths are as the model wrote them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Call {
    Read(String),
    Search {
        paths: Vec<String>,
        /// The tool shows the content of these files. Each may be a folder, or hold wildcards.
        shows: Vec<String>,
    },
    /// The tool makes the same edits in each of the paths. `edits` is empty if the new text cannot be known.
    Write {
        paths: Vec<String>,
        edits: Vec<Edit>,
    },
    Delete(String),
    Patch(String),
    Shell {
        command: String,
        folder: Option<String>,
        /// The host is told to start the command without waiting for it to end.
        in_background: bool,
    },
    /// The tool starts a subagent, with or without the parent's conversation.
    Spawn {
        inherits: bool,
    },
    /// The tool is in none of our tables, like those of an MCP server. It may write more than its arguments say.
    Unknown {
        reads: Vec<String>,
        writes: Vec<String>,
        /// These edits apply to each path in `writes`, if the arguments show them.
        edits: Vec<Edit>,
        /// The tool's name says that it returns the content of `reads`.
        shows_its_reads: bool,
    },
    /// The tool touches no file.
    Other,
}

/// An edit is one change to a file's text.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Edit {
    Whole(String),
    Append(String),
    /// The edit replaces the first `old`, or every one if `is_all` is true.
    Replace {
        old: String,
        new: String,
        is_all: bool,
    },
    /// The edit replaces the source of one cell of a notebook.
    Cell {
        id: String,
        source: String,
    },
}
