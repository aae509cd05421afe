//! This module finds the checkout that a session works in.

use std::path::{Path, PathBuf};

use super::memory::Memory;
use super::request::HookRequest;
use crate::base::files;
use crate::delivery::{Cause, EventKind, Fact, MAIN, Session};
use crate::ledger;
use crate::repo::{self, Project, RepoPath};

/// Returns the checkout in which the session started, or another checkout of that repository if the agent has moved
/// there. Also returns a fact to record if the session is starting or has lost its folder.
pub fn find(request: &HookRequest<'_>, memory: &Memory) -> (Project, Option<Fact>) {
    let (project, fact) = started_in(request, memory);
    let cwd = &request.event.cwd;
    if *cwd != project.start_folder()
        && let Some(other) = Project::containing(cwd)
        && other.root != project.root
        && other.is_same_repository(&project)
    {
        return (other, fact);
    }
    (project, fact)
}

fn started_in(request: &HookRequest<'_>, memory: &Memory) -> (Project, Option<Fact>) {
    let session = &memory.session;
    let is_start = matches!(request.event.kind, EventKind::Start(Cause::New | Cause::Resume)) && memory.name == MAIN;
    let starts_anew = is_start && !memory.context.is_fresh;
    let folder = match &session.folder {
        Some(folder) if !starts_anew => folder,
        _ => return start(request),
    };
    let is_there = if session.has_git { repo::is_checkout(&session.root) } else { session.root.is_dir() };
    if is_there {
        return (Project::find(folder), None);
    }

    let old =
        Project { root: session.root.clone(), start: RepoPath::within(&session.root, folder).unwrap_or_default() };
    let Some(root) = new_root(request, session) else { return (old, None) };
    let start = if old.start.under(&root).is_dir() { old.start } else { RepoPath::ROOT };
    let project = Project { root, start };
    let moved = Fact::Moved { folder: project.start_folder(), root: project.root.clone() };
    (project, Some(moved))
}

fn start(request: &HookRequest<'_>) -> (Project, Option<Fact>) {
    let folder = start_folder(request);
    let project = Project::find(&folder);
    let started = Fact::Started {
        host: request.host.name().to_owned(),
        session: request.event.session.clone(),
        folder,
        root: project.root.clone(),
        at: ledger::now(),
        has_git: repo::is_checkout(&project.root),
        repository: Some(project.digest()),
        branch: project.branch(),
    };
    (project, Some(started))
}

/// Returns the folder that the session started in. A hook's working directory follows the agent's `cd`, so the host's
/// environment variable is preferred if it has one.
fn start_folder(request: &HookRequest<'_>) -> PathBuf {
    let cwd = &request.event.cwd;
    match request.host.about.start_variable.and_then(|name| request.user.folder(name)) {
        Some(named) if files::resolve(cwd).starts_with(Project::find(&named).root) => named,
        _ => cwd.clone(),
    }
}

/// Finds where the agent works after the session's checkout has been removed or renamed.
fn new_root(request: &HookRequest<'_>, session: &Session) -> Option<PathBuf> {
    // A host may still report the old path, but the working directory that it starts us in follows a rename.
    let cwd = &request.event.cwd;
    let folder = if cwd.is_dir() { files::resolve(cwd) } else { std::env::current_dir().ok()? };
    if let Some(checkout) = Project::containing(&folder) {
        return Some(checkout.root);
    }
    if session.has_git && session.root.is_dir() {
        return None;
    }
    let has_rules =
        |folder: &&Path| [".inforce", "AGENTS.md", "CLAUDE.md"].iter().any(|name| folder.join(name).exists());
    let beside_the_old = folder.ancestors().find(|above| above.parent() == session.root.parent());
    beside_the_old.filter(has_rules).or_else(|| folder.ancestors().find(has_rules)).map(Path::to_owned)
}
