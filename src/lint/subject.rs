//! The subject is the project being linted, as every family sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::{User, files};
use crate::hosts::{Host, Place};
use crate::repo::{Project, RepoPath};
use crate::rules::{Layer, Rule, Status};
use crate::stack::Stack;
use crate::stack::exclude::Exclusions;

/// Returns a user without a home folder, so that a project gets the same findings on every machine.
pub fn nobody() -> User {
    User::with(BTreeMap::new())
}

/// This maps each file's resolved path to the text that a host loads from it.
type StartFiles = Rc<HashMap<PathBuf, String>>;

pub struct Subject<'a> {
    pub stack: &'a Stack,
    pub user: &'a User,
    pub exclusions: Exclusions<'a>,
    /// These are the project's own rules that are in force. A file that is reached in several ways appears once,
    /// preferably under its own name.
    pub rules: Vec<&'a Rule>,
    by_source: HashMap<&'a str, &'a Rule>,
    files: OnceCell<Vec<RepoPath>>,
    started: RefCell<HashMap<(&'static str, RepoPath), StartFiles>>,
}

impl<'a> Subject<'a> {
    pub fn new(stack: &'a Stack, user: &'a User) -> Self {
        let Project { root, start } = &stack.project;
        let mut rules: Vec<&Rule> = stack.rules.iter().filter(|rule| is_projects(rule)).collect();
        rules.sort_by_key(|rule| (!rule.is_active(), !rule.importers.is_empty(), rule.origin.is_link(root)));
        let mut met = HashSet::new();
        rules.retain(|rule| met.insert(rule.origin.file.as_os_str()));
        Self {
            stack,
            user,
            exclusions: Exclusions::new(root, start, user, &stack.settings.ignore),
            rules,
            by_source: stack
                .rules
                .iter()
                .chain(&stack.own_library)
                .map(|rule| (rule.origin.source.as_str(), rule))
                .collect(),
            files: OnceCell::new(),
            started: RefCell::default(),
        }
    }

    /// Creates the subject for a project that is itself a library. It holds the library's rules instead of the
    /// project's own.
    pub fn of_own_library(stack: &'a Stack, user: &'a User) -> Self {
        Self { rules: stack.own_library.iter().collect(), ..Self::new(stack, user) }
    }

    /// Returns the project's files in sorted order.
    pub fn files(&self) -> &[RepoPath] {
        self.files.get_or_init(|| self.exclusions.files())
    }

    /// Returns the rule that was read from this path, whether or not it is in force.
    pub fn rule_at(&self, path: &RepoPath) -> Option<&'a Rule> {
        self.by_source.get(path.as_str()).copied()
    }

    /// Returns a file's whole text, unless a link leads somewhere that the project may not read.
    pub fn text_of(&self, source: &str) -> Option<String> {
        let file = match self.by_source.get(source) {
            Some(rule) => rule.origin.file.clone(),
            None => {
                let file = files::resolve(&RepoPath::new(source)?.under(&self.stack.project.root));
                self.exclusions.admit(&file).ok()?;
                file
            }
        };
        files::read_text(&file).ok()?
    }

    pub fn started_in(&self, start: &RepoPath) -> Project {
        Project { root: self.stack.project.root.clone(), start: start.clone() }
    }

    /// Returns what a host loads by itself when it is started in a folder.
    pub fn at_start(&self, host: &Host, start: &RepoPath) -> StartFiles {
        let load = || {
            let files = host.native(Place::new(&self.started_in(start), self.user)).at_start();
            Rc::new(files.into_iter().map(|loaded| (loaded.file, loaded.text)).collect())
        };
        self.started.borrow_mut().entry((host.name(), start.clone())).or_insert_with(load).clone()
    }

    pub fn loads(&self, host: &Host, start: &RepoPath, file: &Path) -> bool {
        self.at_start(host, start).contains_key(file)
    }
}

/// Checks whether a rule is one of the project's files and is in force, under this name or another.
pub fn is_projects(rule: &Rule) -> bool {
    rule.origin.layer >= Layer::Repository
        && rule.origin.path.is_some()
        && matches!(rule.status, Status::Active | Status::Duplicate(_))
}
