//! Decides which files are not rules, and which files a project may not link to or import.

use std::path::Path;

use crate::base::{User, files};
use crate::repo::{self, Ignores, RepoPath};
use crate::rules::formats::{self, Layout};
use crate::rules::glob::Glob;

/// These folders hold third-party code or test data. Rule files in them are not the project's, even if git tracks them.
const FOREIGN: [&str; 6] = ["node_modules", ".git", "vendor", "fixtures", "__fixtures__", "testdata"];
/// These names usually mean build output, but source folders use them too. A rule file in them counts only if git
/// tracks it.
const OUTPUT: [&str; 3] = ["dist", "build", "target"];

pub struct Exclusions<'a> {
    pub root: &'a Path,
    /// The session started in this folder. The user means to work there, so neither it nor its parents are skipped.
    start: &'a RepoPath,
    ignore: &'a [Glob],
    git: Ignores,
}

impl<'a> Exclusions<'a> {
    pub fn new(root: &'a Path, start: &'a RepoPath, user: &User, ignore: &'a [Glob]) -> Self {
        Self { root, start, ignore, git: Ignores::new(root, user).starting_in(start) }
    }

    /// Creates the exclusions for a library or a nested clone, to which the project's settings do not apply.
    pub fn of_folder(root: &'a Path, user: &User) -> Self {
        static ROOT: RepoPath = RepoPath::ROOT;
        Self::new(root, &ROOT, user, &[])
    }

    /// See [`Ignores::of_export`].
    pub fn of_export(self) -> Self {
        Self { git: self.git.of_export(), ..self }
    }

    /// Checks whether a folder is closed, which means that no rules are read in it. It assumes that the parent is open,
    /// and does not consult git.
    pub fn is_closed(&self, folder: &RepoPath) -> bool {
        if self.start.is_in(folder) {
            return false;
        }
        let on_disk = folder.under(self.root);
        let is_skill = folder.parent().name() == "skills" && on_disk.join("SKILL.md").exists();
        self.is_foreign(folder) || is_rule_folder(folder) || is_skill || repo::is_linked_worktree(&on_disk)
    }

    pub fn is_foreign(&self, folder: &RepoPath) -> bool {
        FOREIGN.contains(&folder.name()) && !self.start.is_in(folder)
    }

    /// Checks whether only tracked rule files count for a folder.
    ///
    /// It does not matter whether git ignores the rule file itself or a folder such as `.cursor/`. People ignore
    /// generated and personal rules, and hosts still read them.
    pub fn takes_only_tracked(&self, folder: &RepoPath) -> bool {
        let is_output = |above: RepoPath| OUTPUT.contains(&above.name()) && !self.start.is_in(&above);
        folder.chain().any(is_output) || self.git.lists(folder, true)
    }

    /// See [`Ignores::is_tracked`].
    pub fn is_tracked(&self, path: &RepoPath) -> bool {
        self.git.is_tracked(path)
    }

    /// Checks whether a walk skips a folder after entering its parent.
    pub fn skips_folder(&self, folder: &RepoPath) -> bool {
        self.is_closed(folder) || self.takes_only_tracked(folder) && !self.is_tracked(folder)
    }

    /// Checks whether the `ignore` setting lists a file.
    pub fn lists(&self, path: &RepoPath) -> bool {
        lists(self.ignore, path)
    }

    /// Checks whether the `ignore` setting lists a path with no later negated glob that could exempt something below
    /// it.
    pub fn lists_all_of(&self, path: &RepoPath) -> bool {
        let mut after_last_exception = self.ignore.iter().rev().take_while(|glob| !glob.negated);
        after_last_exception.any(|glob| glob.matches(path.as_str()))
    }

    pub fn git_ignores(&self, path: &RepoPath, is_folder: bool) -> bool {
        self.git.is_ignored(path, is_folder)
    }

    /// Returns the project path of the file that a link or an import leads to, or the reason why it may not be read.
    pub fn admit(&self, real: &Path) -> Result<RepoPath, Barred> {
        let path = RepoPath::within(self.root, real).ok_or(Barred::Outside)?;
        let is_folder = real.is_dir();
        if self.is_read_anyway(&path, is_folder) || !self.git_ignores(&path, is_folder) {
            Ok(path)
        } else {
            Err(Barred::Ignored)
        }
    }

    /// A rule file is read even if git ignores it, so a link to it or to its folder exposes nothing new.
    fn is_read_anyway(&self, path: &RepoPath, is_folder: bool) -> bool {
        let governed = if is_folder { governed_from(path) } else { formats::classify(path).map(|(folder, _)| folder) };
        let is_passed_over = |name: &str| name.eq_ignore_ascii_case(".git") || name == "node_modules";
        governed.is_some_and(|folder| !path.as_str().split('/').any(is_passed_over) && !self.git.lists(&folder, true))
    }

    /// Returns every file of the project, except those in git-ignored folders and linked worktrees.
    pub fn files(&self) -> Vec<RepoPath> {
        let mut found = Vec::new();
        let mut folders = vec![RepoPath::ROOT];
        while let Some(folder) = folders.pop() {
            for (name, kind) in files::entries(&folder.under(self.root)) {
                let path = folder.join(&name);
                if !kind.is_dir() {
                    found.push(path);
                } else if self.holds_projects_files(&path) {
                    folders.push(path);
                }
            }
        }
        found.sort_unstable();
        found
    }

    fn holds_projects_files(&self, folder: &RepoPath) -> bool {
        folder.name() != "node_modules"
            && !self.git_ignores(folder, true)
            && !repo::is_linked_worktree(&folder.under(self.root))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Barred {
    Outside,
    Ignored,
}

impl Barred {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Outside => "leaves the project",
            Self::Ignored => "leads to a git-ignored file",
        }
    }
}

/// Returns the folders in which formats keep rules or skills, such as `.cursor/rules` and `.claude/skills`.
fn rule_folders() -> impl Iterator<Item = &'static str> {
    let formats = formats::ALL.into_iter().filter(|format| !matches!(format.layout, Layout::File(_)));
    formats.flat_map(|format| format.locations()).copied()
}

/// Strips `location` from the end of `folder`. For example, `api/.cursor/rules` and `.cursor/rules` give `api`.
fn above(folder: &RepoPath, location: &str) -> Option<RepoPath> {
    let rest = folder.as_str().strip_suffix(location)?;
    if rest.is_empty() || rest.ends_with('/') { RepoPath::new(rest) } else { None }
}

/// A folder of rules or of skills has no nested rules of its own.
fn is_rule_folder(folder: &RepoPath) -> bool {
    rule_folders().any(|location| above(folder, location).is_some())
}

/// Returns the folder that the rules in `folder` govern, if `folder` is a rules folder or is inside one.
fn governed_from(folder: &RepoPath) -> Option<RepoPath> {
    folder.chain().find_map(|step| rule_folders().find_map(|location| above(&step, location)))
}

/// Checks whether the `ignore` globs list a file. The last glob that matches decides.
pub fn lists(ignore: &[Glob], path: &RepoPath) -> bool {
    ignore.iter().rfind(|glob| glob.matches(path.as_str())).is_some_and(|glob| !glob.negated)
}
