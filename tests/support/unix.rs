//! This module holds the scratch code that is specific to Linux and macOS.

use std::ffi::OsString;
use std::path::Path;

/// Returns the environment variables other than the home. `bin` is the first folder on `PATH`.
pub fn variables(bin: &Path, temporary: &Path) -> Vec<(&'static str, OsString)> {
    vec![("PATH", format!("{}:/usr/bin:/bin", bin.display()).into()), ("TMPDIR", temporary.into())]
}

pub fn need_unix() {}

pub fn link(target: &Path, link: &Path) {
    std::os::unix::fs::symlink(target, link).unwrap();
}

/// Puts each name in the place of its path.
pub fn with_fixed_names(output: &str, names: &[(&str, &str)]) -> String {
    names.iter().fold(output.to_owned(), |output, (path, name)| output.replace(path, name))
}
