//! This module reads a file's size, times and inode, which show whether the file has changed.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// This is longer than one tick of any disk's clock that has fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(50);
/// FAT records times in steps of two seconds.
const COARSE_TICK: Duration = Duration::from_secs(3);

/// Times are counted from the start of Unix time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stat {
    pub size: u64,
    pub modified: Duration,
    /// Any write sets this time, and no program can set it back. On Windows it is the same as `modified`.
    pub changed: Duration,
    pub inode: u64,
}

impl Stat {
    #[cfg(unix)]
    pub fn of(about: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self {
            size: about.len(),
            modified: time(about.mtime(), about.mtime_nsec() as u32),
            changed: time(about.ctime(), about.ctime_nsec() as u32),
            inode: about.ino(),
        }
    }

    #[cfg(not(unix))]
    pub fn of(about: &Metadata) -> Self {
        let modified = about.modified().map(since_epoch).unwrap_or_default();
        Self { size: about.len(), modified, changed: modified, inode: 0 }
    }

    /// Returns `None` if there is no such file. A link is not followed.
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self::of(&path.symlink_metadata().ok()?))
    }

    /// Hashes all the fields into one number.
    pub fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    /// Returns false while a second write could still fall in the same tick, and so leave the stamp as it is.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let tick = if self.changed.subsec_nanos() > 0 { FINE_TICK } else { COARSE_TICK };
        since_epoch(now) > self.changed + tick
    }
}

/// Returns the stamp of a file, or `None` if there is no such file.
pub fn stamp_at(path: &Path) -> Option<u64> {
    Some(Stat::at(path)?.stamp())
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

#[cfg(unix)]
fn time(seconds: i64, nanoseconds: u32) -> Duration {
    Duration::new(u64::try_from(seconds).unwrap_or_default(), nanoseconds)
}

/// This holds a folder open, so that the system can look up its files without walking each file's whole path.
pub struct OpenFolder {
    #[cfg(unix)]
    handle: rustix::fd::OwnedFd,
    #[cfg(not(unix))]
    path: std::path::PathBuf,
}

#[cfg(unix)]
impl OpenFolder {
    pub fn open(path: &Path) -> Option<Self> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        Some(Self { handle: rustix::fs::open(path, flags, Mode::empty()).ok()? })
    }

    /// The name `.` stands for the folder itself. A link is not followed.
    #[allow(clippy::unnecessary_cast)] // The types of these fields differ between systems.
    pub fn stat(&self, name: &str) -> Option<Stat> {
        let about = rustix::fs::statat(&self.handle, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW).ok()?;
        Some(Stat {
            size: about.st_size as u64,
            modified: time(about.st_mtime as i64, about.st_mtime_nsec as u32),
            changed: time(about.st_ctime as i64, about.st_ctime_nsec as u32),
            inode: about.st_ino as u64,
        })
    }
}

#[cfg(not(unix))]
impl OpenFolder {
    pub fn open(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned() })
    }

    pub fn stat(&self, name: &str) -> Option<Stat> {
        Stat::at(&self.path.join(name))
    }
}
