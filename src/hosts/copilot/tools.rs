//! Describes Copilot CLI's tools. When it calls a Claude Code entry, it uses Claude Code's tool names with its own
//! argument keys.

use crate::effects::call::Arguments::{Add, Create, Harmless, Patch, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const PATH: &[&str] = &["path"];
const EDITOR: &[&str] = &["str_replace_editor"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["view", "Read"], Read { path: PATH }),
    Signature::new(&["grep", "rg"], Search { path: PATH, patterns: &["paths"], shows: Shows::LinesIfAsked }),
    Signature::new(&["glob"], Search { path: PATH, patterns: &["paths"], shows: Shows::Names }),
    Signature::new(
        &["bash", "powershell"],
        Shell {
            command: &["command"],
            folder: &[],
            background: &[Is("mode", "async"), Is("mode", "background"), Is("detach", "true")],
        },
    ),
    Signature::new(&["create", "Write"], Create { path: PATH, text: &["file_text"] }),
    Signature::new(EDITOR, Read { path: PATH }).only_if(Is("command", "view")),
    Signature::new(EDITOR, Create { path: PATH, text: &["file_text"] }).only_if(Is("command", "create")),
    Signature::new(EDITOR, Add { path: PATH, text: &["new_str"] }).only_if(Is("command", "insert")),
    Signature::new(
        &["edit", "str_replace", "str_replace_editor"],
        Replace { path: PATH, old: &["old_str"], new: &["new_str"], all: None },
    ),
    Signature::new(&["apply_patch"], Patch { text: &["input", "patch"] }),
    Signature::new(&["edit", "Write"], Patch { text: &[] }),
    Signature::new(&["task", "read_agent", "write_agent", "list_agents", "skill", "ask_user"], Harmless),
    Signature::new(&["read_bash", "stop_bash", "list_bash", "report_intent", "update_todo", "sql"], Harmless),
    Signature::new(&["web_fetch", "web_search", "store_memory", "fetch_copilot_cli_documentation"], Harmless),
];
