//! Names the rule files that a sparse checkout keeps off the disk.

use std::collections::BTreeSet;

use super::exclude::Exclusions;
use super::request::Request;
use crate::repo::{Entry, Index, Project, RepoPath};
use crate::rules::formats::{self, Layout, own};
use crate::rules::{Code, Fault};

pub fn find(project: &Project, exclusions: &Exclusions<'_>, request: &Request) -> Vec<Fault> {
    let Some(git) = project.git_folders().filter(|git| git.may_be_sparse()) else { return Vec::new() };
    let is_absent = |path: &RepoPath| path.under(&project.root).symlink_metadata().is_err();
    // Such a repository has a large git index. A tool call reads it only if a rule file that was found earlier has
    // disappeared.
    if request.focus.is_some() && !request.files.iter().any(is_absent) {
        return Vec::new();
    }
    let Some(index) = Index::open(&git) else { return Vec::new() };
    let mut faults = BTreeSet::new();
    for entry in index.entries().filter(Entry::is_skipped) {
        let Some(path) = entry.path().filter(|path| may_hold_rules(path)).and_then(RepoPath::new) else { continue };
        let Some(hidden) = hidden_at(&path, entry.is_folder()) else { continue };
        let is_in_use =
            !is_absent(&hidden.governed) && !hidden.governed.chain().any(|folder| exclusions.is_closed(&folder));
        if is_in_use && is_absent(&path) && !exclusions.lists(&path) {
            faults.insert(hidden.fault());
        }
    }
    faults.into_iter().collect()
}

/// Filters paths cheaply, so that most entries of a large index need no further work.
fn may_hold_rules(path: &str) -> bool {
    path.starts_with('.') || path.contains("/.") || path.ends_with(".md")
}

struct Hidden {
    governed: RepoPath,
    /// This file or folder has to be checked out again.
    path: RepoPath,
    is_folder: bool,
    /// This is false if we cannot tell whether it holds rules. For example, a sparse index has one entry for all of
    /// `.github/` and does not list its contents.
    is_certain: bool,
}

fn hidden_at(path: &RepoPath, is_folder: bool) -> Option<Hidden> {
    // Our own folder has the settings and the lock file too.
    let our_name = own::FOLDER.split('/').next()?;
    if let Some(ours) = path.chain().find(|step| step.name() == our_name) {
        return Some(Hidden { governed: ours.parent(), path: ours, is_folder: true, is_certain: true });
    }
    if is_folder {
        return hidden_in_folder(path);
    }
    let (governed, format) = formats::classify(path)?;
    let location = format.locations().iter().map(|location| governed.join(location)).find(|top| path.is_in(top))?;
    Some(Hidden { governed, path: location, is_folder: !matches!(format.layout, Layout::File(_)), is_certain: true })
}

fn hidden_in_folder(folder: &RepoPath) -> Option<Hidden> {
    folder.parent().chain().find_map(|governed| {
        let locations = formats::ALL.iter().flat_map(|format| format.locations());
        let mut locations = locations.map(|location| governed.join(location));
        let location = locations.find(|location| folder.is_in(location) || location.is_in(folder))?;
        Some(Hidden { governed, path: folder.clone(), is_folder: true, is_certain: folder.is_in(&location) })
    })
}

impl Hidden {
    fn fault(&self) -> Fault {
        let help = if self.is_folder || self.path.parent() != self.governed {
            let folder = if self.is_folder { self.path.clone() } else { self.path.parent() };
            format!("run `git sparse-checkout add {folder}` at the project's root")
        } else {
            format!("run `git sparse-checkout add /{}`", self.path)
        };
        let fault = if self.is_certain {
            Fault::error(
                Code::SparseCheckout,
                "the sparse checkout leaves this out, so its rules are not in force",
                help,
            )
        } else {
            Fault::warning(
                Code::UnreadSparse,
                "the sparse checkout leaves this out, with any rules that it holds",
                help,
            )
        };
        fault.in_file(self.path.as_str())
    }
}
