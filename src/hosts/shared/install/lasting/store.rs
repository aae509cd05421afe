//! Manages the copy of the program in the user's data folder, and the record of which projects depend on it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::stored::{self, Stored};
use crate::base::{Error, Result, User, files, user};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Represents the folder that holds the copy.
pub struct Store {
    folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// This version of inforce was copied.
    pub release: String,
    /// The entries of the projects with these roots may name the copy.
    pub projects: BTreeSet<PathBuf>,
    /// We created this many folders to hold the record, counting upwards from its own folder.
    created: usize,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

impl Store {
    pub fn of(user: &User) -> Result<Self> {
        let data = user::needed(user.folder_or("XDG_DATA_HOME", ".local/share"))?;
        Ok(Self { folder: data.join("inforce") })
    }

    pub fn program(&self) -> PathBuf {
        self.folder.join("bin").join(format!("inforce{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn record_file(&self) -> PathBuf {
        self.folder.join("copy.json")
    }

    pub fn holds(&self, program: &Path) -> bool {
        program.is_absolute() && files::resolve(program) == files::resolve(&self.program())
    }

    pub fn record(&self) -> Result<Record> {
        stored::load(&self.record_file())
    }

    /// Copies the program if needed, and saves the record. A failure leaves the earlier copy, or nothing.
    pub fn fill(&self, source: &Path, must_copy: bool, mut record: Record) -> Result<()> {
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

    pub fn remove(&self) -> Result<()> {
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

pub fn are_equal(program: &Path, copy: &Path) -> bool {
    let can_run = which::which_global(copy).is_ok();
    can_run && matches!((fs::read(program), fs::read(copy)), (Ok(program), Ok(copy)) if program == copy)
}

/// Replaces the copy atomically, so a hook that starts meanwhile gets either the whole old program or the whole new
/// one.
fn replace(source: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".inforce-").suffix(".tmp").tempfile_in(folder)?;
    io::copy(&mut File::open(source)?, draft.as_file_mut())?;
    #[cfg(unix)]
    draft.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    draft.as_file().sync_all()?;
    let draft = draft.into_temp_path();
    // Windows cannot replace a running program, such as our MCP server, but it can rename one.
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
