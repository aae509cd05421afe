//! Interprets a library's `source`, which is either a folder or a URL that is safe to give to git.

use std::path::{Path, PathBuf};

use super::settings::Listed;
use crate::base::{Error, Result, User, files};
use crate::repo::Project;

pub const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// Checks whether git would treat the source as anything but a plain path. We may still reject such a source.
pub fn is_url(source: &str) -> bool {
    is_remote(source) || source.starts_with('-') || source.ends_with(".git")
}

/// Checks for the form `scheme://...` or `host:path`. Such a source is never treated as a folder, even if one has that
/// name.
pub fn is_remote(source: &str) -> bool {
    source.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))
}

/// Refuses a source or a ref that git could take for an option or for a command to run.
pub fn check_url(entry: &Listed) -> Result<()> {
    let source = entry.unmasked.as_str();
    let (scheme, address) = source.split_once("://").unwrap_or(("ssh", source));
    let is_safe = SCHEMES.contains(&scheme)
        && !source.contains("::")
        && !source.contains(char::is_control)
        && !address.split(['@', ':']).any(|part| part.starts_with('-'));
    let is_plain = |name: &String| !name.starts_with(['-', '+']) && !name.contains([':', '*']);
    if is_safe && entry.git_ref.as_ref().is_none_or(is_plain) {
        return Ok(());
    }
    let help = "use a folder, or an https, ssh, git or file URL with a plain branch or tag";
    Err(Error::new(format!("`{}` is not a library source that is safe to give to git", entry.source)).help(help))
}

/// This help text tells the user what to do instead of putting credentials in a URL.
pub const HOW_TO_SIGN_IN: &str =
    "leave the user name, password and query out of the URL, and let git sign in by a credential helper or an SSH key";

/// Resolves a source that is a path. A user's entry is relative to the user's settings folder, and a project's entry to
/// `root`.
fn on_disk(entry: &Listed, root: &Path, user: &User) -> PathBuf {
    let users_folder = if entry.is_users { user.config() } else { None };
    files::resolve(&user.expand(&entry.source, users_folder.as_deref().unwrap_or(root)))
}

/// Returns the folder of a library. If a linked worktree has no `../rules` next to it, the path is resolved from the
/// main checkout.
pub fn folder_of(entry: &Listed, project: &Project, user: &User) -> PathBuf {
    let folder = on_disk(entry, &project.root, user);
    if folder.is_dir() { folder } else { on_disk(entry, &project.main_checkout(), user) }
}

/// Returns the address to give to git for a source. `root` is the project's root.
pub fn address(entry: &Listed, root: &Path, user: &User) -> Result<String> {
    check_url(entry)?;
    if is_remote(&entry.source) {
        return Ok(entry.unmasked.clone());
    }
    let folder = on_disk(entry, root, user);
    // A clone can hold a whole bare repository, with git settings of its own.
    if !entry.is_users && folder.starts_with(root) {
        return Err(Error::new(format!("the git repository `{}` is among the project's own files", entry.source))
            .help("keep it outside the project, or keep its rules in a plain folder"));
    }
    Ok(folder.display().to_string())
}

/// Converts a source that the user typed to the form in which the settings store it.
///
/// A project's folders are stored relative to its root, and the user's as absolute paths.
pub fn as_stored(typed: &str, is_users: bool, project: &Project, user: &User) -> String {
    let folder = files::tidy(&user.expand(typed, &project.start_folder()));
    if is_remote(typed) || is_url(typed) && !folder.is_dir() {
        return typed.to_owned();
    }
    if is_users || Path::new(typed).is_absolute() {
        return folder.display().to_string();
    }
    if project.start.is_root() || typed.starts_with('~') {
        return typed.to_owned();
    }
    files::relative(&project.root, &folder)
}
