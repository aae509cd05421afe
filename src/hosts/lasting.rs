//! Gives hook entries a program that is native, and that will still be there next month.
//!
//! An entry fails open, so one that named a file in the cache of `npx` or `uvx` would one day stop
//! delivering without a word. From such a place `install` copies the program to the user's data folder.
//! The copy keeps one path through upgrades, and goes with the last entry that names it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::program::Program;
use super::setup::{Level, Setup};
use super::{ALL, Host, Place};
use crate::base::stored::{self, Stored};
use crate::base::{Error, Result, User, files, text, user};
use crate::repo::Project;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The script of our npm package, which starts Node.js in order to start the program.
const LAUNCHER: &str = "inforce.js";

/// One run of `install` or `uninstall`, as far as it concerns the copy.
pub struct Lasting<'a> {
    place: Place<'a>,
    level: Level,
    dry_run: bool,
    /// Whether the entries that this run writes call the copy.
    is_wanted: bool,
    is_copied: bool,
}

/// What the entries are to call.
pub struct Choice {
    pub program: Program,
    /// Why a project's entries are not fit to be committed.
    pub warning: Option<Error>,
}

/// What became of the copy, or would in a dry run.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub file: PathBuf,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Copied,
    Removed,
}

impl<'a> Lasting<'a> {
    pub fn new(place: Place<'a>, level: Level, dry_run: bool) -> Self {
        Self { place, level, dry_run, is_wanted: false, is_copied: false }
    }

    /// Chooses the program, and copies it if need be. It comes before any entry, so a failure changes none.
    pub fn provide(&mut self) -> Result<Choice> {
        let user = self.place.user;
        let found = if self.level == Level::Project { on_path(user) } else { None };
        let is_launcher = found.as_deref().is_some_and(is_launcher);
        if let Some(found) = found
            && !is_launcher
        {
            if Store::of(user).is_ok_and(|store| store.holds(&found)) {
                self.keep_copy()?;
            }
            return Ok(Choice { program: Program::on_path(), warning: None });
        }
        let program = self.own_program()?;
        let warning = match self.level {
            Level::User => None,
            Level::Project => Some(not_shared(&program, is_launcher)),
        };
        Ok(Choice { program, warning })
    }

    /// Removes a copy that no entry needs any more. It comes after the entries of `hosts` were changed.
    pub fn settle(self, hosts: &[&'static Host]) -> Result<Option<Outcome>> {
        let Ok(store) = Store::of(self.place.user) else { return Ok(None) };
        let outcome = |action| Some(Outcome { file: store.program(), action });
        let is_there = store.record_file().exists();
        let is_needed = (self.dry_run && self.is_wanted) || (is_there && self.is_needed(&store, hosts)?);
        if is_needed {
            return Ok(if self.is_copied { outcome(Action::Copied) } else { None });
        }
        if !is_there {
            return Ok(None);
        }
        if !self.dry_run {
            store.remove()?;
        }
        Ok(if self.is_copied { None } else { outcome(Action::Removed) })
    }

    /// The running program by its absolute path, or its copy.
    fn own_program(&mut self) -> Result<Program> {
        let user = self.place.user;
        let current = files::resolve(&Program::current()?);
        let is_the_copy = Store::of(user).is_ok_and(|store| store.holds(&current));
        if !is_the_copy && lasts(&current, user) {
            return Program::absolute(user);
        }
        let program = Program::at(&Store::of(user)?.program())?;
        self.keep_copy()?;
        Ok(program)
    }

    /// Makes the copy equal to the running program, and notes a project that comes to depend on it.
    fn keep_copy(&mut self) -> Result<()> {
        let store = Store::of(self.place.user)?;
        let current = Program::current()?;
        let mut record = store.record()?;
        self.is_wanted = true;
        self.is_copied = !are_equal(&current, &store.program());
        if self.dry_run {
            return Ok(());
        }
        if self.level == Level::Project {
            record.projects.insert(self.place.project.root.clone());
        }
        store.fill(&current, self.is_copied, record)
    }

    fn is_needed(&self, store: &Store, hosts: &[&'static Host]) -> Result<bool> {
        let user = self.place.user;
        // Then it is the user's `inforce`, which the entries of any project may call.
        if all_on_path(user).iter().any(|found| store.holds(found)) {
            return Ok(true);
        }
        let mut projects = vec![(self.place.project.root.clone(), Level::User)];
        projects.extend(store.record()?.projects.into_iter().map(|root| (root, Level::Project)));
        for (root, level) in projects {
            let project = Project::find(&root);
            let is_this_run = level == self.level && root == self.place.project.root;
            for host in ALL {
                let would_change = self.dry_run && is_this_run && hosts.iter().any(|other| other.name() == host.name());
                if !would_change && may_call(host, Place::new(&project, user), level, store) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

impl Outcome {
    /// A line for the user.
    pub fn describe(&self, user: &User, dry_run: bool) -> String {
        let file = user.abbreviate(&self.file);
        match (self.action, dry_run) {
            (Action::Copied, false) => format!("Copied the program to {file}, where it lasts. The entries call that."),
            (Action::Copied, true) => format!("Would copy the program to {file}, where it lasts."),
            (Action::Removed, false) => format!("Removed {file}, which no entry calls any more."),
            (Action::Removed, true) => format!("Would remove {file}, which no entry would call any more."),
        }
    }
}

/// For `status`: what is wrong with the program of installed entries, though it is there for now.
/// Installing again mends each of these.
pub fn fault(program: &Program, user: &User) -> Option<String> {
    let file = user.program(&program.0)?;
    let called = if *program == Program::on_path() { on_path(user) } else { Some(file.clone()) };
    let Some(called) = called.filter(|called| !is_in_cache(&files::resolve(called), user)) else {
        return Some(format!("its hooks call {}, which is in a cache and will vanish", file.display()));
    };
    let store = Store::of(user).ok().filter(|store| store.holds(&called))?;
    let copied = store.record().ok()?.release;
    if copied.is_empty() || numbers(&copied) >= numbers(VERSION) {
        return None;
    }
    Some(format!("its hooks call a copy of inforce {copied}, and this is {VERSION}"))
}

/// Settings that cannot be read may hold such an entry, if they mention the copy at all.
fn may_call(host: &'static Host, place: Place<'_>, level: Level, store: &Store) -> bool {
    match Setup::plan(host, place, level, None, false) {
        Ok(removal) => removal.installed.is_some_and(|program| store.holds(Path::new(&program.0))),
        Err(error) => error.file.is_some_and(|file| mentions(Path::new(&file), "inforce").unwrap_or(true)),
    }
}

fn not_shared(program: &Program, is_launcher: bool) -> Error {
    let folder = Path::new(&program.0).parent().unwrap_or(Path::new(""));
    let message = if is_launcher {
        "`inforce` on PATH is npm's launcher, too slow for a hook, so the entries name this machine's binary"
    } else {
        "inforce is not on PATH, so the entries name this machine's binary"
    };
    let folder = text::shell_word(&folder.to_string_lossy());
    Error::new(message).help(format!("before you commit them, put {folder} first on PATH and install again"))
}

/// The `inforce` that a host would start. `npx` and `uvx` put their cache on `PATH` for this one run.
fn on_path(user: &User) -> Option<PathBuf> {
    all_on_path(user).into_iter().find(|found| !is_in_cache(found, user) && !is_in_cache(&files::resolve(found), user))
}

fn all_on_path(user: &User) -> Vec<PathBuf> {
    let path = user.variable("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.filter_map(|folder| which::which_in_global("inforce", Some(folder)).ok()?.next()).collect()
}

/// npm links to the launcher. pnpm, and npm on Windows, write a small script that names it.
fn is_launcher(found: &Path) -> bool {
    let is_small = fs::metadata(found).is_ok_and(|about| about.len() < 64 * 1024);
    files::resolve(found).ends_with(LAUNCHER) || (is_small && mentions(found, LAUNCHER).unwrap_or(false))
}

fn mentions(file: &Path, word: &str) -> io::Result<bool> {
    let bytes = files::read(file, files::MAX_FILE)?;
    Ok(memchr::memmem::find(&bytes, word.as_bytes()).is_some())
}

/// Whether the program keeps this path until its user removes it.
fn lasts(program: &Path, user: &User) -> bool {
    if is_in_cache(program, user) {
        return false;
    }
    if let Some(modules) = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last() {
        // pnpm puts the version into the path, so an upgrade moves the program.
        return is_global(modules) && !program.iter().any(|name| name == ".pnpm");
    }
    // A project's environment is rebuilt at will, and must not supply the hooks of other projects.
    let owner = environment_of(program).and_then(Path::parent);
    !owner.is_some_and(|owner| owner.join(".git").exists() || owner.join("pyproject.toml").exists())
}

/// npm's folder is `lib/node_modules`, or `npm/node_modules` on Windows. Bun and Yarn use `global`.
fn is_global(modules: &Path) -> bool {
    let Some(owner) = modules.parent() else { return false };
    let is_npms = owner.ends_with("lib") || owner.ends_with("npm");
    owner.ends_with("global") || (is_npms && !owner.join("package.json").exists())
}

/// The virtual environment of Python that holds this program.
fn environment_of(program: &Path) -> Option<&Path> {
    program.ancestors().nth(2).filter(|folder| folder.join("pyvenv.cfg").is_file())
}

/// Settings can move each runner's cache anywhere, so it is also told by its layout.
/// Seen with npm 10, pnpm 12, Bun 1, uv 0.13 and pipx 1.21.
fn is_in_cache(program: &Path, user: &User) -> bool {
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
    // uv tags every environment, lasting or not, so only a tag above it counts.
    let mut above = environment_of(program).into_iter().flat_map(|environment| environment.ancestors().skip(1));
    above.any(|folder| folder.join("CACHEDIR.TAG").is_file())
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).take(3).map(|number| number.parse().unwrap_or(0)).collect()
}

fn are_equal(program: &Path, copy: &Path) -> bool {
    let can_run = which::which_global(copy).is_ok();
    can_run && matches!((fs::read(program), fs::read(copy)), (Ok(program), Ok(copy)) if program == copy)
}

/// The folder of the copy.
struct Store {
    folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The version of inforce that was copied.
    release: String,
    /// The roots of the projects whose entries may name the copy.
    projects: BTreeSet<PathBuf>,
    /// How many folders were created to hold this file, counted from its own.
    created: usize,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

impl Store {
    fn of(user: &User) -> Result<Self> {
        let data = user::needed(user.folder_or("XDG_DATA_HOME", ".local/share"))?;
        Ok(Self { folder: data.join("inforce") })
    }

    fn program(&self) -> PathBuf {
        self.folder.join("bin").join(format!("inforce{}", std::env::consts::EXE_SUFFIX))
    }

    fn record_file(&self) -> PathBuf {
        self.folder.join("copy.json")
    }

    fn holds(&self, program: &Path) -> bool {
        program.is_absolute() && files::resolve(program) == files::resolve(&self.program())
    }

    fn record(&self) -> Result<Record> {
        stored::load(&self.record_file())
    }

    /// A failure leaves the earlier copy, or nothing.
    fn fill(&self, source: &Path, must_copy: bool, mut record: Record) -> Result<()> {
        let missing = self.folder.ancestors().take_while(|folder| !folder.exists()).count();
        record.created = record.created.max(missing);
        record.release = VERSION.to_owned();
        let program = self.program();
        let is_new = !program.exists();
        let copied = if must_copy { replace(source, &program) } else { Ok(()) };
        let done = copied
            .map_err(|cause| Error::io("copy the program to a lasting place", &program, &cause))
            .and_then(|()| stored::save(&self.record_file(), &record));
        if done.is_err() && is_new {
            let _ = fs::remove_file(&program);
            self.remove_empty_folders(missing);
        }
        done
    }

    fn remove(&self) -> Result<()> {
        let created = self.record()?.created;
        let _ = fs::remove_file(set_aside(&self.program()));
        for file in [self.program(), self.record_file()] {
            match fs::remove_file(&file) {
                Err(cause) if !files::is_absent(&cause) => return Err(Error::io("remove the file", &file, &cause)),
                _ => {}
            }
        }
        self.remove_empty_folders(created);
        Ok(())
    }

    fn remove_empty_folders(&self, created: usize) {
        let _ = fs::remove_dir(self.folder.join("bin"));
        for folder in self.folder.ancestors().take(created) {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// A hook that starts meanwhile gets the whole old program, or the whole new one.
fn replace(source: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".inforce-").suffix(".tmp").tempfile_in(folder)?;
    io::copy(&mut File::open(source)?, draft.as_file_mut())?;
    #[cfg(unix)]
    draft.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    draft.as_file().sync_all()?;
    let draft = draft.into_temp_path();
    // Windows replaces no program that runs, as our MCP server may, but lets it be renamed.
    let is_set_aside = cfg!(windows) && fs::rename(copy, set_aside(copy)).is_ok();
    let placed = draft.persist(copy).map_err(|failed| failed.error);
    if placed.is_err() && is_set_aside {
        let _ = fs::rename(set_aside(copy), copy);
    }
    placed
}

fn set_aside(copy: &Path) -> PathBuf {
    copy.with_extension("old")
}
