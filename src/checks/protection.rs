//! An agent may not turn off or weaken a check by itself.
//!
//! If a call's arguments show that it will change a check, a person must decide. If a script changes one without
//! warning, the model and the person are told afterwards.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::violation::{Force, Violation};
use super::weakening::weakenings;
use super::words::ASK_FOR_THE_CHANGE;
use crate::base::{paths, text};
use crate::effects::Effects;
use crate::effects::snapshot::GitState;
use crate::repo::RepoPath;
use crate::rules::formats::{self, own};
use crate::rules::frontmatter::EXAMPLES;
use crate::rules::{Layer, Origin, Rule};
use crate::stack::{Stack, relink};

/// `own_files` hold our settings and switches. `guards` are all rules with checks, for any host.
pub fn before_call(effects: &Effects, own_files: &[PathBuf], guards: &[&Rule], root: &Path) -> Option<Violation> {
    let name = changed_file(effects, own_files, guards, root).or_else(|| loosening_command(effects, guards))?;
    let cause = format!("{} decides what inforce enforces here", text::shorten(&name, 300));
    Some(Violation { advice: ASK_FOR_THE_CHANGE.to_owned(), ..Violation::remark(Force::Ask, cause) })
}

/// This records a rule with checks as it was before a call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptRule {
    id: String,
    source: String,
    path: Option<RepoPath>,
    pub folder: RepoPath,
    keys: String,
    /// For each exception, this says whether it was for this project. A new name or remote can change that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    exceptions_here: Vec<bool>,
}

impl KeptRule {
    pub fn all_of(stack: &Stack) -> Vec<Self> {
        let blocks = |rule: &&Rule| rule.has_checks() && rule.is_enforced() && !rule.is_staged();
        stack.rules.iter().filter(blocks).map(Self::of).collect()
    }

    pub fn forced_of(stack: &Stack) -> Vec<Self> {
        let is_kept = |rule: &&Rule| rule.is_forced() && rule.has_checks() && rule.is_enforced();
        stack.rules.iter().filter(is_kept).map(Self::of).collect()
    }

    fn of(rule: &Rule) -> Self {
        let fields = rule.front.fields.iter().filter(|field| field.key != EXAMPLES);
        let keys = fields.map(|field| format!("{}: {}\n", field.key, field.written)).collect();
        let Origin { source, path, folder, .. } = rule.origin.clone();
        let exceptions_here = rule.exceptions.iter().map(|exception| exception.is_for_this_project).collect();
        Self { id: rule.id.clone(), source, path, folder, keys, exceptions_here }
    }

    /// Returns a violation if the rule checks less than it did, unless git brought in the change.
    pub fn weakened(&self, stack: &Stack, git: &GitState) -> Option<Violation> {
        let is_its = |rule: &&Rule| rule.id == self.id && rule.origin.folder == self.folder;
        let namesakes = || stack.rules.iter().filter(is_its);
        let new = namesakes().rfind(|rule| rule.is_active()).or_else(|| namesakes().next());
        let is_unchanged = |now: Self| now.keys == self.keys && now.exceptions_here == self.exceptions_here;
        if new.is_some_and(|new| new.is_enforced() && is_unchanged(Self::of(new))) {
            return None;
        }
        // Only an administrator's update changes a managed library, and a lift is reported as a switch.
        if relink::library_of(&self.source, stack).is_some_and(|library| library.managed.is_some()) {
            return None;
        }
        let mut old = self.read()?;
        old.scope.except = new.map(|new| new.scope.except.clone()).unwrap_or_default();
        for (exception, was_for_this_project) in old.exceptions.iter_mut().zip(&self.exceptions_here) {
            exception.is_for_this_project = *was_for_this_project;
        }
        // The rule may only have been renamed.
        let is_kept_by = |other: &Rule| other.has_checks() && weakenings(&old, Some(other)).is_empty();
        let clauses = weakenings(&old, new);
        let is_gits_work = || self.path.as_ref().is_some_and(|path| git.has_brought(&stack.project.root, path));
        if clauses.is_empty() || stack.rules.iter().any(is_kept_by) || is_gits_work() {
            return None;
        }
        let cause = format!("the rule {} {}", text::shorten(&self.id, 60), clauses.join(", and "));
        Some(lifted(text::shorten(&cause, 400)))
    }

    fn read(&self) -> Option<Rule> {
        let origin = Origin::outside(Layer::Repository, self.source.clone(), PathBuf::new(), &own::RULES);
        let text = format!("---\n{}---\nText.\n", self.keys);
        formats::read(self.id.clone(), Origin { folder: self.folder.clone(), ..origin }, &text, &mut Vec::new())
    }
}

/// Makes the violation of a call that has turned a check off. `cause` says how.
pub fn lifted(cause: String) -> Violation {
    Violation::remark(Force::Ask, cause)
}

fn changed_file(effects: &Effects, own_files: &[PathBuf], guards: &[&Rule], root: &Path) -> Option<String> {
    let mut protected = own_files.iter().chain(guards.iter().map(|rule| &rule.origin.file));
    let overlaps = |file: &Path, changed: &Path| file.starts_with(changed) || changed.starts_with(file);
    let file = protected.find(|file| effects.changed.iter().any(|changed| overlaps(file, changed)))?;
    Some(paths::shown(file.strip_prefix(root).unwrap_or(file)))
}

fn loosening_command(effects: &Effects, guards: &[&Rule]) -> Option<String> {
    let arguments = effects.own_commands.iter().find(|arguments| loosens(arguments, guards))?;
    Some(format!("`inforce {}`", arguments.join(" ")))
}

/// Checks whether a run of inforce would change a setting, a switch or a guard.
fn loosens(arguments: &[String], guards: &[&Rule]) -> bool {
    let mut words = Vec::new();
    let mut names_a_program = false;
    let mut arguments = arguments.iter().map(String::as_str);
    while let Some(word) = arguments.next() {
        match word {
            "-C" | "--project" => drop(arguments.next()),
            "--help" | "-h" | "--dry-run" | "--check" => return false,
            // An install with this option makes the hooks call another program.
            _ if word.split('=').next() == Some("--program") => names_a_program = true,
            _ if word.starts_with('-') => {}
            _ => words.push(word),
        }
    }
    match words[..] {
        ["switch", _, ..] | ["allow" | "uninstall", ..] => true,
        ["library", "add" | "remove" | "update" | "fetch", ..] => true,
        ["install", ..] => names_a_program,
        ["rule", "supersede", old, ..] => guards.iter().any(|guard| guard.id == old),
        _ => false,
    }
}
