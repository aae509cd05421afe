//! Describes Grok's tools, and handles the two cases in which its hooks do not get a call's arguments unchanged.

use serde_json::Value;

use crate::effects::call::Arguments::{Create, Harmless, Monitor, Read, Replace, Search, Shell};
use crate::effects::call::{self, Call, Is, Shows, Signature};

const FILE: &[&str] = &["file_path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read_file"], Read { path: &["target_file"] }),
    Signature::new(&["grep"], Search { path: &["path", "target_directory"], patterns: &["glob"], shows: Shows::Lines }),
    Signature::new(
        &["list_dir"],
        Search { path: &["path", "target_directory"], patterns: &["glob"], shows: Shows::Names },
    ),
    Signature::new(
        &["run_terminal_command"],
        Shell { command: &["command"], folder: &[], background: &[Is("background", "true")] },
    ),
    Signature::new(&["monitor"], Monitor { command: &["command"], folder: &[] }),
    Signature::new(&["write"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["search_replace"],
        Replace { path: FILE, old: &["old_string"], new: &["new_string"], all: Some(Is("replace_all", "true")) },
    ),
    Signature::new(&["spawn_subagent", "get_command_or_subagent_output", "kill_command_or_subagent"], Harmless),
    Signature::new(&["todo_write", "search_tool", "ask_user_question", "enter_plan_mode", "exit_plan_mode"], Harmless),
];

/// Parses a call whose arguments are truncated or wrapped. Returns `None` if the table is enough.
pub fn call(tool: &str, input: &Value) -> Option<Call> {
    let arguments = match input.as_str() {
        Some(cut) => completed(cut)?,
        // An MCP tool is called through `use_tool`, whose arguments hold that tool's name and arguments.
        None if input["tool_name"] == tool => input["tool_input"].clone(),
        None => return None,
    };
    let known = TOOLS.iter().find_map(|row| row.read(tool, &arguments));
    Some(known.unwrap_or_else(|| call::guess(tool, &arguments)))
}

/// Repairs the arguments' JSON, which Grok 1.0 truncates after 128 KiB. Closing it again keeps the members before the
/// cut.
fn completed(cut: &str) -> Option<Value> {
    let json = cut.strip_suffix(" [truncated]")?;
    // The cut may fall inside an escape, which has up to twelve characters.
    let mut ends = (0..=json.len()).rev().filter(|end| json.is_char_boundary(*end)).take(12);
    ends.find_map(|end| serde_json::from_str(&format!("{}\"}}", &json[..end])).ok())
}
