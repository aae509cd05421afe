//! Keeps the state folder from growing for ever.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::checkouts;
use super::file::Ledger;
use super::tally::Keeper;
use super::texts::Texts;
use crate::base::{Digest, files};

/// A session or a run that was active within this time may still be running.
const ACTIVE: Duration = Duration::from_secs(24 * 60 * 60);
/// After this long without a call, the results of a checkout's needed commands are dropped.
const UNUSED_CHECKOUT: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A text that was stored within this time may belong to a ledger line that is not written yet.
const JUST_STORED: Duration = Duration::from_secs(600);

/// Returns the folder for the snapshots of runs that named no artifacts folder.
pub fn runs_folder(state: &Path) -> PathBuf {
    state.join("runs")
}

/// Removes the sessions and runs that are neither active nor among the newest `keep`.
/// What cannot be removed now is tried again at the next session's start.
pub fn prune(state: &Path, keep: usize) {
    for run in surplus(&runs_folder(state), keep) {
        let _ = fs::remove_dir_all(run);
    }
    for (checkout, _) in by_age(&checkouts::all(state)) {
        if by_age(&checkout).first().is_some_and(|(_, age)| *age > UNUSED_CHECKOUT) {
            let _ = fs::remove_dir_all(checkout);
        }
    }
    let mut keeper = Keeper::new(state);
    let mut has_removed = false;
    for ledger in surplus(&Ledger::folder(state), keep) {
        if !keeper.has_time() {
            break;
        }
        keeper.keep(&ledger);
        if let Some(lock) = Ledger::lock_file(&ledger) {
            let _ = fs::remove_file(lock);
        }
        has_removed |= fs::remove_file(ledger).is_ok();
    }
    if has_removed {
        sweep_texts(state);
    }
}

fn surplus(folder: &Path, keep: usize) -> Vec<PathBuf> {
    let older = by_age(folder).into_iter().skip(keep.max(1));
    older.filter(|(_, age)| *age > ACTIVE).map(|(path, _)| path).collect()
}

/// Removes the texts that no ledger refers to. That means reading every ledger, so it is done once a day.
fn sweep_texts(state: &Path) {
    let stamp = state.join("swept");
    let last_sweep = stamp.metadata().and_then(|about| about.modified());
    let is_due = !last_sweep.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < ACTIVE));
    if !is_due || files::write_private(&stamp, "").is_err() {
        return;
    }
    let mut named: HashSet<Digest> = HashSet::new();
    for (ledger, _) in by_age(&Ledger::folder(state)) {
        named.extend(Texts::named_in(&Ledger::peek(&ledger)));
    }
    for (text, age) in by_age(&Texts::new(state).folder) {
        let digest = text.file_name().and_then(|name| Digest::parse(name.to_str()?));
        if age > JUST_STORED && !digest.is_some_and(|digest| named.contains(&digest)) {
            let _ = fs::remove_file(text);
        }
    }
}

/// Lists a folder's entries with their ages, newest first. If the clock was set back, an entry from the future counts
/// as new.
fn by_age(folder: &Path) -> Vec<(PathBuf, Duration)> {
    let paths = files::entries(folder).into_iter().map(|(name, _)| folder.join(name));
    let mut dated: Vec<_> = paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_by(|a, b| b.cmp(a));
    let now = SystemTime::now();
    dated.into_iter().map(|(time, path)| (path, now.duration_since(time).unwrap_or_default())).collect()
}
