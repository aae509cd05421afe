//! Compares two versions of a rule, and says in what ways the new one checks less.

use super::glob::Glob;
use super::{Agents, Guard, Rule, Scope};
use crate::repo::RepoPath;

/// Each way in which `new` checks less than `old`, as a clause whose subject is the rule.
///
/// `new` is `None` if the rule is gone. A rule that checked nothing cannot be weakened.
pub fn weakenings(old: &Rule, new: Option<&Rule>) -> Vec<String> {
    let could_refuse = old.guard.is_some() || old.checks.can_refuse();
    if !old.is_enforced() || !could_refuse {
        return Vec::new();
    }
    let Some(new) = new else { return vec!["is removed".to_owned()] };
    if !new.is_active() {
        return vec![format!("is now {}", new.status.name())];
    }
    if !new.is_enforced() {
        return vec![format!("is now {}", new.when().name())];
    }
    let kinds = [of_forbid, of_write, of_run, of_needs, of_commands, of_paths, of_audience];
    kinds.iter().flat_map(|compare| compare(old, new)).collect()
}

/// The items of `these` that `those` lacks.
fn missing<'a>(these: &'a [String], those: &'a [String]) -> impl Iterator<Item = &'a String> {
    these.iter().filter(|item| !those.contains(item))
}

fn of_forbid(old: &Rule, new: &Rule) -> Vec<String> {
    missing(&old.checks.forbid, &new.checks.forbid).map(|gone| format!("no longer forbids `{gone}`")).collect()
}

fn of_write(old: &Rule, new: &Rule) -> Vec<String> {
    let mut clauses = Vec::from_iter(of_guard("write", old.guard, new.guard));
    if old.guard.is_some() {
        let added = missing(&new.checks.via, &old.checks.via);
        clauses.extend(added.map(|command| format!("now lets `{command}` change its files")));
    }
    clauses
}

fn of_run(old: &Rule, new: &Rule) -> Vec<String> {
    Vec::from_iter(of_guard("run", old.checks.run, new.checks.run))
}

fn of_guard(key: &str, old: Option<Guard>, new: Option<Guard>) -> Option<String> {
    match (old?, new) {
        (old, None) => Some(format!("no longer has `{key}: {}`", old.name())),
        (Guard::Deny, Some(Guard::Ask)) => Some(format!("has `{key}: ask` in place of `deny`")),
        _ => None,
    }
}

fn of_needs(old: &Rule, new: &Rule) -> Vec<String> {
    let Some(needed) = &old.checks.needs else { return Vec::new() };
    if new.checks.needs != old.checks.needs {
        return vec![format!("no longer needs `{needed}`")];
    }
    if old.checks.commands.is_empty() && !new.checks.commands.is_empty() {
        return vec![format!("no longer needs `{needed}` before a turn ends")];
    }
    Vec::new()
}

/// Without `run` or `needs`, `commands` only says when the rule arrives.
fn of_commands(old: &Rule, new: &Rule) -> Vec<String> {
    if old.checks.run.is_none() && old.checks.needs.is_none() {
        return Vec::new();
    }
    missing(&old.checks.commands, &new.checks.commands).map(|gone| format!("no longer applies to `{gone}`")).collect()
}

fn of_paths(old: &Rule, new: &Rule) -> Vec<String> {
    let looks_at_files = old.guard.is_some() || !old.checks.forbid.is_empty() || old.checks.needs.is_some();
    if !looks_at_files {
        return Vec::new();
    }
    let (old, new) = (&old.scope, &new.scope);
    let mut lost = Vec::new();
    if old.globs.is_none() && !still_covers(old, new, "**") {
        lost.push(if old.folder.is_root() { "**".to_owned() } else { format!("{}/**", old.folder) });
    }
    for glob in old.globs.iter().flatten().filter(|glob| !glob.negated) {
        if !glob.patterns().iter().all(|pattern| still_covers(old, new, pattern)) {
            lost.push(glob.written.clone());
        }
    }
    let was_there =
        |glob: &Glob| old.globs.iter().flatten().any(|old| old.negated && old.patterns() == glob.patterns());
    for glob in new.globs.iter().flatten().filter(|glob| glob.negated && !was_there(glob)) {
        lost.push(glob.written[1..].to_owned());
    }
    let taken_over = new.except.iter().filter(|folder| !old.except.contains(folder));
    lost.extend(taken_over.map(|folder| format!("{folder}/**")));
    lost.iter().map(|paths| format!("no longer covers all of `{paths}`")).collect()
}

/// Tries the new scope on a shallow and a deep path that only a wildcard as wide as the old one can match.
fn still_covers(old: &Scope, new: &Scope, pattern: &str) -> bool {
    const ANY_NAME: &str = "§any§";
    let mut new_patterns = new.globs.iter().flatten().filter(|glob| !glob.negated).flat_map(Glob::patterns);
    if old.folder == new.folder && new_patterns.any(|kept| kept == pattern) {
        return true;
    }
    let shallow = pattern.replace("**/", "").replace("**", "*");
    let deep = pattern.replace("**", "*/*/*/*/*/*");
    [shallow, deep].iter().all(|example| {
        let path = RepoPath::new(example.replace('*', ANY_NAME)).unwrap_or_default();
        new.governs(&old.folder.join(path.as_str()), false)
    })
}

fn of_audience(old: &Rule, new: &Rule) -> Vec<String> {
    let mut clauses = Vec::new();
    match (&old.hosts, &new.hosts) {
        (None, Some(_)) => clauses.push("no longer acts in every host".to_owned()),
        (Some(old), Some(new)) => clauses.extend(missing(old, new).map(|host| format!("no longer acts in {host}"))),
        (_, None) => {}
    }
    match new.agents {
        _ if new.agents == old.agents => {}
        Agents::Main => clauses.push("no longer acts on subagents".to_owned()),
        Agents::Subagents => clauses.push("no longer acts on the main agent".to_owned()),
        Agents::Both => {}
    }
    if old.is_final && !new.is_final && (new.guard.is_some() || new.checks.can_refuse()) {
        clauses.push("is no longer final".to_owned());
    }
    clauses
}
