//! This module defines which files a snapshot covers, its limits, and the ways in which it can fail.

use std::fmt;
use std::time::{Duration, Instant};

use crate::base::{Digest, text};
use crate::repo::{RepoPath, Selection};

/// A larger file is not read. Its stat data then stand for its content.
pub const MAX_FILE: u64 = 16 << 20;

pub trait Interest: Selection + Sync {
    /// Returns digests of everything that the other methods depend on. Snapshots with the same parts share what they
    /// have read.
    fn parts(&self) -> Vec<Digest>;

    /// Returns false if only the fact that this file has changed matters, and not its text.
    fn reads(&self, file: &RepoPath) -> bool;

    /// Returns what to keep of a file, to compare it later. It is stored, so it must hold none of the text.
    fn summarise(&self, file: &RepoPath, bytes: Vec<u8>) -> Option<Vec<u8>>;
}

/// These limits apply to one snapshot. A call has two snapshots, each in a hook of its own.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub files: usize,
    pub time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { files: 200_000, time: Duration::from_secs(2) }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    started: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { started: Instant::now(), allowed }
    }

    pub fn has_passed(self) -> bool {
        self.started.elapsed() > self.allowed
    }

    pub fn check(self) -> Result<(), Failure> {
        if self.has_passed() { Err(Failure::OutOfTime(self.allowed)) } else { Ok(()) }
    }
}

/// A failure says why there is no snapshot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    TooManyFiles(usize),
    OutOfTime(Duration),
    /// We could not read or write our own folder. The text gives the cause.
    Store(String),
}

/// Completes "inforce could not check what a call changed, because ...".
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooManyFiles(most) => {
                write!(f, "more than {} files are under guards and checks", text::grouped(*most))
            }
            Self::OutOfTime(time) => write!(f, "reading the files took more than {} seconds", time.as_secs_f32()),
            Self::Store(cause) => f.write_str(cause),
        }
    }
}
