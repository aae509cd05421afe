//! Asks our models of the hosts what they would load in a scratch folder.
//!
//! A model says what a host loads, but not why. With only one or two files in the folder, the reason is clear.

use std::{fs, io};

use super::subject::nobody;
use crate::base::files;
use crate::hosts::{self, Host, Place};
use crate::repo::{Project, RepoPath};

/// Returns how many bytes of the first named file each host loads, in a project that contains only these files.
pub fn bytes_loaded(names: &[&str], size: usize, start: &str) -> io::Result<[usize; hosts::ALL.len()]> {
    let scratch = tempfile::tempdir()?;
    let project = Project { root: files::resolve(scratch.path()), start: RepoPath::new(start).unwrap_or_default() };
    fs::create_dir_all(project.start_folder())?;
    // Each file gets a letter of its own, since a host may load equal files once.
    for (name, letter) in names.iter().zip('a'..) {
        let file = project.root.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&project.root))?;
        fs::write(file, letter.to_string().repeat(size))?;
    }
    let user = nobody();
    let first = project.root.join(names[0]);
    Ok(hosts::ALL.map(|host| {
        let loaded = host.native(Place::new(&project, &user)).at_start();
        loaded.iter().find(|loaded| loaded.file == first).map_or(0, |loaded| loaded.text.len())
    }))
}

/// Returns the hosts that load the first of these files.
pub fn readers(names: &[&str], start: &str) -> io::Result<Vec<&'static Host>> {
    let loaded = hosts::ALL.into_iter().zip(bytes_loaded(names, 1, start)?);
    Ok(loaded.filter(|(_, bytes)| *bytes > 0).map(|(host, _)| host).collect())
}
