//! Describes the tools of OpenCode 1 and of Kilo. A few exist only in earlier versions.

use crate::effects::call::Arguments::{Create, Harmless, Monitor, Patch, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["filePath"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read"], Read { path: FILE }),
    Signature::new(&["grep"], Search { path: &["path"], patterns: &["include"], shows: Shows::Lines }),
    Signature::new(&["glob", "list"], Search { path: &["path"], patterns: &["include"], shows: Shows::Names }),
    Signature::new(&["bash"], Shell { command: &["command"], folder: &["workdir"], background: &[] }),
    Signature::new(&["background_process"], Monitor { command: &["command"], folder: &["workdir"] }),
    Signature::new(&["write"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["edit", "multiedit"],
        Replace { path: FILE, old: &["oldString"], new: &["newString"], all: Some(Is("replaceAll", "true")) },
    ),
    Signature::new(&["apply_patch", "patch"], Patch { text: &["patchText"] }),
    Signature::new(&["task", "skill", "question", "todowrite", "todoread", "invalid"], Harmless),
    Signature::new(&["webfetch", "websearch", "codesearch", "plan_enter", "plan_exit"], Harmless),
    Signature::new(&["board_post", "board_read", "schedule_wakeup", "cancel_wakeup", "kilo_local_recall"], Harmless),
];
