//! Reads VS Code's policy, which can turn hooks off but cannot hold any.

use std::path::Path;

use crate::base::{Error, parse};

/// Only Linux keeps the policy in a file. macOS has it in a profile, and Windows in the registry.
const FILE: &str = "/etc/vscode/policy.json";

pub fn obstacle() -> Option<Error> {
    if !cfg!(target_os = "linux") || parse::settings(Path::new(FILE))["ChatHooks"] != false {
        return None;
    }
    let error = Error::new("the policy `ChatHooks` is false, so no hook runs in VS Code").in_file(FILE);
    Some(error.help("ask your administrator to remove `ChatHooks` from that file"))
}
