//! Checks that only root can change a file. Otherwise one user could write the rules of every other.
//!
//! On Windows the folders are ones that only an administrator may write, and their access lists are not read.

use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};

use crate::base::{Error, Result, files, paths, text};

/// Linux also gives up on a path after following this many links.
const MAX_LINKS: u8 = 40;

/// Checks an absolute path, each folder above it, and each folder on the way through its links. The path need not
/// exist, since only root could create it.
pub fn check_path(path: &Path) -> Result<()> {
    let mut links_left = MAX_LINKS;
    follow(PathBuf::new(), path, &mut links_left).map(drop)
}

/// Checks a folder and all that is in it. The folders above it, and the files that its links lead to, need their own check.
pub fn check_tree(top: &Path) -> Result<()> {
    let Some(about) = metadata(top)? else { return Ok(()) };
    check_one(top, &about)?;
    if about.is_dir() {
        for (name, _) in files::entries(top) {
            check_tree(&top.join(name))?;
        }
    }
    Ok(())
}

/// Goes from the checked folder `done` along `rest`, one name at a time, and returns where that leads.
fn follow(mut done: PathBuf, rest: &Path, links_left: &mut u8) -> Result<PathBuf> {
    for part in rest.components() {
        match part {
            Component::CurDir => continue,
            Component::ParentDir => drop(done.pop()),
            _ => done.push(part),
        }
        let Some(about) = metadata(&done)? else { continue };
        check_one(&done, &about)?;
        if !about.is_symlink() {
            continue;
        }
        let too_many = || Error::new("the links lead in a circle").in_file(&done).help("remove the link");
        *links_left = links_left.checked_sub(1).ok_or_else(too_many)?;
        let target = fs::read_link(&done).map_err(|cause| Error::io("read the link", &done, &cause))?;
        done.pop();
        done = follow(done, &target, links_left)?;
    }
    Ok(done)
}

fn metadata(path: &Path) -> Result<Option<Metadata>> {
    match path.symlink_metadata() {
        Ok(about) => Ok(Some(about)),
        Err(cause) if files::is_absent(&cause) => Ok(None),
        Err(cause) => {
            let help = "an administrator must let every user read it, and the folders above it";
            Err(Error::io("reach the file", path, &cause).help(help))
        }
    }
}

fn check_one(path: &Path, about: &Metadata) -> Result<()> {
    let Some((cause, command)) = flaw(about) else { return Ok(()) };
    let shown = paths::shown(path);
    let help = format!("an administrator must check what it holds, then run `{command} {}`", text::shell_word(&shown));
    Err(Error::new(format!("{shown} {cause}")).in_file(path).help(help))
}

/// Returns what is wrong with a file's owner or mode, and the command that fixes it.
#[cfg(unix)]
fn flaw(about: &Metadata) -> Option<(&'static str, &'static str)> {
    use std::os::unix::fs::MetadataExt;
    if about.uid() != 0 {
        return Some(("is not owned by root", "chown -h root"));
    }
    // The mode of a link means nothing. On Linux, an access list that lets someone write shows in the group's bits.
    if !about.is_symlink() && about.mode() & 0o022 != 0 {
        return Some(("can be written by others than root", "chmod go-w"));
    }
    None
}

#[cfg(not(unix))]
fn flaw(_: &Metadata) -> Option<(&'static str, &'static str)> {
    None
}
