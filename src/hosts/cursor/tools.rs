//! Describes Cursor's tools, as documented and reported.

use crate::effects::call::Arguments::{Create, Delete, Harmless, Patch, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["file_path", "path", "target_file"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["Read"], Read { path: FILE }),
    Signature::new(&["Grep"], Search { path: FILE, patterns: &[], shows: Shows::Lines }),
    Signature::new(&["Glob", "LS", "List"], Search { path: FILE, patterns: &[], shows: Shows::Names }),
    Signature::new(
        &["Shell"],
        Shell {
            command: &["command"],
            folder: &["working_directory", "cwd"],
            background: &[Is("is_background", "true")],
        },
    ),
    // A targeted edit is also reported as `Write`, with the file's whole new text.
    Signature::new(&["Write"], Create { path: FILE, text: &["content", "contents"] }),
    Signature::new(
        &["StrReplace", "Edit"],
        Replace { path: FILE, old: &["old_string"], new: &["new_string"], all: Some(Is("replace_all", "true")) },
    ),
    Signature::new(&["ApplyPatch"], Patch { text: &["patch", "input"] }),
    Signature::new(&["Delete"], Delete { path: FILE }),
    Signature::new(&["Task", "TodoWrite", "WebFetch", "WebSearch"], Harmless),
];
