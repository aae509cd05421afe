//! Describes Gemini CLI's tools. A few names and keys exist only in earlier versions.

use crate::effects::call::Arguments::{Create, Harmless, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["file_path", "absolute_path"];
const FOLDER: &[&str] = &["dir_path", "path"];

/// A subagent runs for the duration of an `invoke_agent` call, and ends its turn by calling `complete_task`.
pub const DELEGATION: &str = "invoke_agent";
pub const COMPLETION: &str = "complete_task";

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read_file"], Read { path: FILE }),
    Signature::new(&["list_directory"], Read { path: FOLDER }),
    Signature::new(
        &["grep_search", "search_file_content", "read_many_files"],
        Search { path: FOLDER, patterns: &["paths", "include"], shows: Shows::Lines },
    ),
    Signature::new(&["glob"], Search { path: FOLDER, patterns: &["paths", "include"], shows: Shows::Names }),
    Signature::new(
        &["run_shell_command"],
        Shell { command: &["command"], folder: &["dir_path", "directory"], background: &[Is("is_background", "true")] },
    ),
    Signature::new(&["write_file"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["replace"],
        Replace { path: FILE, old: &["old_string"], new: &["new_string"], all: Some(Is("allow_multiple", "true")) },
    ),
    Signature::new(&[DELEGATION, COMPLETION, "activate_skill", "ask_user", "write_todos", "update_topic"], Harmless),
    Signature::new(&["google_web_search", "web_fetch", "get_internal_docs"], Harmless),
    Signature::new(&["enter_plan_mode", "exit_plan_mode", "list_mcp_resources", "read_mcp_resource"], Harmless),
];
