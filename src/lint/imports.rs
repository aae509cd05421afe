//! Finds imports of missing files. Most `@words` are package scopes, handles or decorators, so only a word that is
//! clearly a file name counts.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;

use super::subject::Subject;
use crate::base::files;
use crate::repo::RepoPath;
use crate::rules::formats::{Layout, cursor};
use crate::rules::imports::{self, Token};
use crate::rules::{Code, Fault, Rule};

const PROSE_ENDINGS: [&str; 5] = [".md", ".mdc", ".markdown", ".txt", ".rst"];
const DATA_ENDINGS: [&str; 4] = [".json", ".toml", ".yaml", ".yml"];

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let names: OnceCell<HashSet<&str>> = OnceCell::new();
    // Cursor finds `@name.mdc` in any folder.
    let is_found_by_name = |rule: &Rule, token: &Token| {
        let names = || names.get_or_init(|| subject.files().iter().map(RepoPath::name).collect());
        rule.origin.format.is(&cursor::RULES) && names().contains(token.target.as_str())
    };
    let mut faults = Vec::new();
    for rule in subject.rules.iter().filter(|rule| !rule.origin.format.is_skill()) {
        let tokens = imports::tokens(&rule.text).into_iter();
        let found = tokens.filter_map(|token| Some((missing(subject, rule, &token)?, token)));
        let found = found.filter(|(_, token)| !is_found_by_name(rule, token)).collect();
        let mut index = 0;
        let mut counted = 0;
        for (fault, token) in imports::in_prose(&rule.text, found, |(_, token)| token.offset) {
            index += rule.text[counted..token.offset].matches('\n').count();
            counted = token.offset;
            faults.push(fault.in_file(&rule.origin.source).at_line(rule.line_of(index)));
        }
    }
    faults
}

fn missing(subject: &Subject<'_>, rule: &Rule, token: &Token) -> Option<Fault> {
    let target = token.target.as_str();
    let root = &subject.stack.project.root;
    let folder = rule.origin.file.parent()?;
    if !names_a_file(token, folder, root) || folder.join(target).exists() {
        return None;
    }
    // A personal file, or one that a build writes, is absent from a clone by design.
    let place = RepoPath::within(root, &files::tidy(&folder.join(target)));
    if place.is_some_and(|place| subject.exclusions.git_ignores(&place, false)) {
        return None;
    }
    let message = format!("the import `@{target}` names no file");
    let is_meant = token.is_alone_on_line || is_relative(target);
    let fault = if is_meant && !rule.origin.format.personal { Fault::error } else { Fault::warning };
    let from_above = [&RepoPath::ROOT, &rule.origin.folder].iter().any(|top| top.under(root).join(target).exists());
    if !from_above {
        return Some(fault(
            Code::ImportMissing,
            message,
            "correct the path, or put it in backticks if it is no import",
        ));
    }
    // Inside a sentence or in a rules folder, people use a path from the root to mention a file without importing it.
    let is_pointer = !token.is_alone_on_line || matches!(rule.origin.format.layout, Layout::Tree { .. });
    if is_pointer {
        return None;
    }
    Some(fault(Code::ImportMissing, message, "write the path from this file's folder, not from the root"))
}

fn is_relative(target: &str) -> bool {
    target.starts_with("./") || target.starts_with("../")
}

fn names_a_file(token: &Token, folder: &Path, root: &Path) -> bool {
    let target = token.target.as_str();
    // `@/` is a bundler's alias, and the home folder differs from user to user.
    if target.starts_with(['/', '~']) || target.contains(['*', '{', '<', '[', '(', '$', ':', '@']) {
        return false;
    }
    let ends = |endings: &[&str]| endings.iter().any(|ending| target.ends_with(ending));
    // `@scope/package/README.md` is a package's file, unless the project has such a folder.
    let is_local = target.split_once('/').is_none_or(|(top, _)| folder.join(top).is_dir() || root.join(top).is_dir());
    is_relative(target)
        || ends(&PROSE_ENDINGS) && (token.is_alone_on_line || is_local)
        || ends(&DATA_ENDINGS) && token.is_alone_on_line && is_local
}
