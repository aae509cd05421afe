//! Fetches the libraries that `verify --library` names. They apply as managed ones do, whatever the repository says.

use crate::base::{Error, Result, files};
use crate::query::Site;
use crate::stack::cache::Cache;
use crate::stack::library::{self, Library};
use crate::stack::managed::ManagedLibrary;
use crate::stack::settings::Listed;
use crate::stack::source;

pub fn fetch_all(written: &[String], site: &Site) -> Result<Vec<Library>> {
    let mut libraries: Vec<Library> = Vec::new();
    for library in written.iter().map(|written| fetch(written, site)) {
        let library = library?;
        match libraries.iter().find(|earlier| earlier.has_source(&library.entry.source)) {
            None => libraries.push(library),
            Some(earlier) if earlier.commit == library.commit => {}
            Some(_) => {
                return Err(Error::new(format!("`--library` names `{}` at two commits", library.entry.source))
                    .help("run `verify` once for each"));
            }
        }
    }
    Ok(libraries)
}

/// Fetches the newest commit of a library, which is written as `SOURCE` or `SOURCE#REF`. An older copy never stands in.
fn fetch(written: &str, site: &Site) -> Result<Library> {
    let Site { project, user, project_name } = site;
    let (typed, git_ref) = match written.rsplit_once('#') {
        Some((url, name)) if source::is_url(url) => (url, Some(name.to_owned())),
        _ => (written, None),
    };
    if typed.trim().is_empty() || git_ref.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return Err(Error::new("the source or the ref of `--library` is empty").help("write it as `URL` or `URL#REF`"));
    }
    let entry = Listed { git_ref, ..Listed::new(source::as_stored(typed, true, project, user), true) };
    let mut managed = ManagedLibrary { is_locked: true, ..ManagedLibrary::new(entry.clone()) };
    // Whoever names the library may also say which of its projects this repository is.
    managed.projects.extend(project_name.iter().map(|name| (name.clone(), Vec::new())));

    let mut folder = source::folder_of(&entry, project, user);
    if source::is_url(&entry.source) {
        source::check_url(&entry)?;
        let cache = Cache::of(&entry, user)?;
        let remedy = "check the source and the ref, and give git access; without the library nothing is checked";
        let commit = cache.fetch(&entry, None, &project.root, user).map_err(|error| error.help(remedy))?;
        folder = cache.copy(&commit);
        managed.record.commit = Some(commit);
    }
    let has_rules = |name: &&str| !files::below(&folder.join(name), 1).is_empty();
    if ![library::RULES, library::PROJECTS].iter().any(has_rules) {
        return Err(Error::new(format!("the library `{}` has no rules", entry.source))
            .help("name a git URL, or a folder that holds `rules/`"));
    }
    Ok(Library::managed(managed, Some(files::resolve(&folder))))
}
