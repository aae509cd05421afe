//! This module holds the scratch code that is specific to Windows.

use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Returns the environment variables other than the home. `bin` is the first folder on `PATH`.
pub fn variables(bin: &Path, temporary: &Path) -> Vec<(&'static str, OsString)> {
    let git = which::which("git").unwrap();
    let path = std::env::join_paths([bin, git.parent().unwrap()]).unwrap();
    let mut variables = vec![("PATH", path), ("TMP", temporary.into()), ("TEMP", temporary.into())];
    // Git for Windows is installed with settings of its own, such as `core.autocrlf`.
    variables.push(("GIT_CONFIG_NOSYSTEM", "1".into()));
    variables.extend(["SystemRoot", "PATHEXT"].map(|name| (name, std::env::var_os(name).unwrap())));
    variables
}

#[track_caller]
pub fn need_unix() {
    panic!("this test makes a link or runs a Unix program, so mark it as ignored on Windows");
}

#[track_caller]
pub fn link(_target: &Path, _link: &Path) {
    need_unix();
}

/// Puts each name in the place of its path, however that is spelt, and gives the rest of such a path `/` too.
pub fn with_fixed_names(output: &str, names: &[(&str, &str)]) -> String {
    static PATH_IN_TEXT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"/scratch[^\s"'`]*"#).unwrap());
    let is_json = output.starts_with(['{', '[']);
    let separator = if is_json { r"\\" } else { r"\" };
    let mut output = output.to_owned();
    for (path, name) in names {
        for spelling in [separator, "/"] {
            output = output.replace(&path.replace('\\', spelling), name);
        }
    }
    PATH_IN_TEXT.replace_all(&output, |path: &Captures<'_>| path[0].replace(separator, "/")).into_owned()
}
