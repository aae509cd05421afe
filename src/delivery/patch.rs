//! The files that a patch changes: OpenAI's `apply_patch` format, and unified diffs.

use std::path::Path;

use super::Use;

pub fn uses(patch: &str, folder: &Path) -> Vec<Use> {
    const HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Move to:", "*** Delete File:"];
    // Hosts forgive white space around a header, so a guard has to as well.
    let names =
        patch.lines().filter_map(|line| HEADERS.iter().find_map(|header| line.trim_start().strip_prefix(header)));
    names.map(str::trim).filter(|name| !name.is_empty()).map(|name| Use::Write(folder.join(name))).collect()
}

pub fn unified_uses(diff: &str, folder: &Path) -> Vec<Use> {
    let lines: Vec<&str> = diff.lines().collect();
    let pairs =
        lines.windows(2).filter_map(|pair| Some([pair[0].strip_prefix("--- ")?, pair[1].strip_prefix("+++ ")?]));
    let names =
        pairs.flatten().map(|name| name.split('\t').next().unwrap_or(name).trim()).filter(|name| *name != "/dev/null");
    names
        .map(|name| Use::Write(folder.join(name.strip_prefix("a/").or(name.strip_prefix("b/")).unwrap_or(name))))
        .collect()
}
