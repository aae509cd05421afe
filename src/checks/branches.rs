//! `branches` narrows a rule's command checks to the commands that run on some branches.

use std::path::Path;

use serde_json::{Value, json};

use super::words;
use crate::base::text;
use crate::effects::Command;
use crate::effects::commands::{ALL_BRANCHES, DETACHED, Program, Push, UNKNOWN};
use crate::repo::{Project, RepoPath};
use crate::rules::{CheckKeys, Code, Fault, Help, Rule, glob};

const KEY: &str = "branches";
/// No branch has one of these in its name, but a regular expression may.
const NOT_IN_A_NAME: [char; 6] = [' ', '^', '~', ':', '\\', '|'];

/// The default stands for every branch.
#[derive(Debug, Clone, Default)]
pub struct Branches {
    /// These are globs. One that starts with `!` is an exception.
    patterns: Vec<String>,
    /// The rule has a command such as `git push --tags`, so it is also about pushes that change no branch.
    covers_tags: bool,
}

impl Branches {
    /// Returns `None` if the key is broken. The rule's command checks then do not act, so that they are never widened.
    pub fn of(keys: &CheckKeys) -> Option<Self> {
        Self::read(keys, &mut Vec::new())
    }

    /// Returns what is wrong with the key.
    pub fn faults(keys: &CheckKeys) -> Vec<Fault> {
        let mut faults = Vec::new();
        let has_a_command_check = ["run", "needs", "message"].iter().any(|key| keys.has(key))
            || (keys.has("with") && !keys.commands.is_empty());
        if Self::read(keys, &mut faults).is_some_and(|branches| !branches.are_all()) && !has_a_command_check {
            let message = "`branches` narrows checks on commands, and this rule has none";
            let help = Help::new("add `run`, `needs`, `message`, or `with` and `commands`")
                .until_then("the rule's other checks act on every branch");
            faults.push(Fault::error(Code::KeyMisplaced, message, help).at_line(keys.front.line(KEY)));
        }
        faults
    }

    fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Self> {
        if keys.front.field(KEY).is_none() {
            return Some(Self::default());
        }
        let faults_before = faults.len();
        let mut patterns = Vec::new();
        for item in keys.list(KEY, faults) {
            let parts = if item.contains('{') { vec![item.as_str()] } else { item.split(',').collect() };
            patterns.extend(parts.iter().map(|part| as_meant(part.trim())));
        }
        patterns.retain(|pattern| !pattern.is_empty());
        let remedy = "list names and globs, as in `branches: [main, 'release/*']`";
        if let Some(pattern) = patterns.iter().find(|pattern| !can_match(pattern)) {
            let message = format!("`{}` under `branches` can match no branch", text::shorten(pattern, 80));
            faults.push(keys.broken(KEY, message, remedy));
        } else if patterns.is_empty() && faults.len() == faults_before {
            faults.push(keys.broken(KEY, "`branches` names no branch".to_owned(), remedy));
        }
        let covers_tags = keys.commands.iter().any(|command| may_name_tags(command));
        if faults.len() == faults_before { Some(Self { patterns, covers_tags }) } else { None }
    }

    pub fn are_all(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Returns whether a command runs on one of these branches. `program` is its part that a pattern has named, and
    /// `root` is the root of the rule's checkout.
    pub fn cover_command(&self, command: &Command, program: &Program, root: &Path) -> bool {
        if self.are_all() {
            return true;
        }
        let Some(checked_out) = branch_of(command, program, root) else { return false };
        // What matters in a push is the branch that it changes.
        if let Some(("push", words)) = program.git() {
            let pushed = Push::branches(command, words);
            if !pushed.is_empty() || !self.covers_tags {
                return pushed.iter().any(|name| name == ALL_BRANCHES || self.cover(name));
            }
        }
        self.cover(&checked_out)
    }

    /// Returns whether the checkout at `root` is on one of these branches now.
    pub fn cover_checkout(&self, root: &Path) -> bool {
        self.are_all() || self.cover(&checked_out_in(&project_at(root)))
    }

    pub fn cover(&self, branch: &str) -> bool {
        if self.are_all() {
            return true;
        }
        let is_excepted = self.exceptions().any(|pattern| matches(pattern, branch));
        let is_named = self.named().next().is_none() || self.named().any(|pattern| matches(pattern, branch));
        // A name from a variable may be an honest one. Only the start of `release/$VERSION` is certain.
        let is_in_doubt = branch.starts_with(UNKNOWN) || (branch.contains(UNKNOWN) && self.exceptions().count() > 0);
        is_named && !is_excepted && !is_in_doubt
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(String::as_str).filter(|pattern| !pattern.starts_with('!'))
    }

    fn exceptions(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().filter_map(|pattern| pattern.strip_prefix('!'))
    }

    /// Returns the key and its value for `list --json`, unless the rule has no such key.
    pub fn field(&self) -> Option<(&'static str, Value)> {
        if self.are_all() { None } else { Some((KEY, json!(self.patterns))) }
    }

    /// Returns words such as " on the branch `main`", to end a clause with. They are empty for every branch.
    pub fn phrase(&self) -> String {
        if self.are_all() {
            return String::new();
        }
        if self.named().next().is_none() {
            let exceptions: Vec<String> = self.exceptions().map(str::to_owned).collect();
            return format!(" on any branch but {}", words::codes(&exceptions, "and"));
        }
        format!(" on the branch {}", words::commands(&self.patterns, "or"))
    }

    /// Returns each way in which `new` covers fewer branches, as a clause about the rule.
    pub fn weakenings(&self, new: &Self) -> Vec<String> {
        let mut lost: Vec<&str> = Vec::new();
        if self.named().next().is_none() && !new.names_all_of("*") {
            return vec![format!("now acts only{}", new.phrase())];
        }
        lost.extend(self.named().filter(|pattern| !new.names_all_of(pattern)));
        lost.extend(new.exceptions().filter(|exception| !self.exceptions().any(|old| old == *exception)));
        lost.iter().map(|branch| format!("no longer acts on the branch `{branch}`")).collect()
    }

    /// Only a wildcard that is as wide as the pattern's own can match the pattern's text.
    fn names_all_of(&self, pattern: &str) -> bool {
        self.named().next().is_none() || self.named().any(|wider| wider == pattern || matches(wider, pattern))
    }
}

/// Returns the branches of a rule. A rule with a merge conflict has those of each side.
pub fn of_rule(rule: &Rule) -> Vec<Branches> {
    if rule.check_keys.is_empty() {
        return vec![Branches::default()];
    }
    rule.check_keys.iter().map(|keys| Branches::of(keys).unwrap_or_default()).collect()
}

/// `refs/heads/main` and `origin/main` can only be meant as `main`.
fn as_meant(pattern: &str) -> String {
    let name = pattern.trim_start_matches('!');
    let sign = &pattern[..pattern.len() - name.len()];
    format!("{sign}{}", name.trim_start_matches("refs/heads/").trim_start_matches("origin/"))
}

/// Returns whether a command pattern asks more of a push than `git push` does.
fn may_name_tags(pattern: &str) -> bool {
    let words: Vec<&str> = pattern.split_whitespace().collect();
    matches!(words[..], ["git", "push", _, ..]) && words[..] != ["git", "push", "*"]
}

fn can_match(pattern: &str) -> bool {
    let pattern = pattern.strip_prefix('!').unwrap_or(pattern);
    let is_regex = pattern.contains(NOT_IN_A_NAME) || pattern.ends_with('$') || pattern.contains("/.*");
    !pattern.is_empty() && !pattern.starts_with('/') && !is_regex && glob::Glob::new(pattern).is_ok()
}

/// As in git's own patterns for branches, `*` also matches a slash.
fn matches(pattern: &str, branch: &str) -> bool {
    let pattern = if pattern.ends_with('/') { format!("{pattern}*") } else { pattern.to_owned() };
    glob::expand(&pattern).unwrap_or_default().iter().any(|pattern| glob::matches_name(pattern, branch, false))
}

/// Returns the branch that is checked out when a command runs. Returns `None` if we cannot tell, or if it is a git
/// command in another repository.
fn branch_of(command: &Command, program: &Program, root: &Path) -> Option<String> {
    let project = project_at(root);
    let Some(folder) = &command.folder else { return command.branch.clone() };
    let is_git = program.git().is_some();
    let checkout = match Project::containing(folder) {
        Some(checkout) if checkout.is_same_repository(&project) => checkout,
        Some(_) if is_git => return None,
        // The line may be about to make a worktree there.
        None if is_git => return command.branch.clone(),
        _ => return Some(checked_out_in(&project)),
    };
    Some(command.branch.clone().unwrap_or_else(|| checked_out_in(&checkout)))
}

fn project_at(root: &Path) -> Project {
    Project { root: root.to_owned(), start: RepoPath::ROOT }
}

fn checked_out_in(project: &Project) -> String {
    project.branch().unwrap_or_else(|| DETACHED.to_owned())
}
