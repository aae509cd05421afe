//! Applies the rules' exceptions to one project. This happens at every load, since an exception may have expired.

use std::cell::LazyCell;

use super::library::Library;
use crate::base::User;
use crate::repo::{self, Project};
use crate::rules::{Code, Fault, Rule, Status, covers_a_remote};

/// Lifts each rule where one of its exceptions holds. `chosen` are the names under the `project` setting.
///
/// Anyone can choose any name. So for a forced rule, a chosen name counts only in an exception that also has a remote.
/// The names that the machine's settings give this repository always count. Returns a warning for each name that did not.
pub fn apply(
    rules: &mut [Rule],
    chosen: &[String],
    libraries: &[Library],
    project: &Project,
    user: &User,
) -> Vec<Fault> {
    let managed = libraries.iter().filter_map(|library| library.managed.as_ref());
    let assigned: Vec<&String> = managed.flat_map(|library| library.projects.keys()).collect();
    let mut faults = Vec::new();
    // Git's settings are read only if an exception names a remote.
    let remotes = LazyCell::new(|| project.git_folders().map(|git| repo::remotes(&git, user)).unwrap_or_default());
    for rule in rules {
        let is_forced = rule.is_forced();
        for exception in &mut rule.exceptions {
            let mut fits_project =
                exception.projects.is_empty() || exception.projects.iter().any(|name| assigned.contains(&name));
            if !fits_project && let Some(name) = exception.projects.iter().find(|name| chosen.contains(name)) {
                fits_project = !is_forced || !exception.remotes.is_empty();
                if !fits_project && !exception.has_expired() {
                    faults.push(cannot_claim(name).in_file(&rule.origin.source).at_line(rule.front.line("exceptions")));
                }
            }
            let fits_remote = || {
                exception.remotes.is_empty()
                    || exception.remotes.iter().any(|pattern| covers_a_remote(pattern, &remotes))
            };
            exception.is_for_this_project = fits_project && fits_remote();
        }
        lift(rule);
    }
    faults
}

fn cannot_claim(name: &str) -> Fault {
    let message = format!("the `project` setting cannot claim the exception for `{name}` from a managed final rule");
    Fault::warning(Code::FinalRule, message, "the library's owners can name the repository under `remote` instead")
}

fn lift(rule: &mut Rule) {
    for exception in rule.exceptions.iter().filter(|exception| exception.applies()) {
        if !exception.paths.is_empty() {
            rule.scope.lifted.extend(exception.paths.iter().cloned());
        } else if matches!(rule.status, Status::Active | Status::Proposed) {
            rule.status = Status::Excepted;
        }
    }
}

/// Checks whether an exception is granted to this project. Such a project needs no folder in a library.
pub fn mention(rules: &[Rule], project_name: &str) -> bool {
    let mut exceptions = rules.iter().flat_map(|rule| &rule.exceptions);
    exceptions.any(|exception| exception.projects.iter().any(|name| name == project_name))
}
