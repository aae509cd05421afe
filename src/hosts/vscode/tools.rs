//! Describes VS Code's tools, by the names in its source.

use serde_json::Value;

use crate::effects::call::Arguments::{Add, Change, Create, Harmless, Patch, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};
use crate::hosts::shared::hooks::payload::text_of;

const FILE: &[&str] = &["filePath"];
const MULTI_REPLACE: &str = "multi_replace_string_in_file";

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read_file", "view_image", "copilot_getNotebookSummary"], Read { path: FILE }),
    Signature::new(&["grep_search"], Search { path: &["path"], patterns: &["includePattern"], shows: Shows::Lines }),
    Signature::new(&["list_dir"], Search { path: &["path"], patterns: &["includePattern"], shows: Shows::Names }),
    Signature::new(&["file_search"], Search { path: &[], patterns: &["query"], shows: Shows::Names }),
    Signature::new(
        &["run_in_terminal", "send_to_terminal"],
        Shell { command: &["command"], folder: &[], background: &[Is("isBackground", "true"), Is("mode", "async")] },
    ),
    Signature::new(&["create_file"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["replace_string_in_file"],
        Replace { path: FILE, old: &["oldString"], new: &["newString"], all: None },
    ),
    Signature::new(&["edit_notebook_file"], Add { path: FILE, text: &["newCode"] }).only_if(Is("editType", "insert")),
    // `insert_edit_into_file` holds a sketch, from which another model writes the file.
    Signature::new(&["insert_edit_into_file", "edit_notebook_file"], Change { path: FILE }),
    Signature::new(&["apply_patch"], Patch { text: &["input"] }),
    Signature::new(&["runSubagent", "search_subagent", "explore_subagent", "execution_subagent"], Harmless),
    Signature::new(&["semantic_search", "search_workspace_symbols", "get_errors", "get_changed_files"], Harmless),
    Signature::new(&["get_terminal_output", "kill_terminal", "terminal_last_command", "get_task_output"], Harmless),
    Signature::new(&["manage_todo_list", "memory", "fetch_webpage", "tool_search", "vscode_askQuestions"], Harmless),
];

/// Checks whether a tool's name is unique to VS Code.
pub fn is_own(tool: &str) -> bool {
    [MULTI_REPLACE, "replace_string_in_file", "insert_edit_into_file", "run_in_terminal"].contains(&tool)
}

/// Converts a multi-replace call, in which each replacement names its own file, into the equivalent patch.
pub fn as_patch(tool: &str, input: &Value) -> Option<String> {
    if tool != MULTI_REPLACE {
        return None;
    }
    let mut patch = String::new();
    for replacement in input["replacements"].as_array()? {
        let path = text_of(&replacement["filePath"]);
        let old = text_of(&replacement["oldString"]);
        let new = marked('+', text_of(&replacement["newString"]));
        // This tool creates a file by replacing an empty string.
        if old.is_empty() {
            patch += &format!("*** Add File: {path}\n{new}");
        } else {
            patch += &format!("*** Update File: {path}\n@@\n{}{new}", marked('-', old));
        }
    }
    Some(patch)
}

fn marked(mark: char, text: &str) -> String {
    format!("{mark}{}\n", text.replace('\n', &format!("\n{mark}")))
}
