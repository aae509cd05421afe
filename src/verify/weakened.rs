//! Finds the checks that a change removes or weakens, and the libraries that it drops.

use crate::checks::weakenings;
use crate::rules::{Code, Fault, Rule};
use crate::stack::library::Library;
use crate::stack::{Stack, settings, source};

const HELP: &str = "a person should agree to it; it takes effect with the next change";

/// Returns the warnings, each with the id of its rule or the source of its library.
pub fn find(before: &Stack, after: &Stack) -> Vec<(Fault, String)> {
    let mut found = Vec::new();
    // The rules of a library that is dropped or absent are not compared one by one.
    let mut passed_over = Vec::new();
    for library in before.libraries.iter().filter(|library| !library.entry.is_users && library.managed.is_none()) {
        let name = &library.entry.source;
        match after.libraries.iter().find(|kept| kept.entry.source == *name || is_same_copy(library, kept)) {
            Some(kept) if kept.folder.is_some() || !source::is_url(name) => continue,
            Some(_) => {}
            None => {
                let fault = Fault::warning(
                    Code::CheckWeakened,
                    format!("the library `{name}` is dropped, with its checks"),
                    HELP,
                );
                found.push((library.entry.blame(fault), name.clone()));
            }
        }
        passed_over.extend(&library.folder);
    }
    for old in before.rules.iter().filter(|rule| rule.is_enforced() && rule.polices()) {
        if passed_over.iter().any(|folder| old.origin.file.starts_with(folder)) {
            continue;
        }
        let same_file = after.rules.iter().find(|new| new.origin.source == old.origin.source);
        if same_file.is_some() && weakenings(old, same_file).is_empty() {
            continue;
        }
        // The rule may have been renamed, or moved to a library.
        let is_kept_by = |new: &Rule| new.polices() && weakenings(old, Some(new)).is_empty();
        if after.rules.iter().any(is_kept_by) {
            continue;
        }
        let successor = after.rules.iter().rfind(|new| new.key() == old.key() && new.is_active());
        let new = successor.or(same_file);
        let clauses = weakenings(old, new);
        if !clauses.is_empty() {
            let fault = Fault::warning(Code::CheckWeakened, format!("`{}` {}", old.id, clauses.join(", and ")), HELP);
            found.push((placed(fault, new.unwrap_or(old), before), old.id.clone()));
        }
    }
    found
}

/// A library that has moved to another URL is still the same one.
fn is_same_copy(old: &Library, new: &Library) -> bool {
    old.commit.is_some() && old.commit == new.commit
}

/// Points a fault at the rule's file. A git library's files are not in the project, so for those it points at the
/// settings.
fn placed(fault: Fault, rule: &Rule, before: &Stack) -> Fault {
    let source = &rule.origin.source;
    let is_its_library = |library: &&Library| library.commit.is_some() && source.starts_with(&library.entry.source);
    match before.libraries.iter().find(is_its_library) {
        Some(library) => fault.in_file(settings::PROJECT_FILE).at_line(library.entry.line),
        None => fault.in_file(source.trim_start_matches("./")),
    }
}
