//! This module lists the libraries of the machine, of the user, and of the projects that the user has worked in.

use std::collections::HashSet;

use super::checkouts::Checkout;
use crate::base::User;
use crate::delivery::{LibraryUse, UsedLibrary};
use crate::fleet::record::{self, Label};
use crate::hook::library_use;
use crate::ledger::tally::Tally;
use crate::query::managed::ManagedStatus;
use crate::repo::Project;
use crate::stack::cache::Cache;
use crate::stack::library::Library;
use crate::stack::managed::Machine;
use crate::stack::{Request, Stack};

const DAY: u64 = 24 * 60 * 60 * 1000;

/// `checkouts` start with the last one used, and `tallies` end with the last session.
pub fn of(user: &User, checkouts: &[Checkout], tallies: &[Tally], now: u64) -> Vec<record::Library> {
    let mut libraries: Vec<_> =
        ManagedStatus::all(&Machine::this(), &mut Vec::new()).into_iter().map(managed).collect();

    let everywhere = Stack::load(&Project::none(user), user, &Request { skips_managed: true, ..Request::default() });
    libraries.extend(everywhere.libraries.iter().map(|library| listed(library, None, user)));

    // Each repository is described once, by the clone that was used last.
    let mut described = HashSet::new();
    for Checkout { stack, library_use } in checkouts {
        if described.insert(&library_use.repository) {
            let own = stack.libraries.iter().filter(|library| library.managed.is_none() && !library.entry.is_users);
            libraries.extend(own.map(|library| listed(library, Some(library_use), user)));
        }
    }
    for Tally { library_use, .. } in tallies.iter().rev() {
        if described.insert(&library_use.repository) {
            for used in library_use.libraries.iter().filter(|used| !used.is_managed) {
                libraries.push(record::Library { clone_is_gone: true, ..undated(used, Some(library_use)) });
            }
        }
    }

    for library in &mut libraries {
        library.age_days = library.updated_at.map(|at| now.saturating_sub(at) / DAY);
    }
    libraries
}

fn managed(status: ManagedStatus) -> record::Library {
    record::Library {
        name: library_use::name_of(&status.source).into(),
        git_ref: status.git_ref.map(Label::from),
        scope: record::Library::MANAGED.into(),
        repository: None,
        in_force: status.in_force,
        commit: status.commit.map(Label::from),
        committed_at: status.committed_at,
        updated_at: status.updated_at,
        age_days: None,
        failed_at: if status.failure.is_some() { status.attempted_at } else { None },
        clone_is_gone: false,
    }
}

/// Describes a library of a project's settings, or without `project` one of the user's.
fn listed(library: &Library, project: Option<&LibraryUse>, user: &User) -> record::Library {
    let mut described = undated(&library_use::as_used(library), project);
    if let (Some(commit), Ok(cache)) = (&library.commit, Cache::of(&library.entry, user)) {
        described.committed_at = cache.committed_at(commit);
        described.updated_at = cache.fetched_at(commit).map(crate::ledger::millis);
    }
    described
}

fn undated(used: &UsedLibrary, project: Option<&LibraryUse>) -> record::Library {
    record::Library {
        name: used.name.as_str().into(),
        git_ref: used.git_ref.as_deref().map(Label::from),
        scope: if project.is_some() { record::Library::PROJECT } else { record::Library::USER }.into(),
        repository: project.and_then(|project| project.repository.as_deref()).map(Label::from),
        in_force: used.is_in_force,
        commit: used.commit.as_deref().map(Label::from),
        committed_at: None,
        updated_at: None,
        age_days: None,
        failed_at: None,
        clone_is_gone: false,
    }
}
