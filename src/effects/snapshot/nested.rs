//! Finds the subfolders that hold rules of their own, without a walk of the tree for each call.
//!
//! Git's index lists the tracked ones, however large the project. A short walk from the top finds
//! those that are not added yet.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::store::{self, Store};
use crate::base::{User, files, stat};
use crate::repo::{GitFolders, Ignores, Index, RepoPath, is_checkout};

/// The walk reads at most this many entries if there is an index. The next limit applies if there is none.
const MOST_BESIDE_AN_INDEX: usize = 2_000;
const MOST_WITHOUT: usize = 50_000;
/// Opening a folder takes about as long as reading this many entries.
const COST_OF_A_FOLDER: usize = 10;
/// We read at most this many entries of one folder, so that a wide folder does not use up the walk.
const MOST_OF_ONE_FOLDER: usize = 500;
/// After this a session searches again, to find a folder that a person has made meanwhile.
const LIFETIME: Duration = Duration::from_secs(300);

#[derive(Serialize, Deserialize)]
struct Found {
    /// Git's index had this stamp when the folders were found.
    index: Option<u64>,
    folders: Vec<RepoPath>,
}

pub fn folders_with(
    root: &Path,
    user: &User,
    store: &Store,
    marker: &str,
    session: &str,
    is_wanted: &dyn Fn(&RepoPath) -> bool,
) -> Vec<RepoPath> {
    let git = GitFolders::of(root);
    let index = git.as_ref().and_then(|git| stat::stamp_at(&git.own.join("index")));
    let file = store.folders_file(&format!("{marker}\0{session}"));
    if let Some(known) = read_recent(&file)
        && known.index == index
    {
        return known.folders;
    }
    let tracked = git.as_ref().and_then(Index::open);
    let most = if tracked.is_some() { MOST_BESIDE_AN_INDEX } else { MOST_WITHOUT };
    let mut folders = walk(root, user, marker, most);
    if let Some(tracked) = &tracked {
        let infix = format!("/{marker}/");
        let finder = memchr::memmem::Finder::new(&infix);
        let holder = |path: &str| RepoPath::new(&path[..finder.find(path.as_bytes())?]);
        folders.extend(tracked.entries().filter_map(|entry| holder(entry.path()?)));
    }
    let found = Found { index, folders: folders.into_iter().filter(is_wanted).collect() };
    store.prune();
    // Failing to keep the answer only costs time.
    let _ = files::replace_unsynced(&file, serde_json::json!(found).to_string().as_bytes());
    found.folders
}

fn read_recent(file: &Path) -> Option<Found> {
    if store::age(file)? > LIFETIME {
        return None;
    }
    serde_json::from_slice(&files::read(file, files::MAX_FILE).ok()?).ok()
}

/// Searches breadth first, since a package's rules are near the top.
fn walk(root: &Path, user: &User, marker: &str, most: usize) -> BTreeSet<RepoPath> {
    let ignores = Ignores::new(root, user);
    let mut found = BTreeSet::new();
    let mut waiting = VecDeque::from([RepoPath::ROOT]);
    let mut left = most;
    while left > 0
        && let Some(folder) = waiting.pop_front()
    {
        let on_disk = folder.under(root);
        if !folder.is_root() && (ignores.is_ignored(&folder, true) || is_checkout(&on_disk)) {
            continue;
        }
        if !folder.is_root() && on_disk.join(marker).is_dir() {
            found.insert(folder.clone());
        }
        left = left.saturating_sub(COST_OF_A_FOLDER);
        for entry in fs::read_dir(&on_disk).into_iter().flatten().flatten().take(left.min(MOST_OF_ONE_FOLDER)) {
            left -= 1;
            let Ok(name) = entry.file_name().into_string() else { continue };
            if name != "node_modules" && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push_back(folder.join(&name));
            }
        }
    }
    found
}
