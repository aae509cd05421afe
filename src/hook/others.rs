//! This module finds the other checkouts that an event concerns. Each path is checked by the rules of the checkout that
//! git would put it in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::memory::Memory;
use super::request::HookRequest;
use crate::base::{Error, files};
use crate::delivery::Relation;
use crate::effects::{Command, Effects, Reach};
use crate::repo::{Project, RepoPath};

/// The number of other checkouts is limited, because a stack has to be loaded for each.
const MAX_OTHERS: usize = 64;

/// Returns the checkouts that the call may change, the worktrees that it reads from, and the checkouts for which the
/// session has rules or findings.
pub fn find(request: &HookRequest<'_>, memory: &Memory, home: &Project, effects: &Effects) -> Vec<(Project, Relation)> {
    let written = effects.changed.iter().map(|path| (path.as_path(), true));
    let elsewhere = effects.elsewhere.iter().map(|touched| (touched.path.as_path(), touched.writes));
    let commands = effects.commands.iter().filter(|command| command.reach != Reach::Reads);
    let folders: Vec<PathBuf> = commands.flat_map(folders_of).collect();
    let worked_in = folders.iter().map(|folder| (folder.as_path(), true));
    let with_findings = memory.session.checks.paths().map(|(root, _)| (root, true));
    let known = memory.entries().filter_map(|entry| Some((entry.checkout.as_ref()?.root.as_path(), true)));

    let mut others: Vec<(Project, Relation)> = Vec::new();
    let mut looked_at = HashSet::new();
    for (path, may_be_foreign) in written.chain(elsewhere).chain(worked_in).chain(with_findings).chain(known) {
        // One lookup serves all the files of a folder. A folder may itself be a checkout.
        if path == home.root {
            continue;
        }
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        if !looked_at.insert((folder, may_be_foreign)) {
            continue;
        }
        let Some(project) = project_of(folder, request, home) else { continue };
        if project.root == home.root || others.iter().any(|(other, _)| other.root == project.root) {
            continue;
        }
        if others.len() == MAX_OTHERS {
            request.log(&Error::new("a call is about more than 64 checkouts, so the rules of the rest were not read"));
            break;
        }
        if project.is_same_repository(home) {
            others.push((project, Relation::Worktree));
        } else if may_be_foreign {
            others.push((project, Relation::Foreign));
        }
    }
    others
}

/// Returns the folder in which a command starts, and the one to which an option such as `-C` sends it.
pub fn folders_of(command: &Command) -> impl Iterator<Item = PathBuf> {
    [command.folder.as_deref().map(files::tidy), command.workplace()].into_iter().flatten()
}

/// Returns the project that contains a folder. A workspace root without git counts as a project too.
fn project_of(folder: &Path, request: &HookRequest<'_>, home: &Project) -> Option<Project> {
    if let Some(checkout) = Project::containing(folder) {
        return Some(checkout);
    }
    if folder.starts_with(&home.root) {
        return None;
    }
    let mut roots = request.event.roots.iter().map(|root| files::resolve(root));
    let named = roots.find(|root| folder.starts_with(root));
    let root =
        named.or_else(|| folder.ancestors().find(|above| above.join(".inforce").is_dir()).map(Path::to_owned))?;
    Some(Project { root, start: RepoPath::ROOT })
}
