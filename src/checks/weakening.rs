//! Compares two versions of a rule, and says in what ways the new one checks less.

use super::kinds::{self, Watches};
use super::words::missing;
use crate::repo::RepoPath;
use crate::rules::glob::{ANY_NAME, Glob};
use crate::rules::{Agents, Rule, Scope, Severity};

/// Returns each way in which `new` checks less than `old`, as a clause whose subject is the rule.
///
/// `new` is `None` if the rule is gone. A rule that checked nothing, or only warned, cannot be weakened.
pub fn weakenings(old: &Rule, new: Option<&Rule>) -> Vec<String> {
    let checks = kinds::of(old);
    if !old.is_enforced() || old.is_staged() || checks.is_empty() {
        return Vec::new();
    }
    let Some(new) = new else { return vec!["is removed".to_owned()] };
    if !new.is_active() {
        return vec![format!("is now {}", new.status.name())];
    }
    if !new.is_enforced() {
        return vec![format!("is now {}", new.when().name())];
    }
    let new_checks = kinds::of(new);
    let mut clauses: Vec<String> = checks.iter().flat_map(|check| check.weakenings(old, &new_checks)).collect();
    if checks.iter().any(|check| check.watches() != Watches::Nothing || check.is_guard()) {
        clauses.extend(of_paths(old, new));
        clauses.extend(super::allow::weakenings(old, new));
    }
    if new.is_staged() {
        clauses.push("now only warns".to_owned());
    } else if old.severity == Some(Severity::Error) && new.severity.is_none() && checks.iter().any(|it| it.is_guard()) {
        clauses.push("no longer has `severity: error`, which made it bind people".to_owned());
    }
    clauses.extend(of_exceptions(old, new));
    clauses.extend(of_audience(old, new));
    clauses.dedup();
    clauses
}

/// Compares the `commands` of a check that acts on them.
pub(super) fn of_commands(old: &[String], new: &[String]) -> Vec<String> {
    let gone = missing(old, new).filter(|pattern| !pattern.starts_with('!')).map(String::as_str);
    let newly_excepted = missing(new, old).filter_map(|pattern| pattern.strip_prefix('!'));
    gone.chain(newly_excepted).map(|command| format!("no longer applies to `{command}`")).collect()
}

fn of_paths(old: &Rule, new: &Rule) -> Vec<String> {
    let (old, new) = (&old.scope, &Scope { lifted: Vec::new(), ..new.scope.clone() });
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

/// Checks whether the new scope still covers an old pattern. It tries a shallow and a deep example path, which only a
/// wildcard as wide as the old one can match.
fn still_covers(old: &Scope, new: &Scope, pattern: &str) -> bool {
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

/// An exception for another project counts too, since that project may well use this very file.
fn of_exceptions(old: &Rule, new: &Rule) -> Vec<String> {
    let mut clauses = Vec::new();
    for exception in new.exceptions.iter().filter(|exception| !exception.has_expired()) {
        let mut earlier = old.exceptions.iter().filter(|earlier| earlier.covers(exception)).peekable();
        if earlier.peek().is_none() {
            clauses.push(format!("has a new or wider exception for {}", exception.place()));
        } else if exception.applies() && !earlier.any(|earlier| earlier.is_for_this_project) {
            clauses.push(format!("is now lifted here by its exception for {}", exception.place()));
        }
    }
    clauses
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
    if old.is_final && !new.is_final && new.has_checks() {
        clauses.push("is no longer final".to_owned());
    }
    clauses
}
