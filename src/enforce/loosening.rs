//! An agent may not lift a guard or a check by itself. A call that would change one goes to the person.

use std::path::{Path, PathBuf};

use super::finding::{Action, Finding, Subject};
use crate::base::paths;
use crate::effects::Effects;
use crate::rules::Rule;

/// `own_files` hold our settings and switches. `guards` are all guards and checks in force, for any host.
pub fn judge<'a>(effects: &Effects, own_files: &[PathBuf], guards: &[&Rule], root: &'a Path) -> Option<Finding<'a>> {
    let name = changed_file(effects, own_files, guards, root).or_else(|| loosening_command(effects, guards))?;
    Some(Finding { action: Action::Ask, rule: None, root, subject: Subject::Loosening(name) })
}

fn changed_file(effects: &Effects, own_files: &[PathBuf], guards: &[&Rule], root: &Path) -> Option<String> {
    let mut protected = own_files.iter().chain(guards.iter().map(|rule| &rule.origin.file));
    let overlaps = |file: &Path, changed: &Path| file.starts_with(changed) || changed.starts_with(file);
    let file = protected.find(|file| effects.changed.iter().any(|changed| overlaps(file, changed)))?;
    Some(paths::shown(file.strip_prefix(root).unwrap_or(file)))
}

fn loosening_command(effects: &Effects, guards: &[&Rule]) -> Option<String> {
    let arguments = effects.own_commands.iter().find(|arguments| loosens(arguments, guards))?;
    Some(format!("`inforce {}`", arguments.join(" ")))
}

/// Whether a run of inforce would change a setting, a switch or a guard.
fn loosens(arguments: &[String], guards: &[&Rule]) -> bool {
    let mut words = Vec::new();
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(word) = arguments.next() {
        match word {
            "-C" | "--project" => drop(arguments.next()),
            "--help" | "-h" | "--dry-run" | "--check" => return false,
            _ if word.starts_with('-') => {}
            _ => words.push(word),
        }
    }
    match words[..] {
        ["switch", _, ..] | ["allow" | "uninstall", ..] => true,
        ["library", "add" | "remove" | "update" | "fetch", ..] => true,
        ["rule", "supersede", old, ..] => guards.iter().any(|guard| guard.id == old),
        _ => false,
    }
}
