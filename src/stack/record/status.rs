//! Puts a rule of the record in force, or retires it. Each function returns the files that it changed.

use super::splice::{self, KeyChange};
use crate::base::{Error, Result};
use crate::repo::RepoPath;
use crate::rules::formats::{self, own};
use crate::rules::{Rule, Status};
use crate::stack::Stack;

/// Puts a proposed rule in force, and retires the rules that it supersedes.
pub fn accept(stack: &Stack, id: &str) -> Result<Vec<String>> {
    let rule = in_record(stack, id)?;
    if let Status::Superseded(_) = rule.status {
        return Err(Error::new(format!("the rule `{id}` is superseded"))
            .in_file(&rule.origin.source)
            .help("add a new rule that supersedes its successor"));
    }
    let mut changes = Vec::new();
    if rule.status == Status::Proposed {
        changes.push(KeyChange { rule, keys: &[("status", "active")] });
    }
    for old in rule.supersedes.iter().filter_map(|old| in_record(stack, old).ok()) {
        if !old.is_final && old.id != rule.id {
            changes.push(KeyChange { rule: old, keys: &[("status", "superseded")] });
        }
    }
    splice::set(&changes)
}

/// Replaces the rule `old` with `new`. The new rule is put in force first, so one of the two always applies.
pub fn supersede(stack: &Stack, old: &str, new: &str) -> Result<Vec<String>> {
    let successor = in_record(stack, new)?;
    let retired = stack.find(old)?;
    if successor.id == retired.id {
        return Err(Error::new("a rule cannot supersede itself").help("add the new rule under another id first"));
    }
    if let Status::Superseded(_) = successor.status {
        let error = Error::new(format!("the rule `{new}` is itself superseded"));
        return Err(error.help("name a rule that is active or proposed"));
    }
    let retired_in_record = in_record(stack, old).ok();
    if retired_in_record.is_none() && retired.is_final {
        return Err(Error::new(format!("the rule `{old}` is final"))
            .in_file(&retired.origin.source)
            .help("change it where it is kept"));
    }
    let mut ids = successor.supersedes.clone();
    // A rule that is stored elsewhere stays retired only while an active rule supersedes it, so the successor inherits
    // those ids.
    let inherited = retired.supersedes.iter().filter(|id| retired.is_active() && in_record(stack, id).is_err());
    for id in inherited.chain([&retired.id]) {
        if !ids.contains(id) {
            ids.push(id.clone());
        }
    }
    let supersedes = splice::list(&ids);
    let keys = [("status", "active"), ("supersedes", supersedes.as_str())];
    let mut changes = vec![KeyChange { rule: successor, keys: &keys }];
    if let Some(retired) = retired_in_record {
        changes.push(KeyChange { rule: retired, keys: &[("status", "superseded")] });
    }
    splice::set(&changes)
}

/// Finds the rule with this id among the project's own files, which are the only ones that we may edit.
fn in_record<'a>(stack: &'a Stack, id: &str) -> Result<&'a Rule> {
    let named = stack.find(id)?;
    let is_ours = |rule: &&Rule| rule.id == named.id && rule.origin.format.has_ids && rule.origin.path.is_some();
    let Some(rule) = std::iter::once(named).chain(&stack.rules).find(is_ours) else {
        return Err(Error::new(format!("the rule `{id}` is not in this project's record"))
            .in_file(&named.origin.source)
            .help("edit that file itself"));
    };
    let real = RepoPath::within(&stack.project.root, &rule.origin.file);
    let real_format = real.and_then(|path| formats::classify(&path));
    if !real_format.is_some_and(|(_, format)| format.has_ids) {
        return Err(Error::new(format!("the rule `{id}` is a link to a file outside `{}`", own::FOLDER))
            .in_file(&rule.origin.source)
            .help("edit that file itself"));
    }
    Ok(rule)
}
