//! This module decides where a session's ledger and texts are kept.
//!
//! While the ledger cannot be written, a hook answers from what it can still read. If the context begins anew in that
//! time, the hook leaves a mark, so that the rules are sent again once the ledger is back.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::file::Ledger;
use super::replay;
use super::texts::Texts;
use crate::base::{User, files};
use crate::delivery::Session;

/// A line that is not JSON stands for a reset that was lost. See [`replay`].
const LOST_RESET: &str = "a context may have begun anew here";

pub struct Store {
    pub state: PathBuf,
    pub ledger: Ledger,
    pub texts: Texts,
}

/// An `Address` locates one session's files.
pub struct Address<'a> {
    pub user: &'a User,
    pub host: &'a str,
    pub session: &'a str,
}

impl Address<'_> {
    fn ledger_in(&self, state: &Path) -> PathBuf {
        Ledger::path(state, self.host, self.session)
    }

    /// Returns the path of the marker for a lost reset. It is an empty file, which can be created even on a full disk.
    fn mark_in(&self, state: &Path) -> PathBuf {
        state.join(self.ledger_in(state).with_extension("reset").file_name().unwrap_or_default())
    }

    pub fn open(&self, state: &Path) -> io::Result<Store> {
        let mut store =
            Store { state: state.to_owned(), ledger: Ledger::open(self.ledger_in(state))?, texts: Texts::new(state) };
        self.take_up_lost_reset(&mut store.ledger)?;
        Ok(store)
    }

    /// Returns what can still be read of a session whose ledger cannot be written.
    pub fn peek_session(&self) -> Session {
        let text = self.user.state().map(|state| Ledger::peek(&self.ledger_in(&state)));
        replay::session(&text.unwrap_or_default())
    }

    /// Leaves a marker to say that a context was reset while no ledger could be written.
    pub fn mark_lost_reset(&self) {
        if let Some(state) = self.user.state() {
            // If even the marker cannot be created, there is nowhere left to record the reset.
            let _ = files::unblocking().append(true).create(true).open(self.mark_in(&state));
        }
    }

    fn take_up_lost_reset(&self, ledger: &mut Ledger) -> io::Result<()> {
        let Some(mark) = self.user.state().map(|state| self.mark_in(&state)) else { return Ok(()) };
        // A mark that cannot be removed would reset the context at every call.
        if fs::remove_file(mark).is_err() {
            return Ok(());
        }
        ledger.append(LOST_RESET).inspect_err(|_| self.mark_lost_reset())
    }
}
