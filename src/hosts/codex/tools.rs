//! Describes Codex's tools, by the names that its hooks receive. Codex reads files through the shell.

use crate::effects::call::Arguments::{Harmless, Patch, Read, Shell};
use crate::effects::call::Signature;

pub const TOOLS: &[Signature] = &[
    // The `cwd` in the payload already reflects `workdir`.
    Signature::new(
        &["Bash", "shell", "exec_command"],
        Shell { command: &["command", "cmd"], folder: &["workdir"], background: &[] },
    ),
    Signature::new(&["apply_patch"], Patch { text: &["command", "input", "patch"] }),
    Signature::new(&["view_image"], Read { path: &["path"] }),
    Signature::new(&["update_plan", "web_search", "request_user_input"], Harmless),
    Signature::new(&["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"], Harmless),
];
