//! Asks git what happened to paths that no longer exist.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::repo::RepoPath;
use crate::repo::git::Git;

/// We look back this many commits along the branch.
const MAX_COMMITS: usize = 10_000;
/// We ask git to detect renames in at most this many commits.
const MAX_COMPARED: usize = 50;
/// With more paths than this, it is quicker to have git list every removal.
const MAX_PATHSPECS: usize = 300;
/// We follow at most this many moves of one file.
const MAX_MOVES: usize = 5;

/// This is the change that removed a path.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Staged,
    Commit(String),
}

pub struct History<'a> {
    git: Git<'a>,
    /// We search this range of commits.
    range: String,
    /// This is true if the range has several commits and reaches back to the project's start. In that case, a missing
    /// path that no commit removed never existed.
    pub is_whole: bool,
    /// This maps each file to the latest change that removed it, and each folder to the latest change that removed a
    /// file in it.
    removals: HashMap<RepoPath, Change>,
    /// For each change, this maps the moved files and folders to their new paths.
    moves: HashMap<Change, HashMap<RepoPath, RepoPath>>,
}

impl<'a> History<'a> {
    /// Loads the history of `paths`. It is empty if there is no git repository or no commit.
    pub fn of(root: &'a Path, paths: &BTreeSet<RepoPath>) -> Self {
        let mut history = Self {
            git: Git::new(root),
            range: "HEAD".to_owned(),
            is_whole: false,
            removals: HashMap::new(),
            moves: HashMap::new(),
        };
        // Without this, git would answer for a repository above the project.
        if !root.join(".git").exists() {
            return history;
        }
        let limit = format!("--max-count={}", MAX_COMMITS + 1);
        let commits = history.run(&["rev-list", "--first-parent", &limit, "HEAD", "--"]);
        let commits: Vec<&str> = commits.lines().collect();
        if commits.is_empty() {
            return history;
        }
        if let Some(oldest) = commits.get(MAX_COMMITS) {
            history.range = format!("{oldest}..HEAD");
        } else if commits.len() > 1 {
            history.is_whole = history.run(&["rev-parse", "--is-shallow-repository"]).trim() == "false";
        }
        let staged = history.run(&["diff-index", "--cached", "--diff-filter=D", "--name-only", "-z", "HEAD", "--"]);
        history.add_removals(&staged, &Change::Staged);
        history.look_up(paths);
        history
    }

    pub fn removal(&self, path: &RepoPath) -> Option<&Change> {
        self.removals.get(path)
    }

    /// Returns the current path of a file or folder that git saw move.
    pub fn moved_to(&mut self, path: &RepoPath, exists: impl Fn(&RepoPath) -> bool) -> Option<RepoPath> {
        let mut path = path.clone();
        for _ in 0..MAX_MOVES {
            let change = self.removals.get(&path)?.clone();
            path = self.moves_in(change)?.get(&path)?.clone();
            if exists(&path) {
                return Some(path);
            }
            if !self.removals.contains_key(&path) && self.moves.len() < MAX_COMPARED {
                self.look_up(&BTreeSet::from([path.clone()]));
            }
        }
        None
    }

    /// Runs git and returns its output, which is empty on failure. Fetching is disabled, so that a partial clone does
    /// not download missing objects.
    fn run(&self, arguments: &[&str]) -> String {
        self.git.run(&[&["-c", "protocol.allow=never", "--literal-pathspecs"], arguments].concat()).unwrap_or_default()
    }

    fn look_up(&mut self, paths: &BTreeSet<RepoPath>) {
        let options =
            "log -m --first-parent --no-show-signature --no-follow --no-renames --diff-filter=D --name-only -z";
        let mut arguments: Vec<&str> = options.split(' ').chain(["--format=%x01%h", &self.range, "--"]).collect();
        if paths.len() <= MAX_PATHSPECS {
            arguments.extend(paths.iter().map(RepoPath::as_str));
        }
        let log = self.run(&arguments);
        for (commit, names) in log.split('\u{1}').filter_map(|entry| entry.split_once('\0')) {
            self.add_removals(names.trim_start_matches('\n'), &Change::Commit(commit.to_owned()));
        }
    }

    /// Records the paths that a change removed. Changes must be added newest first.
    fn add_removals(&mut self, names: &str, change: &Change) {
        for file in names.split_terminator('\0').filter_map(RepoPath::new) {
            for path in file.chain().skip(1) {
                self.removals.entry(path).or_insert_with(|| change.clone());
            }
        }
    }

    fn moves_in(&mut self, change: Change) -> Option<&HashMap<RepoPath, RepoPath>> {
        if !self.moves.contains_key(&change) && self.moves.len() < MAX_COMPARED {
            let options = ["-M", "--diff-filter=R", "--name-status", "-z"];
            let listing = match &change {
                Change::Staged => self.run(&[&["diff-index", "--cached"], &options[..], &["HEAD", "--"]].concat()),
                Change::Commit(commit) => {
                    let parent = format!("{commit}^");
                    self.run(&[&["diff-tree", "-r"], &options[..], &[&parent, commit, "--"]].concat())
                }
            };
            self.moves.insert(change.clone(), moves(&listing));
        }
        self.moves.get(&change)
    }
}

/// Parses git's rename entries, which hold a status such as `R100`, the old name and the new name. A folder counts as
/// moved to wherever most of its files went with their names unchanged.
fn moves(listing: &str) -> HashMap<RepoPath, RepoPath> {
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let mut votes: HashMap<(RepoPath, RepoPath), usize> = HashMap::new();
    for entry in fields.chunks_exact(3) {
        let (Some(mut old), Some(mut new)) = (RepoPath::new(entry[1]), RepoPath::new(entry[2])) else { continue };
        while !old.is_root() && !new.is_root() {
            *votes.entry((old.clone(), new.clone())).or_default() += 1;
            if old.name() != new.name() {
                break;
            }
            old = old.parent();
            new = new.parent();
        }
    }
    let mut votes: Vec<_> = votes.into_iter().map(|(pair, count)| (count, pair)).collect();
    // Of several pairs for one path, the last stays in the map.
    votes.sort_unstable();
    votes.into_iter().map(|(_, pair)| pair).collect()
}
