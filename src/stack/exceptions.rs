//! Applies the rules' exceptions to one project. This happens at every load, since an exception may have expired.

use std::cell::LazyCell;

use super::settings::Settings;
use crate::base::User;
use crate::repo::{self, Project};
use crate::rules::{Rule, Status, covers_a_remote};

/// Lifts each rule where one of its exceptions holds.
pub fn apply(rules: &mut [Rule], settings: &Settings, project: &Project, user: &User) {
    // Git's settings are read only if an exception names a remote.
    let remotes = LazyCell::new(|| project.git_folders().map(|git| repo::remotes(&git, user)).unwrap_or_default());
    for rule in rules {
        // A user's own setting would lift a managed final rule in every repository, and unseen.
        let names = if settings.projects_are_users && rule.is_forced() { &[][..] } else { &settings.projects };
        for exception in &mut rule.exceptions {
            let fits_project =
                exception.projects.is_empty() || exception.projects.iter().any(|name| names.contains(name));
            let fits_remote = || {
                exception.remotes.is_empty()
                    || exception.remotes.iter().any(|pattern| covers_a_remote(pattern, &remotes))
            };
            exception.is_for_this_project = fits_project && fits_remote();
        }
        lift(rule);
    }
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
