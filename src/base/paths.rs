//! Paths for people, and for a model, to read.

use std::path::Path;

/// A path as text, with `/` between its parts. On Windows, a joined path has a mix of both slashes.
pub fn shown(path: &Path) -> String {
    let text = path.display().to_string();
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}
