//! This module formats paths for people and models to read.

use std::path::Path;

/// Returns a path as text, with `/` between its parts. On Windows, a joined path would otherwise mix both kinds of
/// slash.
pub fn shown(path: &Path) -> String {
    let text = path.display().to_string();
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}
