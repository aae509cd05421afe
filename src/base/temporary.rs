//! This module provides a temporary folder for copies of a project's files. No other user can read it, and Ctrl-C does
//! not leave it behind.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::TempDir;

use super::{Error, Result, files};

/// While this folder exists, SIGINT and SIGTERM are delayed until it is removed. So hold it only for work that ends by
/// itself.
pub struct TemporaryFolder {
    /// Every link in this path is resolved.
    path: PathBuf,
    // Fields are dropped in this order, so the folder is removed before a delayed signal takes effect.
    _folder: TempDir,
    _delay: SignalDelay,
}

impl TemporaryFolder {
    pub fn new() -> Result<Self> {
        let delay = SignalDelay::start();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let failed = |cause: std::io::Error| Error::io("create a folder in", &std::env::temp_dir(), &cause);
        let folder = builder.prefix("inforce-").tempdir().map_err(failed)?;
        Ok(Self { path: files::resolve(folder.path()), _folder: folder, _delay: delay })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

struct SignalDelay;

struct Signals {
    delays: Mutex<usize>,
    are_obeyed_at_once: Arc<AtomicBool>,
    /// This holds the number of the delayed signal, or 0 if there is none.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let are_obeyed_at_once = Arc::new(AtomicBool::new(true));
    let pending = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        // If the system refuses a handler, the signal keeps its usual effect.
        let _ = signal_hook::flag::register_conditional_default(signal, are_obeyed_at_once.clone());
        let _ = signal_hook::flag::register_usize(signal, pending.clone(), signal as usize);
    }
    Signals { delays: Mutex::new(0), are_obeyed_at_once, pending }
});

impl SignalDelay {
    fn start() -> Self {
        let mut delays = SIGNALS.delays.lock().unwrap_or_else(PoisonError::into_inner);
        *delays += 1;
        SIGNALS.are_obeyed_at_once.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for SignalDelay {
    fn drop(&mut self) {
        let mut delays = SIGNALS.delays.lock().unwrap_or_else(PoisonError::into_inner);
        *delays -= 1;
        if *delays > 0 {
            return;
        }
        SIGNALS.are_obeyed_at_once.store(true, Ordering::SeqCst);
        let signal = SIGNALS.pending.load(Ordering::SeqCst);
        if signal != 0 {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
