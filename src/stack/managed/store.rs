//! Changes a machine's copies of its managed libraries. Only one command at a time may do so.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::entries::{self, ManagedLibrary};
use super::machine::Machine;
use super::record::Record;
use crate::base::{Error, Result, User, files, paths, text};
use crate::repo::{self, git::Git};

use crate::stack::{cache, source};

/// A copy is kept for this many milliseconds after it was replaced. A hook may be reading it, and a running session may
/// have been told to read a rule there.
const KEEP_REPLACED: u64 = 7 * 24 * 60 * 60 * 1000;

const ROOTS_HOME: &str = if cfg!(target_os = "macos") { "/var/root" } else { "/root" };

/// With these options ssh asks nothing, and gives up on a server that has stopped answering.
const SSH_OPTIONS: &str = "-o BatchMode=yes -o ConnectTimeout=30 -o ServerAliveInterval=30";

pub struct Store<'a> {
    machine: &'a Machine,
    _lock: files::Lock,
}

/// A draft is a commit that has been fetched but is not in force. Dropping it removes its files.
pub struct Draft {
    pub commit: String,
    pub folder: PathBuf,
    committed_at: Option<u64>,
    scratch: TempDir,
}

impl<'a> Store<'a> {
    /// Creates the machine's folders if need be, and waits for any other command that is changing them.
    ///
    /// From here on, every user can read what this process writes.
    pub fn open(machine: &'a Machine) -> Result<Self> {
        #[cfg(unix)]
        {
            if !machine.is_image && !rustix::process::geteuid().is_root() {
                return Err(Error::new("only root can change the managed libraries, so nothing was changed")
                    .help("run the command with `sudo`, or write an image's files with `--root DIR`"));
            }
            rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
        }
        machine.check_owner(&machine.settings_file())?;
        machine.check_owner(&machine.data_folder.join("libraries"))?;
        create_open_folder(&machine.data_folder)?;
        // Only its owner can open the lock, so no user can hold up an update.
        Ok(Self { machine, _lock: files::lock(&machine.data_folder.join("lock"))? })
    }

    pub fn write_settings(&self, text: &str) -> Result<()> {
        let file = self.machine.settings_file();
        create_open_folder(&self.machine.settings_folder)?;
        files::write_atomically(&file, text)?;
        set_mode(&file, 0o644)
    }

    /// Fetches the newest commit of a library's ref.
    pub fn fetch(&self, library: &ManagedLibrary, user: &User) -> Result<Draft> {
        let entry = &library.entry;
        let folder = self.machine.folder_of(&entry.source);
        self.machine.check_owner(&Record::file(&folder))?;
        create_open_folder(&folder)?;
        let scratch = tempfile::Builder::new().prefix(".fetch-").tempdir_in(&folder);
        let scratch = scratch.map_err(|cause| Error::io("write the copy", &folder, &cause))?;

        let git = unattended(Git::isolated(scratch.path(), &source::SCHEMES), library, user);
        git.run(&["init", "--quiet", "--bare", "--template=", "."])?;
        let commit = cache::download(&git, &entry.source, None, entry.git_ref.as_deref()).map_err(|error| {
            Error::new(format!("cannot fetch `{}`: {}", entry.source, error.message)).help(how_to_reach(&error))
        })?;
        let committed_at = git.committed_at(&commit)?;
        let tree = scratch.path().join("tree");
        repo::write_commit(&git, &commit, &tree)?;
        if !entries::has_rule_folder(&tree) {
            return Err(Error::new(format!("the newest commit of `{}` has no `rules/`", entry.source))
                .help("check the source and the ref"));
        }
        Ok(Draft { commit, folder: files::resolve(&tree), committed_at, scratch })
    }

    /// Puts a draft in force. A copy of the same commit that has been damaged is replaced.
    pub fn accept(&self, library: &ManagedLibrary, draft: Draft, now: u64) -> Result<()> {
        let folder = self.machine.folder_of(&library.entry.source);
        let copy = folder.join(&draft.commit);
        let is_trusted = self.machine.is_image || super::ownership::check_tree(&copy).is_ok();
        if !is_trusted || cache::content_of(&copy) != cache::content_of(&draft.folder) {
            sync_files(&draft.folder)?;
            // The damaged copy is deleted along with the scratch folder.
            let _ = fs::rename(&copy, draft.scratch.path().join("damaged"));
            fs::rename(&draft.folder, &copy).map_err(|cause| Error::io("write the copy", &copy, &cause))?;
        }

        let mut replaced = library.record.replaced.clone();
        replaced.extend(library.record.commit.clone().map(|old| (old, now)));
        replaced.retain(|commit, at| *commit != draft.commit && now.saturating_sub(*at) < KEEP_REPLACED);
        let record = Record {
            commit: Some(draft.commit.clone()),
            committed_at: draft.committed_at,
            updated_at: Some(now),
            attempted_at: Some(now),
            failure: None,
            replaced,
        };
        record.save(&folder)?;
        prune(&folder, &record);
        Ok(())
    }

    /// Records that an update failed. The commit in force stays.
    pub fn note_failure(&self, library: &ManagedLibrary, error: &Error, now: u64) -> Result<()> {
        let folder = self.machine.folder_of(&library.entry.source);
        self.machine.check_owner(&folder)?;
        let failure = Some(text::shorten(&text::one_line(&error.message), 500));
        Record { attempted_at: Some(now), failure, ..library.record.clone() }.save(&folder)
    }

    /// Removes the copies and the record of a library that the settings do not list.
    pub fn forget(&self, source: &str) -> Result<()> {
        let folder = self.machine.folder_of(source);
        match fs::remove_dir_all(&folder) {
            Err(cause) if !files::is_absent(&cause) => Err(Error::io("remove the copies", &folder, &cause)),
            _ => Ok(()),
        }
    }
}

/// Makes git fail where it would ask a question, since a timer has nobody to answer it.
fn unattended<'a>(git: Git<'a>, library: &ManagedLibrary, user: &User) -> Git<'a> {
    let own_ssh = user.variable("GIT_SSH_COMMAND").and_then(|command| command.into_string().ok());
    let mut ssh = format!("{} {SSH_OPTIONS}", own_ssh.as_deref().unwrap_or("ssh"));
    if let Some(key) = &library.deploy_key {
        ssh += &format!(" -o IdentitiesOnly=yes -i {}", text::shell_word(&paths::shown(key)));
    }
    let git = git
        .with("GIT_SSH_COMMAND", ssh)
        .with("GIT_TERMINAL_PROMPT", "0")
        .with("GIT_ASKPASS", "")
        .with("GCM_INTERACTIVE", "never")
        .with("GIT_HTTP_LOW_SPEED_LIMIT", "1")
        .with("GIT_HTTP_LOW_SPEED_TIME", "120");
    // `sudo` may keep the caller's HOME. Git would follow that user's settings, and a credential helper might write
    // there. The timer has neither, so a source that works now must work without them.
    if is_root_in_anothers_home(user) {
        return git.with("HOME", ROOTS_HOME).with("XDG_CONFIG_HOME", Path::new(ROOTS_HOME).join(".config"));
    }
    git
}

#[cfg(unix)]
fn is_root_in_anothers_home(user: &User) -> bool {
    let is_roots = |home: PathBuf| home.metadata().is_ok_and(|about| std::os::unix::fs::MetadataExt::uid(&about) == 0);
    rustix::process::geteuid().is_root() && !user.home().is_some_and(is_roots)
}

#[cfg(not(unix))]
fn is_root_in_anothers_home(_: &User) -> bool {
    false
}

fn how_to_reach(error: &Error) -> &'static str {
    if error.message.contains("Host key verification failed") {
        return "put the server's key in /etc/ssh/ssh_known_hosts; an unknown key is never accepted";
    }
    "check the source and the ref; root needs access of its own, such as by `--deploy-key FILE`"
}

/// Writes a copy's files to the disk. After a power cut, the record must not name a copy of empty files.
fn sync_files(copy: &Path) -> Result<()> {
    for file in files::below(copy, usize::MAX).iter().filter(|file| !file.is_symlink()) {
        let synced = fs::OpenOptions::new().write(true).open(file).and_then(|opened| opened.sync_all());
        synced.map_err(|cause| Error::io("write the copy", file, &cause))?;
    }
    Ok(())
}

/// Removes the copies that the record does not name, and what a killed command left. What cannot be removed now is
/// tried again by the next update.
fn prune(folder: &Path, record: &Record) {
    files::remove_abandoned_drafts(folder);
    for (name, kind) in files::entries(folder) {
        let is_kept = record.commit.as_ref() == Some(&name) || record.replaced.contains_key(&name);
        if kind.is_dir() && !is_kept {
            let _ = fs::remove_dir_all(folder.join(name));
        }
    }
}

fn create_open_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::io("create the folder", folder, &cause))?;
    set_mode(folder, 0o755)
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
        .map_err(|cause| Error::io("let every user read the file", path, &cause))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> Result<()> {
    Ok(())
}
