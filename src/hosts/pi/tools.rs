//! Describes Pi's tools.

use crate::effects::call::Arguments::{Create, Harmless, Read, Replace, Search, Shell};
use crate::effects::call::{Shows, Signature};

const FILE: &[&str] = &["path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read"], Read { path: FILE }),
    Signature::new(&["grep"], Search { path: FILE, patterns: &["glob"], shows: Shows::Lines }),
    Signature::new(&["ls"], Search { path: FILE, patterns: &["glob"], shows: Shows::Names }),
    Signature::new(&["find"], Search { path: FILE, patterns: &["pattern"], shows: Shows::Names }),
    Signature::new(&["bash", "powershell"], Shell { command: &["command"], folder: &[], background: &[] }),
    Signature::new(&["write"], Create { path: FILE, text: &["content"] }),
    Signature::new(&["edit"], Replace { path: FILE, old: &["oldText"], new: &["newText"], all: None }),
    // The calls that a `codemode` script makes are seen one by one.
    Signature::new(&["codemode", "tool_search"], Harmless),
];
