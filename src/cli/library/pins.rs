//! Fetches libraries, and keeps or moves their pins.

use serde::Serialize;

use super::changes::{self, Change};
use crate::base::{Error, Result};
use crate::checks;
use crate::cli::out::Out;
use crate::query::Site;
use crate::rules::Fault;
use crate::stack::allow::{Allowed, SourceKind};
use crate::stack::cache::Cache;
use crate::stack::library::Library;
use crate::stack::lock::Lock;
use crate::stack::settings::Listed;
use crate::stack::{self, source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    Keep,
    Move,
    /// The command only shows where the pin would move.
    Compare,
}

/// This collects what a command found across all of its libraries.
#[derive(Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    /// These pins were left behind their library's newest commit.
    pub behind: Vec<Behind>,
    /// These faults were found in the new commits.
    pub faults: Vec<Fault>,
    pub has_failed: bool,
}

#[derive(Serialize)]
pub struct Behind {
    pub library: String,
    pub pinned: Option<String>,
    pub newest: String,
}

impl Outcome {
    /// Fetches and pins each library. One that cannot be fetched does not stop the others.
    pub fn bring_all(&mut self, site: &Site, entries: &[&Listed], pin: Pin, out: &mut Out) {
        for entry in entries {
            if let Err(error) = self.fetch(site, entry, pin, out).and_then(|library| settle(site, &library, pin)) {
                out.error(&error);
                self.has_failed = true;
            }
        }
    }

    /// Gets the copy that `pin` asks for. Nothing but the cache changes.
    pub fn fetch(&mut self, site: &Site, entry: &Listed, pin: Pin, out: &mut Out) -> Result<Library> {
        let (root, user) = (&site.project.root, &site.user);
        if !source::is_url(&entry.source) {
            return live_folder(site, entry);
        }
        source::check_url(entry)?;
        let cache = Cache::of(entry, user)?;
        let pinned = Lock::open(entry, root, user)?.pins.remove(&entry.unmasked);
        if let Some(commit) = &pinned {
            let repaired = cache.repair(entry, commit, root, user);
            // An update needs the old commit only for its diff, and continues if a force push has removed it.
            if pin == Pin::Keep {
                return repaired.map(|()| Library::at(entry, &cache.copy(commit), Some(commit)));
            }
        }
        let newest = cache.fetch(entry, None, root, user)?;
        let library = Library::at(entry, &cache.copy(&newest), Some(&newest));
        if pinned.as_ref() == Some(&newest) {
            return Ok(library);
        }
        if let Some(commit) = &pinned {
            self.changes.extend(changes::between(&entry.source, &cache.copy(commit), &cache.copy(&newest), out));
        }
        self.faults.extend(stack::faults_of_library(&library, user, checks::faults));
        if pin == Pin::Compare {
            self.behind.push(Behind { library: entry.source.clone(), pinned, newest });
        }
        Ok(library)
    }
}

fn live_folder(site: &Site, entry: &Listed) -> Result<Library> {
    let folder = source::folder_of(entry, &site.project, &site.user);
    if !folder.is_dir() {
        return Err(Error::new(format!("the library `{}` is not a folder", entry.source))
            .help("name a folder that holds `rules/`, or a git URL"));
    }
    Ok(Library::at(entry, &folder, None))
}

/// Pins what was fetched. Adding or fetching a library also allows it, but updating does not.
pub fn settle(site: &Site, library: &Library, pin: Pin) -> Result<()> {
    if pin == Pin::Compare {
        return Ok(());
    }
    let entry = &library.entry;
    if let Some(commit) = &library.commit {
        let mut lock = Lock::open(entry, &site.project.root, &site.user)?;
        let before = lock.pins.insert(entry.unmasked.clone(), commit.clone());
        if before.as_ref() != Some(commit) {
            lock.save()?;
        }
        Cache::of(entry, &site.user)?.note_pinned(commit, &site.project)?;
    }
    if pin == Pin::Keep && !entry.is_users {
        Allowed::new(&site.project, &site.user).grant(&[(SourceKind::Library, entry)])?;
    }
    Ok(())
}
