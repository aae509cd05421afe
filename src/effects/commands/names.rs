//! This module separates a program's name from its folder and its version.

use crate::effects::arguments::{is_among, program_name};

/// A system installs these under names such as `python3.12` too.
const HAVE_NUMBERED_NAMES: &str = "python pip pypy php ruby";

/// Splits `/usr/bin/python3.12`, `eslint@9` and `ruff==0.6` into a name and a version.
pub fn name_and_version(written: &str) -> (&str, &str) {
    let name = program_name(written);
    let name = name.strip_suffix(".cmd").or_else(|| name.strip_suffix(".bat")).unwrap_or(name);
    if let Some((name, version)) = name.split_once('@').or_else(|| name.split_once("=="))
        && !name.is_empty()
    {
        return (name, version);
    }
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match unnumbered {
        "py" => ("python", ""),
        _ if is_among(unnumbered, HAVE_NUMBERED_NAMES) => (unnumbered, &name[unnumbered.len()..]),
        _ => (name, ""),
    }
}
