//! What git knows of paths that are gone.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::repo::RepoPath;
use crate::repo::git::Git;

/// How far back we look along the branch.
const MAX_COMMITS: usize = 10_000;
/// Bounds the commits in which we ask git to pair removed files with added ones.
const MAX_COMPARED: usize = 50;
/// With more paths than this, it is quicker to have git list every removal.
const MAX_PATHSPECS: usize = 300;
/// How many moves of one file we follow.
const MAX_MOVES: usize = 5;

/// The change that took a path away.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Staged,
    Commit(String),
}

pub struct History<'a> {
    git: Git<'a>,
    /// The commits that we look at.
    range: String,
    /// They go back to the project's start, and there is more than one. A path that none of them removed never existed.
    pub is_whole: bool,
    /// The latest change that removed each file, or a file in each folder.
    removals: HashMap<RepoPath, Change>,
    /// For each change, where each file and folder went.
    moves: HashMap<Change, HashMap<RepoPath, RepoPath>>,
}

impl<'a> History<'a> {
    /// Without git, or without a commit, it knows nothing.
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

    /// Where a file or folder is now, if git saw it move there.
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

    /// What git prints, or nothing if it fails. A partial clone must not fetch what it lacks.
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

    /// Changes come latest first.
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

/// Reads git's `R100`, old name, new name. A folder has moved where most of its files went, under their old names.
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
