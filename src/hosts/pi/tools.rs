//! Describes Pi's tools.

use crate::effects::call::Arguments::{Create, Harmless, Read, Replace, Search, Shell};
use crate::effects::call::Signature;

const FILE: &[&str] = &["path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["read"], Read { path: FILE }),
    Signature::new(&["grep", "ls"], Search { path: FILE, patterns: &["glob"] }),
    Signature::new(&["find"], Search { path: FILE, patterns: &["pattern"] }),
    Signature::new(&["bash", "powershell"], Shell { command: &["command"], folder: &[], background: &[] }),
    Signature::new(&["write"], Create { path: FILE, text: &["content"] }),
    Signature::new(&["edit"], Replace { path: FILE, old: &["oldText"], new: &["newText"], all: None }),
    // The calls that a `codemode` script makes are seen one by one.
    Signature::new(&["codemode", "tool_search"], Harmless),
];
