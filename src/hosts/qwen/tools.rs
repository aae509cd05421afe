//! Describes Qwen Code's tools. A few names and keys exist only in earlier versions.

use crate::effects::call::Arguments::{Add, Cell, Change, Create, Harmless, Monitor, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["file_path", "absolute_path"];
const NOTEBOOK: &[&str] = &["notebook_path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read_file"], Read { path: FILE }),
    Signature::new(&["list_directory"], Read { path: &["path"] }),
    Signature::new(
        &["grep_search", "search_file_content", "read_many_files"],
        Search { path: &["path"], patterns: &["paths", "include"], shows: Shows::Lines },
    ),
    Signature::new(&["glob"], Search { path: &["path"], patterns: &["paths", "include"], shows: Shows::Names }),
    Signature::new(
        &["run_shell_command"],
        Shell { command: &["command"], folder: &["directory"], background: &[Is("is_background", "true")] },
    ),
    Signature::new(&["monitor"], Monitor { command: &["command"], folder: &["directory"] }),
    Signature::new(&["write_file"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["edit", "replace"],
        Replace { path: FILE, old: &["old_string"], new: &["new_string"], all: Some(Is("replace_all", "true")) },
    ),
    Signature::new(&["notebook_edit"], Add { path: NOTEBOOK, text: &["new_source"] })
        .only_if(Is("edit_mode", "insert")),
    Signature::new(&["notebook_edit"], Change { path: NOTEBOOK }).only_if(Is("edit_mode", "delete")),
    Signature::new(&["notebook_edit"], Cell { path: NOTEBOOK, id: &["cell_id"], text: &["new_source"] }),
    Signature::new(&["agent", "task", "workflow", "list_agents", "send_message", "skill", "tool_search"], Harmless),
    Signature::new(&["todo_write", "task_create", "task_update", "task_list", "task_stop"], Harmless),
    Signature::new(&["web_fetch", "web_search", "read_mcp_resource", "ask_user_question"], Harmless),
    Signature::new(&["enter_plan_mode", "exit_plan_mode", "enter_worktree", "exit_worktree"], Harmless),
    Signature::new(&["cron_create", "cron_list", "cron_delete", "get_goal", "update_goal"], Harmless),
];
