//! Distinguishes a permanently installed program from a launcher, and from a program in a package manager's cache.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{User, files};

/// This script in our npm package starts Node.js in order to start the program.
const LAUNCHER: &str = "inforce.js";

/// Returns the `inforce` that a host would start. Caches are skipped, because `npx` and `uvx` put theirs on `PATH` only
/// for this run.
pub fn on_path(user: &User) -> Option<PathBuf> {
    all_on_path(user).into_iter().find(|found| !is_in_cache(found, user) && !is_in_cache(&files::resolve(found), user))
}

/// Returns the `inforce` that a host would start from any shell. A virtual environment is on `PATH` only while it is
/// active, and a version manager's folder only while that version is selected.
pub fn always_on_path(user: &User) -> Option<PathBuf> {
    let is_passing = |found: &Path| {
        let is_cached = is_in_cache(found, user) || is_in_cache(&files::resolve(found), user);
        let is_of_one_version = is_in_managed_version(found) && !is_launcher(found);
        is_cached || is_of_one_version || environment_of(found).is_some()
    };
    all_on_path(user).into_iter().find(|found| !is_passing(found))
}

pub fn all_on_path(user: &User) -> Vec<PathBuf> {
    let path = user.variable("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.filter_map(|folder| which::which_in_global("inforce", Some(folder)).ok()?.next()).collect()
}

/// Checks whether a program is the npm launcher. npm links to the launcher, whereas pnpm, and npm on Windows, write a
/// small script that names it.
pub fn is_launcher(found: &Path) -> bool {
    let is_small = fs::metadata(found).is_ok_and(|about| about.len() < 64 * 1024);
    files::resolve(found).ends_with(LAUNCHER) || (is_small && mentions(found, LAUNCHER).unwrap_or(false))
}

pub fn mentions(file: &Path, word: &str) -> io::Result<bool> {
    let bytes = files::read(file, files::MAX_FILE)?;
    Ok(memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}

/// Checks whether the program will keep this path until its user removes it.
pub fn lasts(program: &Path, user: &User) -> bool {
    if is_in_cache(program, user) || is_in_managed_version(program) {
        return false;
    }
    if let Some(modules) = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last() {
        // pnpm puts the version into the path, so an upgrade moves the program.
        return is_global(modules) && !program.iter().any(|name| name == ".pnpm");
    }
    // A project's environment may be rebuilt at any time, so it must not supply the hooks of other projects.
    let owner = environment_of(program).and_then(Path::parent);
    !owner.is_some_and(|owner| owner.join(".git").exists() || owner.join("pyproject.toml").exists())
}

/// Checks whether a program would be removed with one version of Node.js or Python, as under
/// `.nvm/versions/node/v22.1.0/`. It recognises the folders of nvm, fnm, Volta, asdf, mise, nodenv, n, nvs, proto and
/// pyenv.
pub fn is_in_managed_version(program: &Path) -> bool {
    const KEEPERS: [&str; 5] = ["versions", "node-versions", "installs", "node", "nvm"];
    let is_version = |name: &str| name.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
    let names: Vec<&str> = program.iter().filter_map(|name| name.to_str()).collect();
    names.windows(3).any(|names| {
        let is_kept = KEEPERS.contains(&names[1]) || names[0] == "installs";
        let is_unpacked_node = names[2].strip_prefix("node-v").is_some_and(is_version);
        (is_kept && is_version(names[2])) || is_unpacked_node
    })
}

/// Checks whether a `node_modules` folder holds global packages. npm uses `lib/node_modules`, or `npm/node_modules` on
/// Windows. Bun and Yarn use `global`.
fn is_global(modules: &Path) -> bool {
    let Some(owner) = modules.parent() else { return false };
    let is_npms = owner.ends_with("lib") || owner.ends_with("npm");
    owner.ends_with("global") || (is_npms && !owner.join("package.json").exists())
}

/// Returns the Python virtual environment that contains this program.
fn environment_of(program: &Path) -> Option<&Path> {
    program.ancestors().nth(2).filter(|folder| folder.join("pyvenv.cfg").is_file())
}

/// Checks whether a program is in a package runner's cache. Settings can move a cache anywhere, so we also recognise it
/// by its layout. The layouts were observed with npm 10, pnpm 12, Bun 1, uv 0.13 and pipx 1.21.
pub fn is_in_cache(program: &Path, user: &User) -> bool {
    let caches = [user.folder_or("XDG_CACHE_HOME", ".cache"), user.home().map(|home| home.join("Library/Caches"))];
    if caches.iter().flatten().any(|cache| program.starts_with(files::resolve(cache))) {
        return true;
    }
    let is_npm_package = program.iter().any(|name| name == "node_modules");
    let is_runners = |name: &str| {
        let runs_npm_packages = name == "_npx" || name == "dlx" || name.trim_start_matches('.').starts_with("bunx-");
        let is_uvs = name.strip_prefix("archive-v").is_some_and(|layout| layout.parse::<u8>().is_ok());
        is_uvs || (runs_npm_packages && is_npm_package)
    };
    if program.iter().filter_map(|name| name.to_str()).any(is_runners) {
        return true;
    }
    // uv puts a cache tag in every environment, even a permanent one, so only a tag above the environment counts.
    let mut above = environment_of(program).into_iter().flat_map(|environment| environment.ancestors().skip(1));
    above.any(|folder| folder.join("CACHEDIR.TAG").is_file())
}
