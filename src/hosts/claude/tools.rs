//! Describes Claude Code's tools. A few exist only in earlier versions.

use crate::effects::call::Arguments::{Add, Cell, Change, Create, Harmless, Monitor, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["file_path"];
const NOTEBOOK: &[&str] = &["notebook_path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["Read"], Read { path: FILE }),
    Signature::new(&["NotebookRead"], Read { path: NOTEBOOK }),
    Signature::new(&["Grep"], Search { path: &["path"], patterns: &[], shows: Shows::LinesIfAsked }),
    Signature::new(&["Glob", "LS"], Search { path: &["path"], patterns: &[], shows: Shows::Names }),
    Signature::new(
        &["Bash", "PowerShell"],
        Shell { command: &["command"], folder: &[], background: &[Is("run_in_background", "true")] },
    ),
    Signature::new(&["Monitor"], Monitor { command: &["command"], folder: &[] }),
    Signature::new(&["Write"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["Edit", "MultiEdit"],
        Replace { path: FILE, old: &["old_string"], new: &["new_string"], all: Some(Is("replace_all", "true")) },
    ),
    Signature::new(&["NotebookEdit"], Add { path: NOTEBOOK, text: &["new_source"] }).only_if(Is("edit_mode", "insert")),
    Signature::new(&["NotebookEdit"], Change { path: NOTEBOOK }).only_if(Is("edit_mode", "delete")),
    Signature::new(&["NotebookEdit"], Cell { path: NOTEBOOK, id: &["cell_id"], text: &["new_source"] }),
    Signature::new(&["Agent", "Task", "Workflow", "SendMessage", "Skill", "ToolSearch", "AskUserQuestion"], Harmless),
    Signature::new(
        &["TodoWrite", "TaskCreate", "TaskGet", "TaskUpdate", "TaskList", "TaskOutput", "TaskStop"],
        Harmless,
    ),
    Signature::new(&["WebFetch", "WebSearch", "ListMcpResourcesTool", "ReadMcpResourceTool"], Harmless),
    Signature::new(&["EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree"], Harmless),
    Signature::new(&["CronCreate", "CronDelete", "CronList", "ScheduleWakeup", "PushNotification"], Harmless),
];
