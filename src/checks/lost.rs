//! This module finds the faults that stop a check from working, for `verify` and `status`.

use super::kinds;
use super::violation::{Force, Violation};
use crate::rules::{Code, Fault, Rule, Severity};
use crate::stack::Stack;
use crate::stack::library::{self, Library};

/// These errors leave every check of their rule in force.
const HARMLESS: &[Code] = &[
    Code::ImportOutside,
    Code::ImportIgnored,
    Code::ImportLimit,
    Code::UnknownHost,
    Code::SeverityUnused,
    Code::ExceptionBroken,
];

/// These warnings suggest that a rule's check is not what its author meant.
const DOUBTS: [Code; 5] =
    [Code::InvalidEncoding, Code::FrontmatterUnreadable, Code::GlobMissing, Code::CommandMissing, Code::KeyRepeated];

/// Returns the faults that affect checks. An error means that a check is lost, and a warning that one may be. `acting`
/// are the rules whose checks apply.
///
/// This compiles their expressions.
pub fn lost_checks<'a>(stack: &Stack, acting: impl IntoIterator<Item = &'a Rule>) -> Vec<Fault> {
    let mut faults: Vec<Fault> = stack.faults.iter().filter(|fault| may_lose_a_check(fault, stack)).cloned().collect();
    for fault in faults.iter_mut().filter(|fault| fault.code == Code::InvalidEncoding) {
        let rule = stack.rules.iter().find(|rule| rule.origin.source == fault.file);
        if let Some((key, line)) = rule.and_then(garbled_key) {
            fault.severity = Severity::Error;
            fault.line = line;
            fault.message = format!("`{key}` holds bytes that are not valid UTF-8, so it does not mean what it should");
        }
    }
    faults.extend(acting.into_iter().flat_map(kinds::faults));
    faults.retain(|fault| fault.code != Code::ForbidEverything);
    faults.extend(stack.libraries.iter().filter_map(empty_library));
    faults
}

/// Returns a violation for each error in the checks of a rule that is in force. Each is reported once in a session.
/// A staged rule is left to `inforce check`, since it must not trouble the user.
pub fn broken_checks(stack: &Stack) -> Vec<Violation> {
    let blocking = || stack.rules.iter().filter(|rule| rule.is_enforced() && !rule.is_staged());
    let is_in_force = |file: &str| blocking().any(|rule| rule.origin.source == file);
    let faults = lost_checks(stack, blocking());
    let violation = |fault: Fault| {
        let cause =
            format!("a check in {}:{} is broken, so it does not act: {}", fault.file, fault.line, fault.message);
        Violation { once: Some(cause.clone()), ..Violation::remark(Force::Unchecked, cause) }
    };
    faults.into_iter().filter(|fault| fault.is_error() && is_in_force(&fault.file)).map(violation).collect()
}

/// Returns the first key of a check whose value has lost some bytes, and its line. A comment is not part of a value.
fn garbled_key(rule: &Rule) -> Option<(&'static str, usize)> {
    let keys = rule.check_keys.first()?;
    let items = |key: &str| match key {
        "paths" => rule.front.globs(key).unwrap_or_default(),
        _ => keys.unwrapped(key, "any").as_ref().unwrap_or(keys).list(key, &mut Vec::new()),
    };
    let is_garbled = |key: &&str| items(key).iter().any(|item| item.contains(char::REPLACEMENT_CHARACTER));
    let key = ["paths", "forbid", "commands", "needs", "via", "message", "branches"].into_iter().find(is_garbled)?;
    Some((key, rule.front.line(key)))
}

/// Reports a library whose folder is empty, as happens when a submodule was never checked out.
fn empty_library(library: &Library) -> Option<Fault> {
    let mut entries = std::fs::read_dir(library.folder.as_ref()?).ok()?;
    if library.commit.is_some() || entries.next().is_some() {
        return None;
    }
    let message = format!("the library `{}` is an empty folder, so its rules are not in force", library.entry.source);
    let help = "if it is a submodule, run `git submodule update --init`";
    Some(library.entry.blame(Fault::error(Code::LibraryMissing, message, help)))
}

fn may_lose_a_check(fault: &Fault, stack: &Stack) -> bool {
    if fault.code == Code::TooManyRules {
        return true;
    }
    // An `include` that waits to be allowed names files outside the project, which hold no checks.
    if fault.code == Code::NotAllowed {
        return stack.libraries.iter().any(|library| library.folder.is_none() && library.entry.line == fault.line);
    }
    if HARMLESS.contains(&fault.code) || !fault.is_error() && !DOUBTS.contains(&fault.code) {
        return false;
    }
    // Only our own format holds checks, so a fault in another tool's file loses none.
    let Some(rule) = stack.rules.iter().find(|rule| rule.origin.source == fault.file) else {
        return fault.code.is_about_library() || is_in_our_format(&fault.file, stack);
    };
    let is_about_checks =
        matches!(fault.code, Code::CheckBroken | Code::KeyMisplaced | Code::UnknownKey | Code::FrontmatterUnreadable);
    rule.origin.format.has_ids && rule.is_active() && (rule.polices() || is_about_checks)
}

/// `file` could not be read. It may be a rule, a folder of rules, or a file that a rule imports.
fn is_in_our_format(file: &str, stack: &Stack) -> bool {
    let is_in = |library: &Library| {
        let rest = file.strip_prefix(library.entry.source.trim_end_matches('/')).unwrap_or_default();
        rest.split('/').nth(1).is_some_and(|part| [library::RULES, library::PROJECTS].contains(&part))
    };
    let is_the_users = file.contains("/inforce/rules");
    is_the_users || file.split('/').any(|name| name == ".inforce") || stack.libraries.iter().any(is_in)
}
