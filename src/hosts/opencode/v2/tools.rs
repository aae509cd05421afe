//! Describes the tools of OpenCode 2. The plugin forwards the calls inside `execute` one by one, but not `execute`
//! itself.

use crate::effects::call::Arguments::{Create, Harmless, Patch, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const FILE: &[&str] = &["path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read"], Read { path: FILE }),
    Signature::new(&["grep"], Search { path: FILE, patterns: &["include"], shows: Shows::Lines }),
    Signature::new(&["glob"], Search { path: FILE, patterns: &["include"], shows: Shows::Names }),
    Signature::new(
        &["shell"],
        Shell { command: &["command"], folder: &["workdir"], background: &[Is("background", "true")] },
    ),
    Signature::new(&["write"], Create { path: FILE, text: &["content"] }),
    Signature::new(
        &["edit"],
        Replace { path: FILE, old: &["oldString"], new: &["newString"], all: Some(Is("replaceAll", "true")) },
    ),
    Signature::new(&["patch"], Patch { text: &["patchText"] }),
    Signature::new(&["subagent", "skill", "question", "todowrite", "webfetch", "websearch"], Harmless),
];
