//! This module says which projects may be named today.
//!
//! An administrator may add a library for every project, and limit it with `remote` later. The personal projects that it
//! covered meanwhile then leave the record at once, and not only when their sessions grow old.

use crate::delivery::{LibraryUse, UsedLibrary};
use crate::hook::library_use;
use crate::stack::managed::{self, Machine, ManagedLibrary};

pub struct Reach(Vec<ManagedLibrary>);

impl Reach {
    pub fn of_this_machine() -> Self {
        Self(managed::read(&Machine::this(), &mut Vec::new()))
    }

    /// Checks whether a project used a library that has not been limited to other repositories since.
    pub fn covers(&self, project: &LibraryUse) -> bool {
        project.libraries.iter().any(|used| !self.now_leaves_out(used, project))
    }

    fn now_leaves_out(&self, used: &UsedLibrary, project: &LibraryUse) -> bool {
        let is_that_library = |listed: &&ManagedLibrary| library_use::name_of(&listed.entry.source) == used.name;
        let entries: Vec<&ManagedLibrary> = self.0.iter().filter(is_that_library).collect();
        let applies = entries.iter().any(|listed| listed.applies_to(project.repository.as_slice()));
        used.is_managed && !entries.is_empty() && !applies
    }
}
