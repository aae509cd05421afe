//! Checks who can read, run and replace the files that every user's hooks depend on.
//!
//! Only Unix modes are understood. On Windows a new file inherits the rights of its folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::super::program::Program;
use super::{System, Tree};
use crate::base::{Error, Result, User, files, paths};

const READ: u32 = 0o004;
const RUN: u32 = 0o001;

/// Returns a file's owner and mode.
#[cfg(unix)]
fn rights(path: &Path) -> Option<(u32, u32)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|about| (about.uid(), about.mode()))
}

#[cfg(not(unix))]
fn rights(_path: &Path) -> Option<(u32, u32)> {
    None
}

/// Checks whether root owns a file, and nobody else can write it.
pub fn is_only_roots(path: &Path) -> bool {
    rights(path).is_none_or(|(owner, mode)| owner == 0 && mode & 0o022 == 0)
}

/// Fails unless root runs this. Some hosts skip a file of any other owner, so the right to write it is not enough.
pub fn need_administrator() -> Result<()> {
    #[cfg(unix)]
    if !rustix::process::geteuid().is_root() {
        let error = Error::new("only root can change the managed hooks");
        return Err(error.help("run this again with `sudo`, or write the files elsewhere with `--root DIR`"));
    }
    Ok(())
}

/// Creates one folder that everyone can enter, whatever the umask.
pub fn create_public_folder(folder: &Path) -> Result<()> {
    let failed = |cause: std::io::Error| Error::io("create the folder", folder, &cause);
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o755);
    builder.create(folder).map_err(failed)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).map_err(failed)?;
    Ok(())
}

/// Returns the program that managed entries will call: the one that is named, or else this one.
pub fn choose_program(named: Option<&str>, tree: &Tree, user: &User) -> Result<Program> {
    let is_for_windows = tree.system == System::Windows;
    if cfg!(windows) && !is_for_windows {
        return Err(Error::new("on Windows, only the files for Windows can be written").help("leave out `--os`"));
    }
    let example = if is_for_windows { r"'C:\Program Files\inforce\inforce.exe'" } else { "/usr/local/bin/inforce" };
    let help = format!("give its path on the target machines, as in `--program {example}`");
    let Some(named) = named else {
        if tree.system != System::CURRENT {
            return Err(Error::new(format!("the program's path on {} is not known", tree.system.title())).help(help));
        }
        let program = Program::absolute(user)?;
        let path = Path::new(&program.0);
        return Ok(if path.starts_with(tree.top()) && tree.root.is_some() {
            Program(tree.final_path(path))
        } else {
            program
        });
    };
    let path = if is_for_windows { named.replace('\\', "/") } else { named.to_owned() };
    let is_absolute = if is_for_windows { path.get(1..3) == Some(":/") } else { path.starts_with('/') };
    let name = path.rsplit('/').next().unwrap_or_default();
    let cause = if !is_absolute {
        "is not an absolute path"
    } else if !name.contains("inforce") {
        "has no `inforce` in its file name, by which an uninstall knows our entries"
    } else if name.ends_with(".exe") != is_for_windows {
        "must end with `.exe` for Windows, and only there"
    } else {
        return Ok(Program(path));
    };
    Err(Error::new(format!("the program `{named}` {cause}")).help(help))
}

/// Returns the reasons why other users could not rely on the program. `is_named` says that it was given by its path.
pub fn program_warnings(program: &Program, is_named: bool, tree: &Tree) -> Vec<Error> {
    const HELP: &str = "put it where only root can write, such as /usr/local/bin, and install again from there";
    let in_tree = tree.locate(&program.0);
    let (file, tree) = match &tree.root {
        Some(_) if in_tree.exists() => (in_tree, tree),
        // Another package may bring the program.
        Some(_) if is_named => return Vec::new(),
        _ => (PathBuf::from(&program.0), &Tree::THIS_MACHINE),
    };
    let warning = |message: String| Error::new(message).in_file(&file).help(HELP);
    if !file.is_file() {
        return vec![warning("the program does not exist, so the hooks do nothing".to_owned())];
    }
    let mut warnings = Vec::new();
    if let Some(closed) = closed_to_others(&file, RUN, tree) {
        warnings.push(warning(format!("other users cannot run the program, because of the mode of {closed}")));
    }
    if let Some(open) = open_to_others(&file, tree) {
        warnings.push(warning(format!("a user other than root could replace the program, through {open}")));
    }
    warnings
}

/// Returns the reasons why users could not read a settings file, or could change it. We keep the rights of a file or a
/// folder that was there before.
pub fn file_warnings(file: &Path, tree: &Tree) -> Vec<Error> {
    let mut warnings = Vec::new();
    if let Some(closed) = closed_to_others(file, READ, tree) {
        let error = Error::new(format!("other users cannot read the hooks, because of the mode of {closed}"));
        warnings.push(error.in_file(file).help("give the file mode 644, and each folder above it 755"));
    }
    if let Some(open) = open_to_others(file, tree) {
        let error = Error::new(format!("a user other than root could change the hooks, through {open}"));
        warnings.push(error.in_file(file).help("give that to root, and let nobody else write it"));
    }
    warnings
}

/// Returns a file and the folders above it, both as they are named and after following links.
fn way_to(file: &Path, tree: &Tree) -> Vec<PathBuf> {
    let real = files::resolve(file);
    let is_inside = |path: &&Path| path.starts_with(tree.top()) && (tree.root.is_none() || *path != tree.top());
    file.ancestors().chain(real.ancestors()).filter(is_inside).map(Path::to_owned).collect()
}

/// Returns the outermost file or folder that keeps other users from using a file in the `needed` way.
fn closed_to_others(file: &Path, needed: u32, tree: &Tree) -> Option<String> {
    let is_closed = |path: &&PathBuf| {
        let needed = if path.is_dir() { RUN } else { needed };
        rights(path).is_some_and(|(_, mode)| mode & needed == 0)
    };
    way_to(file, tree).iter().rfind(is_closed).map(|path| paths::shown(path))
}

/// Returns the first file or folder through which a user other than root could replace a file. Anyone may own a tree
/// for another machine, because a package sets the owners when it is installed.
fn open_to_others(file: &Path, tree: &Tree) -> Option<String> {
    const STICKY: u32 = 0o1000;
    let is_open = |path: &&PathBuf| {
        let Some((owner, mode)) = rights(path) else { return false };
        let is_shared = mode & 0o022 != 0 && !(path.is_dir() && mode & STICKY != 0);
        is_shared || (owner != 0 && tree.root.is_none())
    };
    way_to(file, tree).iter().find(is_open).map(|path| paths::shown(path))
}
