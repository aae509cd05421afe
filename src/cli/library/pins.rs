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
    /// Only show where it would move.
    Compare,
}

/// What a command found, over all of its libraries.
#[derive(Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    /// The pins that were left short of their newest commit.
    pub behind: Vec<Behind>,
    /// What is wrong in the commits that are new.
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
    /// One library that cannot be had does not stop the others.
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
            // An update needs the old commit only for its diff, and goes on if a forced push has taken it away.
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

/// Pins what was fetched. Whoever adds or fetches a library also allows it; an update does not.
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
