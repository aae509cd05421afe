//! These functions access files without hanging, running out of memory or leaving a file half written.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use tempfile::NamedTempFile;

use super::{Error, Result};

/// We read no rule or settings file larger than this. Claude Code 2.1 stops at the same size.
pub const MAX_FILE: u64 = 4 * 1024 * 1024;

const DRAFT_PREFIX: &str = ".inforce-";
const DRAFT_SUFFIX: &str = ".tmp";

/// Linux also gives up on a path after following this many links.
const MAX_LINKS: u8 = 40;

/// This is true on platforms whose disks usually ignore letter case.
pub const FOLDS_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// Checks whether letter case is ignored in paths. For an unusual disk, set `INFORCE_FOLD_CASE` to 1 or 0 to override
/// the platform's default.
pub fn folds_case() -> bool {
    static FOLDS: LazyLock<bool> = LazyLock::new(|| match std::env::var("INFORCE_FOLD_CASE").as_deref() {
        Ok("1") => true,
        Ok("0") => false,
        _ => FOLDS_CASE,
    });
    *FOLDS
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused, not waited for.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let irregular = || io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file");
    let file = match unblocking().read(true).open(path) {
        // Windows reports this error when the path is a folder.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && path.is_dir() => return Err(irregular()),
        opened => opened?,
    };
    let about = file.metadata()?;
    if !about.is_file() {
        return Err(irregular());
    }
    if about.len() > limit {
        let cause = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    // One spare byte lets a single call both fill the buffer and show that the file has ended.
    let mut bytes = vec![0; about.len() as usize + 1];
    let got = (&file).read(&mut bytes)?;
    bytes.truncate(got);
    if got as u64 != about.len() {
        file.take(limit).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Returns the lines of a log of any size. There are no lines if the path is not a regular file.
pub fn lines(path: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let file =
        unblocking().read(true).open(path).ok().filter(|file| file.metadata().is_ok_and(|about| about.is_file()));
    file.into_iter().flat_map(|file| io::BufRead::split(io::BufReader::new(file), b'\n')).map_while(io::Result::ok)
}

/// Returns the decoded text of a file, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read_text_checked(path)?.map(|(text, _)| text))
}

/// Reads a file as [`read_text`] does, and also says whether any bytes were invalid.
pub fn read_text_checked(path: &Path) -> Result<Option<(String, bool)>> {
    let bytes = match read(path, MAX_FILE) {
        Ok(bytes) => bytes,
        Err(cause) if is_absent(&cause) => return Ok(None),
        Err(cause) => return Err(Error::io("read the file", path, &cause)),
    };
    let decoded = super::text::Decoded::new(&bytes);
    let text = decoded.normalized().map_err(|error| error.in_file(path))?;
    Ok(Some((text, decoded.has_invalid_bytes)))
}

pub fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Returns options that never block on opening, and that create a file which only this user may read.
pub fn unblocking() -> OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).mode(0o600);
    }
    options
}

/// Creates a folder, and those above it, for this user only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file in one step, through a symlink to its target, keeping its owner and mode.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    replace(&resolve(path), bytes.as_ref(), 0o666).map_err(|cause| Error::io("write the file", path, &cause))
}

/// Replaces a file as [`write_atomically`] does. Everyone can read a new file, whatever the umask.
pub fn write_public(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let real = resolve(path);
    let write = || {
        #[cfg(unix)]
        let is_new = !real.exists();
        replace(&real, bytes.as_ref(), 0o644)?;
        #[cfg(unix)]
        if is_new {
            fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
        }
        Ok(())
    };
    write().map_err(|cause: io::Error| Error::io("write the file", path, &cause))
}

/// Replaces a file in one step. A new file or folder is readable only by this user.
pub fn write_private(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    create_private_folder(path.parent().unwrap_or(path))
        .and_then(|()| replace(path, bytes.as_ref(), 0o600))
        .map_err(|cause| Error::io("write the file", path, &cause))
}

/// Replaces a private file in one step, without waiting for the disk. Use it for data that a hook writes often and can
/// afford to lose in a crash.
pub fn replace_unsynced(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    let draft = NamedTempFile::new_in(folder);
    let mut draft = draft.or_else(|_| create_private_folder(folder).and_then(|()| NamedTempFile::new_in(folder)))?;
    draft.write_all(bytes)?;
    draft.persist(file).map(drop).map_err(|failed| failed.error)
}

/// Creates a file with all of its bytes, or not at all. Returns false and changes nothing if the name is taken.
pub fn create_new(path: &Path, bytes: impl AsRef<[u8]>) -> Result<bool> {
    let failed = |cause: io::Error| Error::io("write the file", path, &cause);
    let mut draft = draft_beside(path, 0o666).map_err(failed)?;
    fill(&mut draft, bytes.as_ref()).map_err(failed)?;
    match draft.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(refused) => Err(failed(refused.error)),
    }
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let mut draft = draft_beside(path, mode)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // Only root may give a file away; for anyone else the owner is already right.
            let _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
    }
    fill(&mut draft, bytes)?;
    draft.persist(path).map(drop::<File>).map_err(|failed| failed.error)
}

/// Creates an empty temporary file in the folder of `path`. The file is removed again unless it is persisted.
#[cfg_attr(not(unix), allow(unused_variables))]
fn draft_beside(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let draft = builder.prefix(DRAFT_PREFIX).suffix(DRAFT_SUFFIX).tempfile_in(folder)?;
    // The lock ends with this process, and so tells a live draft from an abandoned one. Some disks have no locks.
    let _ = draft.as_file().try_lock();
    Ok(draft)
}

/// Removes the temporary files that a killed command left in a folder, and returns their names.
pub fn remove_abandoned_drafts(folder: &Path) -> Vec<String> {
    let mut removed = Vec::new();
    for (name, kind) in entries(folder) {
        let random = name.strip_prefix(DRAFT_PREFIX).and_then(|rest| rest.strip_suffix(DRAFT_SUFFIX));
        let is_draft = random.is_some_and(|random| random.len() == 6 && random.chars().all(char::is_alphanumeric));
        if !is_draft || !kind.is_file() {
            continue;
        }
        let draft = folder.join(&name);
        let is_in_use =
            File::open(&draft).is_ok_and(|file| matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)));
        if !is_in_use && fs::remove_file(&draft).is_ok() {
            removed.push(name);
        }
    }
    removed
}

fn fill(draft: &mut NamedTempFile, bytes: &[u8]) -> io::Result<()> {
    draft.write_all(bytes)?;
    draft.as_file().sync_all()
}

/// A lock is held until this value is dropped or the process ends.
#[must_use]
pub struct Lock {
    _file: File,
}

/// Takes the lock at `path`, waiting for any other process that holds it. The lock is an empty file in one of this
/// user's folders.
///
/// A command holds a lock while it reads, changes and writes a file. A hook only reads such files, so it takes no lock.
pub fn lock(path: &Path) -> Result<Lock> {
    let take = || {
        let file = open_lock(path)?;
        file.lock()?;
        Ok(Lock { _file: file })
    };
    take().map_err(|cause| Error::io("take the lock", path, &cause))
}

/// Opens the empty file of a lock, creating it if need be. The lock is not taken yet.
pub fn open_lock(path: &Path) -> io::Result<File> {
    create_private_folder(path.parent().unwrap_or(path))?;
    unblocking().write(true).create(true).open(path)
}

/// Removes `.` and `..` without looking at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Returns the relative path from `folder` to `target`, with `/` between its parts. Both arguments must be absolute and
/// free of `.` and `..`.
pub fn relative(folder: &Path, target: &Path) -> String {
    let shared = folder.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..".into());
    let down = target.iter().skip(shared).map(|name| name.to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// Returns where a write to `path` would land. Symlinks are followed, even to a file that does not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    let mut links_left = MAX_LINKS;
    let followed = follow_links(PathBuf::new(), path, &mut links_left);
    // On platforms that ignore case, the system also corrects the letter case of the part that exists.
    if FOLDS_CASE
        && let Some((above, real)) =
            followed.ancestors().find_map(|above| Some((above, dunce::canonicalize(above).ok()?)))
        && let Ok(new) = followed.strip_prefix(above)
    {
        return real.components().chain(new.components()).collect();
    }
    followed
}

/// Goes from the resolved folder `done` along `rest`, one name at a time.
fn follow_links(mut done: PathBuf, rest: &Path, links_left: &mut u8) -> PathBuf {
    for part in rest.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(done.pop()),
            _ => done.push(part),
        }
        if *links_left > 0
            && let Ok(target) = fs::read_link(&done)
        {
            *links_left -= 1;
            done.pop();
            done = follow_links(done, &target, links_left);
        }
    }
    done
}

/// Returns the entries of a folder, sorted by name. A folder that cannot be listed has none.
pub fn entries(folder: &Path) -> Vec<(String, fs::FileType)> {
    let mut found: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.file_type().ok()?)))
        .collect();
    found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    found
}

/// Returns up to `most` files below a folder. It does not enter `.git` or links to folders.
pub fn below(folder: &Path, most: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop()
        && found.len() < most
    {
        for (name, kind) in entries(&folder) {
            if !kind.is_dir() {
                found.push(folder.join(name));
            } else if name != ".git" {
                folders.push(folder.join(name));
            }
        }
    }
    found.truncate(most);
    found
}

/// Makes `link` point at `target`, which is relative to the link's folder unless it is absolute.
pub fn link(target: &Path, link: &Path) -> Result<()> {
    let folder = link.parent().unwrap_or(link);
    #[cfg(unix)]
    let make = || std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    let make = || {
        if folder.join(target).is_dir() {
            std::os::windows::fs::symlink_dir(target, link)
        } else {
            std::os::windows::fs::symlink_file(target, link)
        }
    };
    fs::create_dir_all(folder).and_then(|()| make()).map_err(|cause| Error::io("create the link", link, &cause))
}
