//! This module finds the checkouts that use a library today. It looks only where an agent has worked or the user has
//! used a switch, and never searches the disk.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::iter;
use std::path::PathBuf;

use crate::base::User;
use crate::delivery::LibraryUse;
use crate::hook::library_use;
use crate::ledger::history::Past;
use crate::ledger::switch_receipts::SwitchReceipt;
use crate::repo::{Project, RepoPath};
use crate::stack::{Request, Stack};

pub struct Checkout {
    /// The stack has the libraries and the rules of the root folder.
    pub stack: Stack,
    pub library_use: LibraryUse,
}

/// Returns those that were used at or after `since`, the last one first. One worktree stands for its whole clone.
pub fn find(user: &User, sessions: &[Past], receipts: &[SwitchReceipt], since: u64) -> Vec<Checkout> {
    let mut roots: Vec<(u64, PathBuf)> = receipts.iter().map(|receipt| (receipt.at, receipt.root.clone())).collect();
    for past in sessions.iter().filter(|past| past.updated_at >= since) {
        let session = past.session();
        let elsewhere = session.sharing.into_keys().flatten();
        roots.extend(iter::once(session.root).chain(elsewhere).map(|root| (past.updated_at, root)));
    }
    roots.retain(|(at, root)| *at >= since && root.is_dir());
    roots.sort_by_key(|(at, _)| Reverse(*at));

    let mut checkouts = Vec::new();
    let mut seen = HashSet::new();
    for (_, root) in roots {
        let project = Project { root, start: RepoPath::ROOT };
        if !seen.insert(project.digest()) {
            continue;
        }
        let stack = Stack::load(&project, user, &Request::default());
        let library_use = library_use::of(&stack, user);
        if !library_use.is_empty() {
            checkouts.push(Checkout { stack, library_use });
        }
    }
    checkouts
}
