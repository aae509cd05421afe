//! A session's ledger is a JSON Lines file. It is only ever appended to, and is locked for the whole of a hook call.
//!
//! A call's records are one line. The line is written without its last brace, then the reply is printed, and only then
//! is the line finished. A hook that is killed in between leaves an incomplete line, which readers skip. The rule is
//! then repeated, and never lost.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::line::{Line, VERSION};
use super::replay;
use crate::base::{Digest, files};
use crate::delivery::{Context, Fact, Record, Session};

/// We wait this long for the lock, which is well within the time that hosts give a hook.
const MAX_WAIT: Duration = Duration::from_secs(8);
/// Pruning goes by a ledger's modification time, so a session that records nothing new still updates the time this
/// often.
const SIGN_OF_LIFE: Duration = Duration::from_secs(600);

pub struct Ledger {
    file: File,
    /// This file holds the lock if the lock is not on the ledger itself.
    _lock: Option<File>,
    text: String,
    pub path: PathBuf,
}

impl Ledger {
    pub fn folder(state: &Path) -> PathBuf {
        state.join("sessions")
    }

    /// Returns the path of a session's ledger. The id comes from outside, so it is hashed unless it is safe as a file
    /// name.
    pub fn path(state: &Path, host: &str, session: &str) -> PathBuf {
        let is_tame =
            session.len() <= 100 && session.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        let name = if is_tame { session.to_owned() } else { Digest::of(session).to_string() };
        Self::folder(state).join(format!("{host}-{name}.jsonl"))
    }

    /// Returns the separate lock file that Windows needs, where no other process can read a locked file.
    pub fn lock_file(ledger: &Path) -> Option<PathBuf> {
        if !cfg!(windows) {
            return None;
        }
        Some(ledger.parent()?.with_file_name("session-locks").join(ledger.file_name()?))
    }

    /// Opens and locks a ledger, creating it if need be.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        let open = || files::unblocking().read(true).append(true).create(true).open(&path);
        let mut file =
            open().or_else(|_| files::create_private_folder(path.parent().unwrap_or(&path)).and_then(|()| open()))?;
        let about = file.metadata()?;
        if !about.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let own_lock = Self::lock_file(&path).map(|name| files::open_lock(&name)).transpose()?;
        lock(own_lock.as_ref().unwrap_or(&file))?;
        let is_recent = about.modified()?.elapsed().is_ok_and(|age| age < SIGN_OF_LIFE);
        if !is_recent {
            // At worst the session is pruned early, and starts over.
            let _ = file.set_modified(SystemTime::now());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(Self { file, _lock: own_lock, text: as_text(bytes), path })
    }

    /// Reads a ledger without locking it. The result is empty if the ledger cannot be read.
    pub fn peek(path: &Path) -> String {
        as_text(files::read(path, 1 << 30).unwrap_or_default())
    }

    /// Adds whole lines, or nothing.
    pub fn append(&mut self, lines: &str) -> io::Result<()> {
        let length = self.file.metadata()?.len();
        let text = format!("{}{}\n", self.line_break(), lines.trim_end());
        if let Err(cause) = self.file.write_all(text.as_bytes()) {
            // Windows cannot truncate a file through an append-only handle. If truncating fails too, the lines end up
            // in the ledger twice, which repeats some rules.
            let _ = files::unblocking().write(true).open(&self.path).and_then(|file| file.set_len(length));
            return Err(cause);
        }
        self.text += &text;
        Ok(())
    }

    pub fn session(&self) -> Session {
        replay::session(&self.text)
    }

    pub fn context(&self, name: &str) -> Context {
        replay::context(&self.text, name)
    }

    /// Writes the facts and the `settled` records. The other records count only after [`Self::commit`].
    pub fn prepare(&mut self, facts: &[Fact], context: &str, settled: &[Record], records: &[Record]) -> io::Result<()> {
        let line = |context: &str, records: &[Record], facts: &[Fact]| {
            let (records, facts) = (records.iter().collect(), facts.iter().collect());
            serde_json::to_string(&Line { v: VERSION, context: context.to_owned(), records, facts, at: super::now() })
        };
        let mut text = self.line_break().to_owned();
        if !facts.is_empty() {
            text += &(line("", &[], facts)? + "\n");
        }
        if !settled.is_empty() {
            text += &(line(context, settled, &[])? + "\n");
        }
        if !records.is_empty() {
            text += &line(context, records, &[])?;
            text.pop();
        }
        self.file.write_all(text.as_bytes())
    }

    pub fn commit(&mut self) -> io::Result<()> {
        self.file.write_all(b"}\n")
    }

    /// Returns a line break if the ledger ends in an incomplete line.
    fn line_break(&self) -> &'static str {
        if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" }
    }
}

fn lock(file: &File) -> io::Result<()> {
    let began = Instant::now();
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if began.elapsed() > MAX_WAIT {
            return Err(io::Error::other("another hook keeps it locked"));
        }
        std::thread::sleep(Duration::from_micros(500) + began.elapsed() / 50);
    }
    Ok(())
}

fn as_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|garbled| String::from_utf8_lossy(garbled.as_bytes()).into_owned())
}
