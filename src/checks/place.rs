//! This module decides whether a rule applies to a command, from the command's words and where it runs.

use std::path::Path;

use super::branches;
use super::kinds::{self, Watches};
use crate::base::files;
use crate::effects::Command;
use crate::effects::commands::{Patterns, Wrappers};
use crate::repo::{Project, is_linked_worktree};
use crate::rules::Rule;

/// Returns whether the rule's `commands` key matches any of these commands. `root` is the root of the rule's checkout.
pub fn names_command(rule: &Rule, commands: &[Command], root: &Path) -> bool {
    if rule.commands.is_empty() || commands.is_empty() {
        return false;
    }
    let patterns = Patterns::new(&rule.commands);
    // If a rule's check is about its files, the rule applies wherever the command runs.
    let is_about_files = || kinds::of(rule).iter().any(|check| check.watches() != Watches::Nothing);
    commands.iter().any(|command| {
        let Some(found) = patterns.find(command, Wrappers::Guessed) else { return false };
        let is_on_its_branch = branches::of_rule(rule).iter().any(|it| it.cover_command(command, &found.program, root));
        is_on_its_branch && (runs_in_its_folder(rule, command, root) || is_about_files())
    })
}

/// Returns whether the rule's `branches` take in this branch.
pub fn acts_on_branch(rule: &Rule, branch: &str) -> bool {
    branches::of_rule(rule).iter().any(|branches| branches.cover(branch))
}

/// Checks whether a command runs in the rule's folder. A subfolder's rule applies only to the commands that run there.
pub fn runs_in_its_folder(rule: &Rule, command: &Command, root: &Path) -> bool {
    let folder = rule.scope.folder.under(root);
    let mut places = [command.folder.clone(), command.workplace()].into_iter();
    rule.scope.folder.is_root() || places.any(|place| place.is_none_or(|place| place.starts_with(&folder)))
}

/// Returns whether a command works in this checkout, as far as anyone can tell.
pub fn runs_in(command: &Command, root: &Path) -> bool {
    let Some(folder) = command.workplace() else { return true };
    match Project::containing(&folder) {
        Some(checkout) if checkout.root == root => true,
        // Git's commands stay in a submodule or a nested clone. Other programs there may work on this checkout.
        Some(_) if command.git().is_some() => false,
        Some(checkout) => checkout.root.starts_with(root) && !is_linked_worktree(&checkout.root),
        None => files::resolve(&folder).starts_with(root),
    }
}

/// Returns whether an earlier `git init` of the line has made the command's folder a repository of its own.
pub fn runs_in_a_new_repository(at: usize, commands: &[Command], root: &Path) -> bool {
    let made_by = |command: &Command| {
        let Some(("init" | "clone", words)) = command.git() else { return None };
        let named =
            words.last().filter(|word| !word.starts_with('-') && !words.ends_with(&["-b".into(), (*word).clone()]));
        Some(files::tidy(&command.folder.as_ref()?.join(named.map_or("", String::as_str))))
    };
    let Some(folder) = &commands[at].folder else {
        // We lost track of the folder, but the line makes a repository there too.
        return commands[..at].iter().any(|it| it.folder.is_none() && matches!(it.git(), Some(("init", _))));
    };
    commands[..at].iter().filter_map(made_by).any(|made| made != root && folder.starts_with(made))
}
