//! This module records the calls of all sessions that are running in a checkout, or have recently run there.
//!
//! The notes keep one call from being blamed for another's change. Each is a small file that lasts a day at most.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Digest, files};
use crate::checks::protection::KeptRule;
use crate::checks::{Call, Exit, OtherCall};
use crate::effects::snapshot::GitState;

const MINUTE: u64 = 60_000;
/// If another agent's call has not ended after this long, it was most likely denied.
const MAX_RUNNING: u64 = 10 * MINUTE;
/// Running and ended calls each have a folder. The number says how long a note stays there.
const RUNNING: (&str, u64) = ("running", 24 * 60 * MINUTE);
const ENDED: (&str, u64) = ("ended", 60 * MINUTE);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CallNote {
    pub name: String,
    pub session: String,
    pub context: String,
    pub began: u64,
    /// This holds when the call ended, and how.
    pub ended: Option<(u64, Exit)>,
    /// This is the same for the calls of one answer, where the host shows that.
    pub answer: Option<String>,
    /// The model has answered again since, so the call is not waiting for its turn to run.
    pub is_answered: bool,
    /// The person has typed a prompt since the call began.
    pub spans_turns: bool,
    pub call: Call,
    pub before: Before,
    /// For a shell that stays open, this is git's state when the session's last call ended.
    pub git_after_last_call: Option<GitState>,
}

/// This records the state before a call.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Before {
    /// This is `None` if no check needs a snapshot. It holds an error with the reason if none could be taken.
    pub snapshot: Option<Result<(), String>>,
    pub git: GitState,
    pub rules: Vec<KeptRule>,
    /// Each is a clause about something that keeps checks from acting, such as a host's setting.
    pub obstacles: Vec<String>,
}

pub struct Calls {
    folder: PathBuf,
}

impl Calls {
    /// `folder` is the checkout's own folder in the user's state.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn file(&self, (folder, _): (&str, u64), name: &str) -> PathBuf {
        self.folder.join(folder).join(Digest::of(name).to_string())
    }

    /// Stores the note of a running call. If the note is lost, only the checks after that call are affected.
    pub fn save(&self, note: &CallNote) -> std::io::Result<()> {
        write(&self.file(RUNNING, &note.name), note)
    }

    pub fn get(&self, name: &str) -> Option<CallNote> {
        read(&self.file(RUNNING, name))
    }

    /// Moves a call's note to those that have ended.
    pub fn end(&self, note: &CallNote, exit: Exit) {
        let ended = CallNote { ended: Some((super::now(), exit)), before: Before::default(), ..note.clone() };
        let _ = write(&self.file(ENDED, &note.name), &ended);
        self.forget(note);
    }

    /// Removes the note of a call that never ran.
    pub fn forget(&self, note: &CallNote) {
        let _ = fs::remove_file(self.file(RUNNING, &note.name));
    }

    /// Returns how a call of this name came out, if that has just ended.
    pub fn recent_exit(&self, name: &str) -> Option<Exit> {
        let (ended, exit) = read(&self.file(ENDED, name))?.ended?;
        if super::now() < ended + MINUTE { Some(exit) } else { None }
    }

    /// Returns the calls of one session that have not reported their end, oldest first.
    pub fn running(&self, session: &str) -> Vec<CallNote> {
        let mut notes = self.written_since(RUNNING, 0);
        notes.retain(|note| note.session == session);
        notes.sort_by_key(|note| note.began);
        notes
    }

    /// Returns the other calls that ran at some time while this one did.
    pub fn beside(&self, call: &CallNote) -> Vec<OtherCall> {
        let overlaps = |other: &CallNote| match other.ended {
            Some((ended, _)) => ended > call.began,
            // An agent's own call of an earlier answer that never ended was denied, or has failed.
            None if other.is_answered && other.began < call.began => false,
            None => other.began + MAX_RUNNING >= call.began,
        };
        // A file's modification time lags slightly behind the clock, so this filter only saves us from reading old
        // notes.
        let ended = self.written_since(ENDED, call.began.saturating_sub(MINUTE));
        let mut notes: Vec<CallNote> = self.written_since(RUNNING, 0).into_iter().chain(ended).collect();
        notes.retain(|other| other.name != call.name && overlaps(other));
        notes.into_iter().map(|other| other.seen_from(&call.session)).collect()
    }

    /// Removes the notes of calls that ended long ago.
    pub fn prune(&self) {
        self.written_since(ENDED, u64::MAX);
    }

    /// Returns the notes of one folder that were written since a time, and removes those that are too old.
    fn written_since(&self, (folder, lifetime): (&str, u64), since: u64) -> Vec<CallNote> {
        let folder = self.folder.join(folder);
        let mut notes = Vec::new();
        for file in files::entries(&folder).into_iter().map(|(name, _)| folder.join(name)) {
            let Ok(written) = file.metadata().and_then(|about| about.modified()).map(super::millis) else { continue };
            if super::now().saturating_sub(written) > lifetime {
                let _ = fs::remove_file(file);
            } else if written >= since {
                notes.extend(read(&file));
            }
        }
        notes
    }
}

impl CallNote {
    pub fn seen_from(self, session: &str) -> OtherCall {
        OtherCall {
            is_in_this_session: self.session == session,
            exit: self.ended.map(|(_, exit)| exit),
            call: self.call,
        }
    }
}

fn read(file: &Path) -> Option<CallNote> {
    serde_json::from_slice(&files::read(file, 1 << 28).ok()?).ok()
}

fn write(file: &Path, note: &CallNote) -> std::io::Result<()> {
    files::replace_unsynced(file, &serde_json::to_vec(note)?)
}
