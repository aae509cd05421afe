//! Puts a rule of the record in force, moves it to its next stage, or retires it. Each function returns the files
//! that it changed.

use super::splice::{self, KeyChange};
use crate::base::{Error, Result, text};
use crate::repo::RepoPath;
use crate::rules::formats::{self, own};
use crate::rules::{Layer, Rule, Status};
use crate::stack::{Stack, own_library};

/// Puts a proposed rule in force, and retires the rules that it supersedes. With `warns`, its checks are staged.
pub fn accept(stack: &Stack, id: &str, warns: bool) -> Result<Vec<String>> {
    let rule = editable(stack, id)?;
    let mut retired: Vec<&Rule> = rule.supersedes.iter().filter_map(|old| editable_beside(rule, stack, old)).collect();
    retired.retain(|old| !old.is_final && old.id != rule.id);
    let mut keys = Vec::new();
    if is_proposed(rule) {
        keys.push(("status", "active"));
    }
    if warns && !rule.is_staged() {
        check_stageable(rule, stack)?;
        keys.push(("severity", "warn"));
    }
    let mut changes = Vec::new();
    if !keys.is_empty() {
        changes.push(KeyChange { rule, keys: &keys });
    }
    changes.extend(retired.into_iter().map(|old| KeyChange { rule: old, keys: &[("status", "superseded")] }));
    splice::set(&changes)
}

/// Makes a staged rule block. With `binds_people`, a guard also makes `verify` fail.
pub fn promote(stack: &Stack, id: &str, binds_people: bool) -> Result<Vec<String>> {
    let rule = editable(stack, id)?;
    if !rule.has_checks() {
        return Err(refusal(rule, "has no check, so it has nothing to block with", "add a check such as `forbid`"));
    }
    if is_proposed(rule) {
        let help = format!("stage it first with `inforce rule accept {} --warn`", text::shell_word(id));
        return Err(refusal(rule, "is only proposed", &help));
    }
    if binds_people && rule.check_keys.iter().any(|keys| keys.has("via")) {
        let cause = "has `via`, and a diff does not show which command wrote a file";
        return Err(refusal(rule, cause, "leave out `--error`"));
    }
    if binds_people {
        return splice::set(&[KeyChange { rule, keys: &[("severity", "error")] }]);
    }
    if !rule.is_staged() {
        return Ok(Vec::new());
    }
    splice::set(&[KeyChange { rule, keys: &[("severity", splice::REMOVED)] }])
}

/// Goes by the rule's file, since an exception or another rule may have changed its status in this project.
fn is_proposed(rule: &Rule) -> bool {
    rule.front.text("status").is_some_and(|status| status.eq_ignore_ascii_case(Status::Proposed.name()))
}

/// Refuses to stage a rule if that would mean nothing, or would end a check that blocks today.
fn check_stageable(rule: &Rule, stack: &Stack) -> Result<()> {
    if !rule.has_checks() {
        return Err(refusal(rule, "has no check, so it has nothing to warn of", "leave out `--warn`"));
    }
    if !is_proposed(rule) {
        return Err(refusal(rule, "already blocks", "to take it back a stage, add `severity: warn` to its file"));
    }
    let stops_blocking = |old: &&Rule| {
        rule.supersedes.contains(&old.id) && old.is_enforced() && old.has_checks() && !old.is_staged() && !old.is_final
    };
    if let Some(old) = stack.rules.iter().find(stops_blocking) {
        let cause = format!("supersedes `{}`, which would stop blocking", old.id);
        return Err(refusal(
            rule,
            &cause,
            "remove `supersedes` while it is staged, and use `inforce rule supersede` later",
        ));
    }
    Ok(())
}

fn refusal(rule: &Rule, cause: &str, help: &str) -> Error {
    Error::new(format!("the rule `{}` {cause}", rule.id)).in_file(&rule.origin.source).help(help)
}

/// Finds a rule of the project, or of the library that the project is. The rule must not be retired.
fn editable<'a>(stack: &'a Stack, id: &str) -> Result<&'a Rule> {
    let rule = match in_record(stack, id) {
        Ok(rule) => rule,
        Err(error) => in_own_library(stack, id)?.ok_or(error)?,
    };
    if let Status::Superseded(_) = rule.status {
        return Err(refusal(rule, "is superseded", "add a new rule that supersedes its successor"));
    }
    Ok(rule)
}

/// Finds a rule that is kept in the same place as `rule`.
fn editable_beside<'a>(rule: &Rule, stack: &'a Stack, id: &str) -> Option<&'a Rule> {
    if rule.origin.layer >= Layer::Repository {
        return in_record(stack, id).ok();
    }
    // A rule for one project supersedes another only in that project, so the other's file must stay as it is.
    if rule.origin.layer == Layer::Project {
        return None;
    }
    in_own_library(stack, id).ok().flatten().filter(|old| old.origin.layer == Layer::Tenant)
}

fn in_own_library<'a>(stack: &'a Stack, id: &str) -> Result<Option<&'a Rule>> {
    let id = id.trim_start_matches("./");
    let is_named = |rule: &&Rule| rule.importers.is_empty() && (rule.id == id || rule.origin.source == id);
    let named: Vec<&Rule> = stack.own_library.iter().filter(is_named).collect();
    match named[..] {
        [] => Ok(None),
        [rule] if rule.origin.is_link(&stack.project.root) => Err(refusal(rule, "is a link", "edit that file itself")),
        [rule] => Ok(Some(rule)),
        _ => {
            let files = text::series(named.iter().map(|rule| &rule.origin.source), "or");
            Err(Error::new(format!("several rules have the id `{id}`")).help(format!("name one by its file: {files}")))
        }
    }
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
    // A library's rule that one project supersedes stays in force for the others.
    let retired_in_record = in_record(stack, old).ok().filter(|old| own_library::are_together(old, successor));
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
    let is_in_own_library = own_library::holds(rule) && !rule.origin.is_link(&stack.project.root);
    if !is_in_own_library && !real_format.is_some_and(|(_, format)| format.has_ids) {
        return Err(Error::new(format!("the rule `{id}` is a link to a file outside `{}`", own::FOLDER))
            .in_file(&rule.origin.source)
            .help("edit that file itself"));
    }
    Ok(rule)
}
