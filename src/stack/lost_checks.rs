//! The faults through which a check does not act, for `verify` and `status`.

use super::Stack;
use super::library::Library;
use crate::repo::RepoPath;
use crate::rules::{Fault, Rule, expression_faults, formats};

/// These errors are about a rule's text or its audience, and leave every check standing.
const HARMLESS: [&str; 4] = ["import-outside", "import-ignored", "import-limit", "unknown-host"];

/// These warnings suggest that a rule's check is not what its author meant.
const DOUBTS: [&str; 4] = ["frontmatter-unreadable", "glob-missing", "command-missing", "key-repeated"];

/// An error means that a check is lost, and a warning that one may be. `acting` are the rules whose checks apply.
///
/// This compiles their expressions.
pub fn lost_checks<'a>(stack: &Stack, acting: impl IntoIterator<Item = &'a Rule>) -> Vec<Fault> {
    let mut faults: Vec<Fault> = stack.faults.iter().filter(|fault| may_lose_a_check(fault, stack)).cloned().collect();
    faults.extend(acting.into_iter().flat_map(expression_faults));
    faults.retain(|fault| fault.code != "forbid-everything");
    faults.extend(stack.libraries.iter().filter_map(empty_library));
    faults
}

/// A submodule that was never checked out is an empty folder.
fn empty_library(library: &Library) -> Option<Fault> {
    let mut entries = std::fs::read_dir(library.folder.as_ref()?).ok()?;
    if library.commit.is_some() || entries.next().is_some() {
        return None;
    }
    let message = format!("the library `{}` is an empty folder, so its rules are not in force", library.entry.source);
    let help = "if it is a submodule, run `git submodule update --init`";
    Some(library.entry.blame(Fault::error("library-missing", message, help)))
}

fn may_lose_a_check(fault: &Fault, stack: &Stack) -> bool {
    if fault.code == "too-many-rules" {
        return true;
    }
    // An `include` that waits to be allowed names files outside the project, which hold no checks.
    if fault.code == "not-allowed" {
        return stack.libraries.iter().any(|library| library.folder.is_none() && library.entry.line == fault.line);
    }
    if HARMLESS.contains(&fault.code) || !fault.is_error() && !DOUBTS.contains(&fault.code) {
        return false;
    }
    // Only our own format holds checks, so a fault in another tool's file loses none.
    let Some(rule) = stack.rules.iter().find(|rule| rule.origin.source == fault.file) else {
        return !is_another_tools(&fault.file);
    };
    let is_about_checks =
        matches!(fault.code, "check-broken" | "key-misplaced" | "unknown-key" | "frontmatter-unreadable");
    rule.origin.format.has_ids && rule.is_active() && (rule.polices() || is_about_checks)
}

/// `file` is a rule file that could not be read, or a folder of rules.
fn is_another_tools(file: &str) -> bool {
    let Some(path) = RepoPath::new(file) else { return false };
    let in_folder = ["rule.md", "rule.mdc", "rule.instructions.md"].map(|name| path.join(name));
    let format = std::iter::once(&path).chain(&in_folder).find_map(formats::classify);
    format.is_some_and(|(_, format)| !format.has_ids)
}
