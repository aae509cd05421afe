//! Brings the managed libraries into a project's stack.
//!
//! Their rules are read apart from all others. So no setting, ignore file, index or limit that a user or a project
//! controls has a say in which of them are read.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::exclude::Exclusions;
use super::library::{self, Library};
use super::managed::{self, Machine, ManagedLibrary, ownership};
use super::reader::Reader;
use super::{exceptions, layers};
use crate::base::{Error, User};
use crate::repo::{self, Project};
use crate::rules::{Code, Fault, Layer, Rule, covers_a_remote};

/// Returns the managed libraries that apply in a project, after the `given` ones.
pub fn open(project: &Project, user: &User, given: &[Library], faults: &mut Vec<Fault>) -> Vec<Library> {
    let machine = Machine::this();
    let mut listed = managed::read(&machine, faults);
    // What a command names is newer than the machine's copy, or is meant to be tried in its place.
    listed.retain(|managed| !given.iter().any(|library| library.has_source(&managed.entry.source)));
    if listed.is_empty() && given.is_empty() {
        return Vec::new();
    }
    let remotes = project.git_folders().map(|git| repo::remotes(&git, user)).unwrap_or_default();

    let mut libraries = given.to_vec();
    for mut managed in listed.into_iter().filter(|managed| managed.applies_to(&remotes)) {
        managed.projects.retain(|_, patterns| patterns.iter().any(|pattern| covers_a_remote(pattern, &remotes)));
        let folder = managed.open(&machine).map_err(|error| faults.push(not_in_force(&managed, error))).ok();
        libraries.push(Library::managed(managed, folder));
    }
    for managed in libraries.iter_mut().filter_map(|library| library.managed.as_mut()) {
        let name = repo::remote_name(&managed.entry.source);
        managed.is_this_project = name.is_some_and(|name| remotes.iter().any(|it| it.eq_ignore_ascii_case(&name)));
    }
    libraries
}

pub fn not_in_force(managed: &ManagedLibrary, error: Error) -> Fault {
    let message = format!("the managed library `{}` is not in force: {}", managed.entry.source, error.message);
    let help = error.help.unwrap_or_else(|| format!("an administrator must run `{}`", managed::UPDATE));
    managed.entry.blame(Fault::error(Code::LibraryMissing, message, help))
}

/// Adds the rules of the managed libraries. `chosen` are the names under the `project` setting. They add to the projects
/// that the machine's settings give this repository, and never take their place.
pub fn read(reader: &mut Reader<'_>, libraries: &[Library], chosen: &[String]) {
    for library in libraries {
        let (Some(managed), Some(folder)) = (&library.managed, &library.folder) else { continue };
        let known: Vec<String> = library::project_names(folder).collect();
        let exclusions = Exclusions::of_folder(folder, reader.user).of_export();
        let mut own = Reader::new(&exclusions, reader.user, Vec::new());
        layers::read_library(&mut own, library, library::RULES, Layer::Tenant);
        let mut done = HashSet::new();
        for name in managed.projects.keys().chain(chosen).filter(|name| known.contains(name) && done.insert(*name)) {
            layers::read_library(&mut own, library, &format!("{}/{name}", library::PROJECTS), Layer::Project);
        }
        let (mut rules, faults) = own.finish();
        reader.faults.extend(faults);
        if !library.is_given()
            && let Err(error) = check_files_elsewhere(&rules, folder)
        {
            reader.faults.push(not_in_force(managed, error));
            continue;
        }
        let is_unknown = |name: &&String| !known.contains(name) && !exceptions::mention(&rules, name);
        for name in managed.projects.keys().filter(is_unknown).filter(|_| !library.is_given()) {
            let message = format!("the managed library `{}` has no project `{name}`", managed.entry.source);
            let help = "an administrator must correct `projects`";
            reader.faults.push(managed.entry.blame(Fault::error(Code::LibraryMissing, message, help)));
        }
        for rule in &mut rules {
            rule.is_managed = true;
            rule.is_locked = managed.is_locked;
        }
        reader.rules.extend(rules);
    }
}

/// Checks the files that imports and links lead to. Those in the folders of rules were checked with the library.
fn check_files_elsewhere(rules: &[Rule], library: &Path) -> Result<(), Error> {
    let folders = [library::RULES, library::PROJECTS].map(|name| library.join(name));
    let mut files = rules.iter().map(|rule| &rule.origin.file);
    files.try_for_each(|file| {
        let was_checked = folders.iter().any(|folder| file.starts_with(folder));
        if was_checked { Ok(()) } else { ownership::check_path(file) }
    })
}

/// Keeps one copy of each rule of a library that the user or the project lists too. That is the managed copy if it is
/// final, and otherwise the one that they pinned.
pub fn drop_second_copies(rules: &mut Vec<Rule>, libraries: &[Library]) {
    for managed in libraries.iter().filter(|library| library.managed.is_some()) {
        let is_its_twin = |other: &&Library| other.managed.is_none() && other.is_twin_of(managed);
        for pinned in libraries.iter().filter(is_its_twin) {
            let name_in = |library: &Library, rule: &Rule| {
                let is_of_its_kind = rule.is_managed == library.managed.is_some();
                let name = rule.top().source.strip_prefix(library.entry.source.trim_end_matches('/'))?;
                if is_of_its_kind && name.starts_with('/') { Some(name.to_owned()) } else { None }
            };
            let is_final_in_managed: HashMap<String, bool> =
                rules.iter().filter_map(|rule| Some((name_in(managed, rule)?, rule.is_final))).collect();
            rules.retain(|rule| name_in(pinned, rule).is_none_or(|name| is_final_in_managed.get(&name) != Some(&true)));
            let left: HashSet<String> = rules.iter().filter_map(|rule| name_in(pinned, rule)).collect();
            rules.retain(|rule| name_in(managed, rule).is_none_or(|name| !left.contains(&name)));
        }
    }
}
