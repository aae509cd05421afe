//! A library holds shared rules. It is either a folder that is read live or a git repository pinned to a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::allow::{self, Allowed, SourceKind};
use super::cache::{Cache, State};
use super::exclude::Exclusions;
use super::lock::Lock;
use super::managed::ManagedLibrary;
use super::settings::{self, Listed, Settings};
use super::source;
use crate::base::{Error, Result, User, files, text};
use crate::repo::remote_name;
use crate::rules::{Code, Fault, Layer};

pub const RULES: &str = "rules";
pub const PROJECTS: &str = "projects";
pub const RUBRIC: &str = "documents/review-criteria.md";
pub const ROLE: &str = "roles/reviewer.md";

const FETCH: &str = "run `inforce library fetch`";

#[derive(Debug, Clone)]
pub struct Library {
    pub entry: Listed,
    /// This is `None` if the library is not allowed, not fetched or missing.
    pub folder: Option<PathBuf>,
    /// For a git library, this is the commit in force, or the pinned commit if none is in force.
    pub commit: Option<String>,
    /// This is true if the pinned commit is not on this machine and an earlier copy is used instead.
    pub is_behind: bool,
    /// This is set if the machine's settings or a command put the library in force, and not a user or a project.
    pub managed: Option<ManagedLibrary>,
}

impl Library {
    /// Creates a library that is in force from `folder`.
    pub fn at(entry: &Listed, folder: &Path, commit: Option<&str>) -> Self {
        Self {
            entry: entry.clone(),
            folder: Some(files::resolve(folder)),
            commit: commit.map(str::to_owned),
            is_behind: false,
            managed: None,
        }
    }

    pub fn managed(managed: ManagedLibrary, folder: Option<PathBuf>) -> Self {
        let commit = managed.record.commit.clone();
        Self { entry: managed.entry.clone(), folder, commit, is_behind: false, managed: Some(managed) }
    }

    /// Checks whether a command named the library, so that no settings file lists it.
    pub(super) fn is_given(&self) -> bool {
        self.entry.file.is_empty()
    }

    /// Checks whether the `project` setting could be meant for this library. A user's own library without projects says
    /// nothing about a repository's setting.
    pub(super) fn could_have_the_project(&self) -> bool {
        !self.entry.is_users || self.folder.as_deref().is_some_and(|folder| project_names(folder).next().is_some())
    }

    /// Checks whether this is the library at `source`, by ssh or by https.
    pub fn has_source(&self, source: &str) -> bool {
        let name = |source: &str| remote_name(source).map(|name| name.to_lowercase());
        self.entry.source == source || name(source).is_some_and(|other| name(&self.entry.source) == Some(other))
    }

    /// Checks whether two entries are for one library, though perhaps at different commits.
    pub(super) fn is_twin_of(&self, other: &Self) -> bool {
        self.has_source(&other.entry.source) || self.folder.is_some() && self.folder == other.folder
    }

    /// Returns the limits on the library's links and imports, or `None` if the library is not in force.
    pub(super) fn exclusions(&self, user: &User) -> Option<Exclusions<'_>> {
        let exclusions = Exclusions::of_folder(self.folder.as_ref()?, user);
        Some(if self.commit.is_some() || self.managed.is_some() { exclusions.of_export() } else { exclusions })
    }

    /// Reads one of the library's documents. Returns `None` if it is missing or blank.
    pub fn document(&self, name: &str) -> Result<Option<String>> {
        let nobody = User::with(BTreeMap::new());
        let Some(within) = self.exclusions(&nobody) else { return Ok(None) };
        let written = within.root.join(name);
        let file = files::resolve(&written);
        if file != written && within.admit(&file).is_err() {
            return Err(Error::new("the link leaves the library, or leads to a git-ignored file")
                .in_file(written)
                .help("replace it with the file"));
        }
        Ok(files::read_text(&file)?.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// Checks whether this library is in force, and is the one that another entry names.
    fn stands_in_for(&self, entry: &Listed, allowed: &Allowed<'_>) -> bool {
        let Some(folder) = &self.folder else { return false };
        if source::is_remote(&entry.source) {
            return self.has_source(&entry.source);
        }
        let named = source::folder_of(entry, allowed.project, allowed.user);
        named == *folder || named == source::folder_of(&self.entry, allowed.project, allowed.user)
    }

    /// Checks whether two entries are the same library, as happens when both the user and the project list it.
    fn is_same(&self, other: &Self) -> bool {
        other.folder == self.folder || other.commit.is_some() && other.entry.source == self.entry.source
    }
}

/// Opens every library that the settings list. `tree` holds the project's settings and lock file.
///
/// An entry that cannot be opened is left out if the same library is in force as the user's own, or among `managed`.
pub fn open_all(
    settings: &Settings,
    tree: &Path,
    allowed: &Allowed<'_>,
    managed: &[Library],
    faults: &mut Vec<Fault>,
) -> Vec<Library> {
    let mut libraries: Vec<Library> = Vec::new();
    for entry in &settings.libraries {
        let mut library = Library { entry: entry.clone(), folder: None, commit: None, is_behind: false, managed: None };
        let mut its_faults = Vec::new();
        if source::is_url(&entry.source) {
            open_copy(&mut library, tree, allowed, &mut its_faults);
        } else if let Err(fault) = open_folder(&mut library, tree, allowed) {
            its_faults.push(fault);
        }
        let users = libraries.iter().filter(|earlier| earlier.entry.is_users && library.folder.is_none());
        let managed = managed.iter().filter(|_| library.folder.is_none() || library.is_behind);
        if let Some(stand_in) = managed.chain(users).find(|other| other.stands_in_for(entry, allowed)) {
            faults.extend(its_faults.into_iter().filter(|fault| !fault.is_error()));
            faults.extend(other_commit(&library, stand_in));
            continue;
        }
        faults.extend(its_faults);
        // The project's entry comes later, so its pin wins.
        if library.folder.is_some() {
            libraries.retain(|earlier| !library.is_same(earlier));
        }
        libraries.push(library);
    }
    libraries
}

/// Returns a warning if the user's own copy of a library stands in for another commit, which the project pins.
fn other_commit(pinned: &Library, stand_in: &Library) -> Option<Fault> {
    let (wanted, used) = (pinned.commit.as_ref()?, stand_in.commit.as_ref()?);
    if wanted == used || stand_in.managed.is_some() {
        return None;
    }
    let message = format!(
        "your own copy of the library `{}`, at {}, stands in for the pinned commit {}",
        pinned.entry.source,
        short(used),
        short(wanted)
    );
    Some(pinned.entry.blame(Fault::warning(Code::LibraryBehind, message, FETCH)))
}

fn open_folder(library: &mut Library, tree: &Path, allowed: &Allowed<'_>) -> std::result::Result<(), Fault> {
    let entry = &library.entry;
    if !allowed.has(SourceKind::Library, entry) {
        return Err(allow::not_allowed(SourceKind::Library, entry));
    }
    let on_disk = source::folder_of(entry, allowed.project, allowed.user);
    // A change could weaken a library that is kept in the project, so we read it from the same tree as the project's
    // rules. A library that is only checked out there, as in CI, is in no commit and is read from the disk.
    let as_written = files::tidy(&allowed.user.expand(&entry.source, &allowed.project.root));
    let in_tree = as_written.strip_prefix(&allowed.project.root).ok().map(|rest| files::resolve(&tree.join(rest)));
    let is_in_tree = |folder: &PathBuf| !entry.is_users && folder.starts_with(tree) && folder.is_dir();
    let folder = in_tree.filter(is_in_tree).unwrap_or(on_disk);
    if !folder.is_dir() {
        return Err(missing(entry, "is not a folder on this machine", "put it there, or run `inforce library remove`"));
    }
    library.folder = Some(folder);
    Ok(())
}

/// Opens the cached copy of a git library. A hook never fetches, so if the pinned copy is unavailable, the last copy
/// and its guards stay in force.
fn open_copy(library: &mut Library, tree: &Path, allowed: &Allowed<'_>, faults: &mut Vec<Fault>) {
    let entry = &library.entry.clone();
    if let Err(error) = source::check_url(entry) {
        return faults.push(entry.blame(Fault::from_error(Code::LibrarySource, error)));
    }
    if entry.has_credentials() {
        let message = format!("the URL of the library `{}` holds what may be a password or a token", entry.source);
        let help = format!("{}; revoke a token that was shared", source::HOW_TO_SIGN_IN);
        faults.push(entry.blame(Fault::warning(Code::LibraryCredentials, message, help)));
    }
    let lock = Lock::open(entry, tree, allowed.user);
    library.commit = lock.as_ref().ok().and_then(|lock| lock.pins.get(&entry.unmasked).cloned());
    if let Err(error) = &lock {
        faults.push(Fault::from_error(Code::LibraryMissing, error.clone()));
    }
    if !allowed.has(SourceKind::Library, entry) {
        return faults.push(allow::not_allowed(SourceKind::Library, entry));
    }
    let Ok(cache) = Cache::of(entry, allowed.user) else {
        return faults.push(missing(entry, "is not fetched", FETCH));
    };
    let state = library.commit.as_ref().map_or(State::Absent, |pin| cache.state(pin));
    if state != State::Whole {
        if let Some(last) = cache.last_in_force(allowed.project) {
            let message = format!(
                "the pinned commit of the library `{}` is not fetched, so the last fetched one, {}, stays in force",
                entry.source,
                short(&last)
            );
            faults.push(entry.blame(Fault::error(Code::LibraryBehind, message, FETCH)));
            library.commit = Some(last);
            library.is_behind = true;
        } else if state == State::Damaged {
            let message =
                format!("files of the library `{}` are gone from the cache, and their rules with them", entry.source);
            faults.push(entry.blame(Fault::error(Code::LibraryMissing, message, FETCH)));
        } else {
            return faults.push(missing(entry, "is not fetched", FETCH));
        }
    }
    library.folder = library.commit.as_ref().map(|commit| files::resolve(&cache.copy(commit)));
}

fn missing(entry: &Listed, what: &str, help: &str) -> Fault {
    let message = format!("the library `{}` {what}, so its rules are not in force", entry.source);
    entry.blame(Fault::error(Code::LibraryMissing, message, help))
}

/// Abbreviates a commit hash for display.
pub fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}

pub(super) fn project_names(library: &Path) -> impl Iterator<Item = String> + use<> {
    files::entries(&library.join(PROJECTS)).into_iter().filter(|(_, kind)| !kind.is_file()).map(|(name, _)| name)
}

/// Returns each rules folder of a library, with the layer that it belongs to.
pub(super) fn parts(library: &Path) -> Vec<(String, Layer)> {
    let projects = project_names(library).map(|name| (format!("{PROJECTS}/{name}"), Layer::Project));
    std::iter::once((RULES.to_owned(), Layer::Tenant)).chain(projects).collect()
}

/// Returns the folder, relative to each library, that holds the selected project's rules.
pub fn project_folder(name: Option<&str>, libraries: &[Library]) -> Result<Option<String>> {
    let Some(name) = name else { return Ok(None) };
    let known: BTreeSet<String> =
        libraries.iter().filter_map(|library| library.folder.as_deref()).flat_map(project_names).collect();
    if known.contains(name) {
        return Ok(Some(format!("{PROJECTS}/{name}")));
    }
    // The project may be in a copy that has not been fetched yet, and a fault already reports that.
    if libraries.iter().any(|library| library.folder.is_none() || library.is_behind) {
        return Ok(None);
    }
    let help = if known.is_empty() {
        "no library has a `projects/` folder; add one with `inforce library add`, or unset `project`".to_owned()
    } else {
        format!("the known projects are {}", Vec::from_iter(known).join(", "))
    };
    Err(Error::new(format!("there is no project `{}`", text::one_line(name))).help(help))
}

/// Warns of a `project` in a repository without a library. It is no error, since a company's library may come from
/// managed machines and from `verify --library` alone.
pub(super) fn unused_project(name: &str) -> Fault {
    let message = format!("the project `{}` adds no rules here, since there is no library", text::one_line(name));
    let help = "add one with `inforce library add`, unless it is managed elsewhere or given to `verify --library`";
    Fault::warning(Code::ProjectUnused, message, help).in_file(settings::PROJECT_FILE)
}
