//! This module computes the answers of `list`, `show`, `resolve` and `search`, for both the command line and MCP. Their
//! fields are a contract.

mod exceptions;
pub mod gap;
pub mod managed;
pub mod receipts;
pub mod report;
mod resolve;
pub mod status;

use std::path::PathBuf;

use serde::Serialize;

pub use exceptions::ListedException;
pub use resolve::{Resolved, resolve, sent};

use crate::base::{Result, User};
use crate::checks;
use crate::ledger::switches::Switches;
use crate::repo::{Project, RepoPath};
use crate::rules::{Layer, Mode, Rule, Severity, Status, When};
use crate::stack::search::{self, Hit};
use crate::stack::{Request, Stack, own_library};

/// A `Site` says in which project a command runs, and for which user.
#[derive(Debug, Clone)]
pub struct Site {
    pub project: Project,
    pub user: User,
    /// This is the value of `--project`.
    pub project_name: Option<String>,
}

impl Site {
    pub fn switches(&self) -> Result<Switches> {
        Switches::load(&self.project, &self.user)
    }

    pub fn request(&self) -> Result<Request> {
        let switches = self.switches()?;
        let (off, lifted) = (switches.rules(), switches.lifted_rules());
        Ok(Request { skills: true, project_name: self.project_name.clone(), off, lifted, ..Request::default() })
    }

    /// Loads every rule of the project.
    pub fn whole_stack(&self) -> Result<Stack> {
        Stack::load(&self.project, &self.user, &Request { everything: true, ..self.request()? }).checked()
    }

    /// Works like `whole_stack`. If the project is itself a library, that library's rules follow its own.
    pub fn stack_with_own_library(&self) -> Result<Stack> {
        let request = Request { everything: true, own_library: true, ..self.request()? };
        let mut stack = Stack::load(&self.project, &self.user, &request);
        let offered = std::mem::take(&mut stack.own_library);
        own_library::append(&mut stack.rules, offered, self.project_name.as_deref());
        stack.checked()
    }

    /// Loads the rules of the start folder and of these paths.
    pub fn stack_for(&self, paths: &[(RepoPath, bool)]) -> Result<Stack> {
        let folders =
            paths.iter().map(|(path, is_folder)| if *is_folder { path.clone() } else { path.parent() }).collect();
        Stack::load(&self.project, &self.user, &Request { folders, ..self.request()? }).checked()
    }

    /// Converts paths that the user typed into paths in the project, each with a flag that says whether it is a folder.
    pub fn locate(&self, paths: &[PathBuf]) -> Vec<(RepoPath, bool)> {
        let absolute = paths.iter().map(|path| self.project.start_folder().join(path));
        absolute
            .flat_map(|path| self.project.locate(&path).into_iter().map(move |place| (place, path.is_dir())))
            .collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub id: String,
    pub layer: Layer,
    pub when: When,
    pub paths: Vec<String>,
    pub source: String,
    pub status: &'static str,
    pub chars: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The rule with this id replaced, superseded or overruled this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_by: Option<String>,
    /// These are the links to this file, and the copies of this skill.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hosts: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// These are the keys of its checks, such as `forbid`, with their values.
    #[serde(flatten)]
    pub check_fields: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub check_summaries: Vec<String>,
    /// This is `warn` for a staged rule, or `error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<ListedException>,
    #[serde(rename = "final", skip_serializing_if = "std::ops::Not::not")]
    pub is_final: bool,
    #[serde(rename = "managed", skip_serializing_if = "std::ops::Not::not")]
    pub is_managed: bool,
    /// The project offers this rule to others as a library, and it is not in force here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_library: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Listed {
    fn new(rule: &Rule) -> Self {
        let checks = checks::of(rule);
        let fields = checks.iter().flat_map(|check| check.fields());
        Self {
            id: rule.id.clone(),
            layer: rule.origin.layer,
            when: rule.when(),
            paths: rule.scope.paths(),
            source: rule.origin.source.clone(),
            status: rule.status.name(),
            chars: rule.chars(),
            description: rule.description.clone(),
            replaced_by: rule.status.by().map(str::to_owned),
            imported_by: rule.importers.last().map(|importer| importer.source.clone()),
            also: Vec::new(),
            hosts: rule.hosts.clone(),
            commands: rule.commands.clone(),
            check_fields: fields
                .chain(checks::Allow::of(rule).field())
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
            check_summaries: checks.iter().map(|check| check.summary()).collect(),
            severity: match rule.severity {
                _ if rule.is_staged() => Some("warn"),
                Some(Severity::Error) => Some("error"),
                _ => None,
            },
            exceptions: ListedException::all_of(rule),
            is_final: rule.is_final,
            is_managed: rule.is_managed,
            own_library: own_library::holds(rule),
            text: None,
        }
    }
}

pub fn list(stack: &Stack) -> Vec<Listed> {
    let mut twins: std::collections::HashMap<&str, Vec<String>> = std::collections::HashMap::new();
    let mut rules = Vec::new();
    for rule in &stack.rules {
        match &rule.status {
            Status::Duplicate(of) => {
                twins.entry(of).or_default().extend((rule.id != *of).then(|| rule.origin.source.clone()))
            }
            _ => rules.push(rule),
        }
    }
    rules
        .into_iter()
        .map(|rule| Listed { also: twins.remove(rule.id.as_str()).unwrap_or_default(), ..Listed::new(rule) })
        .collect()
}

/// Returns a rule with its text, followed by the files that it imports.
pub fn show(stack: &Stack, id: &str) -> Result<Vec<Listed>> {
    let rule = stack.find(id)?;
    let with_text = |rule: &Rule| Listed { text: Some(rule.text.clone()), ..Listed::new(rule) };
    Ok(std::iter::once(rule).chain(stack.imports_of(rule)).map(with_text).collect())
}

/// Searches the rules. If paths are given, only the rules that can apply to one of them are searched. An agent is not
/// offered a manual rule.
pub fn search(site: &Site, words: &str, paths: &[PathBuf], most: usize, is_agent: bool) -> Result<(Vec<Hit>, Stack)> {
    let places = site.locate(paths);
    let stack = if paths.is_empty() { site.whole_stack()? } else { site.stack_for(&places)? };
    let applies = |rule: &&Rule| {
        paths.is_empty()
            || rule.scope.is_everywhere()
            || places.iter().any(|(path, is_folder)| rule.scope.governs(path, *is_folder))
    };
    // If two sections say the same, the one that takes precedence is the hit.
    let rules = stack
        .rules
        .iter()
        .rev()
        .filter(|rule| rule.is_active() && !(is_agent && rule.mode == Mode::Manual))
        .filter(applies);
    Ok((search::search(rules, words, most), stack))
}
