//! Brings a snapshot's lists of files up to date, and finds the files whose stamps have changed.

use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use super::interest::{Deadline, Failure, Interest, Limits};
use super::parallel;
use super::tree::{File, Folder, Snapshot};
use crate::base::stat::{self, OpenFolder, Stat};
use crate::base::{User, files};
use crate::repo::{GitFolders, Ignores, Index, RepoPath, is_checkout};

/// Threads cost more time than they save on a level with fewer folders.
const FOLDERS_WORTH_A_THREAD: usize = 400;
const GITIGNORE: &str = ".gitignore";
/// In a folder's `skipped`, this stands for all that it holds.
const EVERYTHING: &str = ".";

/// A stale file is one that has to be read.
pub struct Stale {
    pub path: RepoPath,
    pub stat: Stat,
    /// It was there before, but ignored.
    pub was_skipped: bool,
}

#[derive(Default)]
pub struct Found {
    pub stale: Vec<Stale>,
    /// These files have left the snapshot. They may only have become ignored.
    pub gone: Vec<(RepoPath, File)>,
    /// These folders exist, but cannot be opened.
    pub unreadable: Vec<RepoPath>,
}

pub struct Walk<'a> {
    pub root: &'a Path,
    user: &'a User,
    pub interest: &'a dyn Interest,
    ignores: Ignores,
    pub git: Option<GitFolders>,
    index: OnceLock<Option<Index>>,
    index_stamp: Option<u64>,
    /// The lists in the snapshot are of no use, since it is empty or was taken for another interest.
    lists_everything: bool,
    most_files: usize,
    files_found: AtomicUsize,
    pub deadline: Deadline,
    pub started: SystemTime,
}

/// This describes a folder that is yet to be visited.
struct Visit {
    path: RepoPath,
    folder: Folder,
    /// This stamp covers the ignore files above the folder.
    ignore_stamp: u64,
    was_skipped: bool,
}

struct Visited {
    path: RepoPath,
    folder: Folder,
    ignore_stamp: u64,
    /// These are the names that were skipped before this visit.
    skipped_before: Vec<String>,
    has_new_lists: bool,
    found: Found,
}

impl<'a> Walk<'a> {
    pub fn new(
        root: &'a Path,
        user: &'a User,
        interest: &'a dyn Interest,
        limits: Limits,
        lists_everything: bool,
    ) -> Self {
        let git = GitFolders::of(root);
        Self {
            root,
            user,
            interest,
            ignores: Ignores::new(root, user),
            index: OnceLock::new(),
            index_stamp: git.as_ref().and_then(|git| stat::stamp_at(&git.own.join("index"))),
            git,
            lists_everything,
            most_files: limits.files,
            files_found: AtomicUsize::new(0),
            deadline: Deadline::after(limits.time),
            started: SystemTime::now(),
        }
    }

    /// Opens git's index when it is first asked for.
    pub fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Index::open(self.git.as_ref()?)).as_ref()
    }

    /// Goes through the folders one level at a time. After a failure the snapshot is of no use.
    pub fn run(&self, snapshot: &mut Snapshot) -> Result<Found, Failure> {
        let mut earlier = std::mem::take(&mut snapshot.folders);
        let mut all = Found::default();
        let programs_own = self.programs_own_folders();
        let excludes = self.git.as_ref().and_then(|git| stat::stamp_at(&git.common.join("info/exclude")));
        let folder = earlier.remove("").unwrap_or_default();
        let mut level =
            vec![Visit { path: RepoPath::ROOT, folder, ignore_stamp: excludes.unwrap_or(0), was_skipped: false }];
        while !level.is_empty() {
            let visits = std::mem::take(&mut level);
            for visited in parallel::map(visits, FOLDERS_WORTH_A_THREAD, |visit| self.visit(visit)) {
                for name in &visited.folder.folders {
                    let path = visited.path.join(name);
                    if !programs_own.contains(&path) {
                        let folder = earlier.remove(path.as_str()).unwrap_or_default();
                        let was_skipped = is_among_skipped(name, &visited.skipped_before);
                        level.push(Visit { path, folder, ignore_stamp: visited.ignore_stamp, was_skipped });
                    }
                }
                if visited.has_new_lists {
                    snapshot.mark_as_changed();
                }
                all.stale.extend(visited.found.stale);
                all.gone.extend(visited.found.gone);
                all.unreadable.extend(visited.found.unreadable);
                snapshot.folders.insert(visited.path.as_str().to_owned(), visited.folder);
            }
            if self.files_found.load(Ordering::Relaxed) > self.most_files {
                return Err(Failure::TooManyFiles(self.most_files));
            }
            self.deadline.check()?;
        }
        for (path, folder) in earlier {
            let path = RepoPath::ROOT.join(&path);
            all.gone.extend(folder.files.into_iter().map(|file| (path.join(&file.name), file)));
        }
        Ok(all)
    }

    /// Returns the folders in which we and the hosts keep our own files. A session may start in the home folder, and
    /// the logs there record each call, including its forbidden lines.
    fn programs_own_folders(&self) -> Vec<RepoPath> {
        let inside = |folder: PathBuf| RepoPath::within(self.root, &files::resolve(&folder));
        let mut folders: Vec<RepoPath> =
            [self.user.state(), self.user.cache()].into_iter().flatten().filter_map(inside).collect();
        // Where the home is a checkout, git says which of its hidden folders matter.
        if let Some(home) = self.user.home().and_then(inside)
            && !is_checkout(self.root)
        {
            let names = files::entries(&home.under(self.root)).into_iter().map(|(name, _)| name);
            folders.extend(names.filter(|name| name.starts_with('.')).map(|name| home.join(&name)));
        }
        folders
    }

    fn is_over_a_limit(&self) -> bool {
        self.files_found.load(Ordering::Relaxed) > self.most_files || self.deadline.has_passed()
    }

    fn visit(&self, Visit { path, folder, ignore_stamp, was_skipped }: Visit) -> Visited {
        let skipped_before = if was_skipped { vec![EVERYTHING.to_owned()] } else { folder.skipped.clone() };
        let mut visited =
            Visited { path, folder, ignore_stamp, skipped_before, has_new_lists: false, found: Found::default() };
        if self.is_over_a_limit() {
            return visited;
        }
        let Some(open) = OpenFolder::open(&visited.path.under(self.root)) else {
            if visited.path.under(self.root).is_dir() {
                visited.found.unreadable.push(visited.path.clone());
            }
            replace_lists(&mut visited, skipping_everything());
            return visited;
        };
        // The folder's stamp is read before its list, so that a later change cannot hide behind it.
        let own = open.stat(".");
        let (mut stamp, mut ignore_stamp_below) = self.stamps(&visited.folder, &open, own, ignore_stamp);
        if self.lists_everything || stamp.is_none() || stamp != visited.folder.stamp {
            let listed = self.list(&visited.path);
            (stamp, ignore_stamp_below) = self.stamps(&listed, &open, own, ignore_stamp);
            replace_lists(&mut visited, Folder { stamp, ..listed });
        }
        visited.ignore_stamp = ignore_stamp_below;

        self.files_found.fetch_add(visited.folder.files.len(), Ordering::Relaxed);
        if !self.is_over_a_limit() {
            find_stale(&mut visited, &open);
        }
        visited
    }

    /// Returns two stamps. The first covers everything that a folder's lists depend on, and the second covers the
    /// ignore files that apply below it.
    fn stamps(&self, folder: &Folder, open: &OpenFolder, own: Option<Stat>, above: u64) -> (Option<u64>, u64) {
        let gitignore = if folder.has_gitignore { open.stat(GITIGNORE) } else { None };
        let ignore_stamp = if gitignore.is_some() { hash((above, gitignore)) } else { above };
        // After `git add -f`, a file is no longer ignored. So the lists also depend on the index.
        let index = if folder.skipped.is_empty() { None } else { self.index_stamp };
        let is_settled = own.is_some() && [own, gitignore].iter().flatten().all(|stat| stat.is_settled(self.started));
        // Some of Windows' file systems leave a folder's time as it is when a file is added.
        let stamp = if is_settled && cfg!(unix) { Some(hash((own, ignore_stamp, index))) } else { None };
        (stamp, ignore_stamp)
    }

    /// Returns a folder's lists, with no file read yet.
    fn list(&self, path: &RepoPath) -> Folder {
        let Ok(entries) = fs::read_dir(path.under(self.root)) else { return skipping_everything() };
        let mut folder = Folder::default();
        for (count, entry) in entries.flatten().enumerate() {
            let name = entry.file_name().into_string().unwrap_or_else(|name| name.to_string_lossy().into_owned());
            if name == ".git" && !path.is_root() {
                return skipping_everything();
            }
            if count % 1024 == 1023 && (folder.files.len() > self.most_files || self.deadline.has_passed()) {
                break;
            }
            folder.has_gitignore |= name == GITIGNORE;
            if name != ".git" {
                self.add_entry(&mut folder, &path.join(&name), name, &entry);
            }
        }
        folder.files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        folder
    }

    fn add_entry(&self, folder: &mut Folder, path: &RepoPath, name: String, entry: &DirEntry) {
        let Ok(kind) = entry.file_type() else { return };
        let is_folder = kind.is_dir();
        let is_file = kind.is_file() || kind.is_symlink();
        let is_wanted = if is_folder { self.interest.enters(path) } else { is_file && self.interest.wants(path) };
        if !is_wanted {
            return;
        }
        // For a whole tree, asking the index is much faster than trying every pattern on every file.
        let is_tracked = self.lists_everything && self.index().is_some_and(|index| index.tracks(path));
        if !is_tracked && self.ignores.is_ignored(path, is_folder) {
            folder.skipped.push(name);
        } else if is_folder {
            folder.folders.push(name);
        } else {
            folder.files.push(File { name, stamp: 0, is_settled: false, version: None });
        }
    }
}

/// Puts new lists in place, and carries over what is known of the files that are still there.
fn replace_lists(visited: &mut Visited, listed: Folder) {
    let earlier = std::mem::replace(&mut visited.folder, listed);
    let files = &mut visited.folder.files;
    for file in earlier.files {
        match files.binary_search_by(|listed| listed.name.cmp(&file.name)) {
            Ok(at) => files[at] = file,
            Err(_) => visited.found.gone.push((visited.path.join(&file.name), file)),
        }
    }
    visited.has_new_lists = true;
}

fn find_stale(visited: &mut Visited, open: &OpenFolder) {
    let mut missing = Vec::new();
    for (at, file) in visited.folder.files.iter().enumerate() {
        match open.stat(&file.name) {
            Some(stat) if file.is_settled && file.stamp == stat.stamp() => {}
            Some(stat) => visited.found.stale.push(Stale {
                path: visited.path.join(&file.name),
                stat,
                was_skipped: is_among_skipped(&file.name, &visited.skipped_before),
            }),
            // A name that is not UTF-8 has lost a byte in conversion. Such a file counts as one that we cannot read.
            None if file.name.contains(char::REPLACEMENT_CHARACTER) => {
                if file.version.is_none() {
                    let path = visited.path.join(&file.name);
                    visited.found.stale.push(Stale { path, stat: Stat::default(), was_skipped: false });
                }
            }
            None => missing.push(at),
        }
    }
    for at in missing.into_iter().rev() {
        let file = visited.folder.files.remove(at);
        visited.found.gone.push((visited.path.join(&file.name), file));
    }
}

fn skipping_everything() -> Folder {
    Folder { skipped: vec![EVERYTHING.to_owned()], ..Folder::default() }
}

fn is_among_skipped(name: &str, skipped: &[String]) -> bool {
    skipped.iter().any(|skipped| skipped == name || skipped == EVERYTHING)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
