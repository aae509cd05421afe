//! Decides which faults in the rules keep `verify` from giving an answer.
//!
//! An error means that a check which should have applied could not. A warning is only passed on.

use super::evaluate::acting;
use crate::base::files;
use crate::checks::lost_checks;
use crate::repo::{Index, Project, RepoPath};
use crate::rules::formats::own;
use crate::rules::{Code, Fault, Severity};
use crate::stack::Stack;

/// A diff does not show which commands ran, so a fault in one of these keys loses nothing here.
const KEYS_ABOUT_COMMANDS: [&str; 3] = ["needs", "run", "via"];

/// Returns the faults that disable one of the stack's checks, or may do so.
///
/// `accepts_last_copy` says whether an earlier copy of a library may be used instead of the pinned one.
pub fn of_stack(stack: &Stack, with_proposed: bool, accepts_last_copy: bool) -> Vec<Fault> {
    let mut faults = lost_checks(stack, acting(stack, with_proposed));
    for fault in &mut faults {
        // A staged rule fails no change, so no answer is lost with its check.
        let is_staged = stack.rules.iter().any(|rule| rule.origin.source == fault.file && rule.is_staged());
        if is_staged || is_about_commands(fault, stack) || fault.code == Code::LibraryBehind && accepts_last_copy {
            fault.severity = Severity::Warning;
        }
    }
    faults
}

fn is_about_commands(fault: &Fault, stack: &Stack) -> bool {
    let Some(rule) = stack.rules.iter().find(|rule| rule.origin.source == fault.file) else { return false };
    rule.front.fields.iter().any(|field| field.line == fault.line && KEYS_ABOUT_COMMANDS.contains(&field.key.as_str()))
}

/// Checks whether two faults are the same one, before and after a change that may have moved or reworded it.
pub fn is_same(before: &Fault, after: &Fault) -> bool {
    before.code == after.code && (before.file == after.file || before.message == after.message)
}

/// Checks whether a fault is about a library. A change cannot avoid a library's checks by dropping the library.
pub fn is_about_library(fault: &Fault) -> bool {
    fault.code.is_about_library() || fault.code == Code::NotAllowed
}

/// Reports the submodules of the working tree that should hold rules but are empty folders.
pub fn absent_submodules(project: &Project) -> Vec<Fault> {
    let has_submodules = project.root.join(".gitmodules").is_file();
    let Some(index) = project.git_folders().filter(|_| has_submodules).and_then(|git| Index::open(&git)) else {
        return Vec::new();
    };
    let submodules =
        index.entries().filter(|entry| entry.is_submodule()).filter_map(|entry| RepoPath::new(entry.path()?));
    let holds_rules = |path: &RepoPath| path.name() == ".inforce" || path.as_str().contains(own::FOLDER);
    let is_empty = |path: &RepoPath| files::entries(&path.under(&project.root)).is_empty();
    let fault = |path: RepoPath| {
        let message = "this submodule holds rules, and is not checked out";
        Fault::error(Code::SubmoduleMissing, message, "run `git submodule update --init --recursive`")
            .in_file(path.as_str())
    };
    submodules.filter(holds_rules).filter(is_empty).map(fault).collect()
}
