//! Keeps the state folder from growing for ever.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Ledger, Texts};
use crate::base::files;

/// What was used this lately may belong to a session that is still running.
const GRACE: Duration = Duration::from_secs(600);

/// The snapshots of runs that named no artifacts folder.
pub fn runs_folder(state: &Path) -> PathBuf {
    state.join("runs")
}

/// Removes all but the newest `keep` sessions and runs, and the texts that no ledger names.
pub fn prune(state: &Path, keep: usize) {
    // What cannot be removed now is tried again at the next session's start.
    for (run, _) in by_age(&runs_folder(state)).into_iter().skip(keep.max(1)).filter(|(_, age)| *age > GRACE) {
        let _ = fs::remove_dir_all(run);
    }
    let sessions = by_age(&Ledger::folder(state));
    let (kept, old) = sessions.split_at(keep.max(1).min(sessions.len()));
    let removed = old.iter().filter(|(file, _)| fs::remove_file(file).is_ok()).count();
    // Looking for unused texts reads every ledger, so it waits until that is likely to pay.
    let stamp = state.join("swept");
    let is_due = age(&stamp).is_none_or(|age| age > Duration::from_secs(86_400));
    if removed == 0 || !is_due || files::write_private(&stamp, "").is_err() {
        return;
    }
    let ledgers: Vec<String> = kept
        .iter()
        .filter_map(|(file, _)| Some(String::from_utf8_lossy(&files::read(file, 1 << 30).ok()?).into_owned()))
        .collect();
    let named: HashSet<&str> =
        ledgers.iter().flat_map(|ledger| ledger.split('"')).filter(|word| word.len() == 32).collect();
    for (text, age) in by_age(&Texts::new(state).folder) {
        if age > GRACE && !text.file_name().and_then(|name| name.to_str()).is_some_and(|name| named.contains(name)) {
            let _ = fs::remove_file(text);
        }
    }
}

fn age(path: &Path) -> Option<Duration> {
    Some(SystemTime::now().duration_since(path.metadata().ok()?.modified().ok()?).unwrap_or_default())
}

/// Newest first.
fn by_age(folder: &Path) -> Vec<(PathBuf, Duration)> {
    let paths = files::entries(folder).into_iter().map(|(name, _)| folder.join(name));
    let mut dated: Vec<_> = paths.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).collect();
    dated.sort_by(|a, b| b.cmp(a));
    let now = SystemTime::now();
    dated.into_iter().map(|(time, path)| (path, now.duration_since(time).unwrap_or_default())).collect()
}
