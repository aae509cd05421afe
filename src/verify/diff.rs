//! Finds which files a change touches, and where their two versions are. `review` uses this too.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::{Error, Result};
use crate::repo::git::Git;
use crate::repo::{ForkPoint, Listing, RepoPath, Version, is_checkout};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Compared {
    /// Compares the working tree, including untracked files, with `HEAD`.
    WorkingTree,
    /// Compares the index with `HEAD`.
    Staged,
    /// Compares `head` with the commit at which it forked from `base`.
    Commits { base: String, head: String },
}

impl Compared {
    /// Selects the commits that the checked-out branch has added since `base`.
    pub fn since(base: &str) -> Self {
        Self::Commits { base: base.to_owned(), head: "HEAD".to_owned() }
    }
}

pub struct ChangedFile {
    pub path: RepoPath,
    pub old: Version,
    /// During a merge, this is the version from the branch that is being merged in.
    pub merged: Option<Version>,
    pub new: Version,
}

impl ChangedFile {
    /// Parses one entry of a raw diff. `about` is `:OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS`.
    pub fn parse(about: &str, path: &str) -> Option<Self> {
        let words: Vec<&str> = about.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, _] = words[..] else { return None };
        let (old, new) = (Version::parse(old_mode, old_id), Version::parse(new_mode, new_id));
        Some(Self { path: RepoPath::new(path)?, old, merged: None, new })
    }

    /// Checks whether git has the same content on both sides, so that only the permissions differ.
    pub(super) fn is_mode_only(&self) -> bool {
        matches!(self.old, Version::Blob(_)) && self.old == self.new
    }
}

pub struct Diff {
    pub compared: Compared,
    /// The change is checked against this commit's rules. It is `None` in a repository without commits.
    pub base: Option<String>,
    /// This lists the files of the base commit.
    pub base_files: Listing,
    /// The changed files are sorted by path.
    pub files: Vec<ChangedFile>,
    /// During a merge, these files are taken unchanged from the other branch.
    pub merged_in: Vec<ChangedFile>,
}

type Files = BTreeMap<RepoPath, ChangedFile>;

impl Diff {
    pub fn find(root: &Path, compared: &Compared) -> Result<Self> {
        if !is_checkout(root) {
            let error = Error::new("this folder is not in a git repository").in_file(root);
            return Err(error.help("only git knows what changed; `inforce verify --all` works without it"));
        }
        let git = Git::new(root);
        // The rules are those of the base's own tip, so that a branch cannot escape one by forking before it.
        let base = match compared {
            Compared::Commits { base, .. } => Some(commit_named(&git, base)?),
            Compared::Staged | Compared::WorkingTree => head(&git)?,
        };
        // Both commands scan the whole working tree, so we run them in parallel.
        let (untracked, changes) = std::thread::scope(|scope| {
            let untracked = scope.spawn(|| untracked(&git, compared));
            let changes = changes(&git, compared, base.as_deref());
            (untracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), changes)
        });
        let (mut files, merged_in) = changes?;
        add_untracked(&mut files, untracked?);
        let base_files = Listing::of(&git, base.as_deref());
        Ok(Self { compared: compared.clone(), base, base_files, files: files.into_values().collect(), merged_in })
    }

    /// Returns the files of the whole work, from the fork point on, if this diff shows only its uncommitted part.
    pub(super) fn whole_work(&self, root: &Path) -> Result<Option<Vec<ChangedFile>>> {
        if matches!(self.compared, Compared::Commits { .. }) {
            return Ok(None);
        }
        // This is the hooks' own search, so the two cannot disagree.
        let Some(fork_point) = ForkPoint::find(root, None).map(|fork| fork.commit.to_string()) else { return Ok(None) };
        let is_merging = !self.merged_in.is_empty() || self.files.iter().any(|file| file.merged.is_some());
        if self.base.as_ref() == Some(&fork_point) && !is_merging {
            return Ok(None);
        }
        let git = Git::new(root);
        let mut files = changed_since(&git, &self.compared, &fork_point)?;
        add_untracked(&mut files, untracked(&git, &self.compared)?);
        Ok(Some(files.into_values().collect()))
    }
}

/// Counts the paths that have uncommitted changes. A new folder counts once.
pub fn count_uncommitted(root: &Path) -> Result<usize> {
    let status =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
    Ok(Git::new(root).run(&status)?.matches('\0').count())
}

fn unrelated(name: &str) -> Error {
    Error::new(format!("`{name}` shares no commit with this branch here"))
        .help("check the name; in a shallow clone, fetch the base and its history")
}

pub fn commit_named(git: &Git<'_>, name: &str) -> Result<String> {
    git.find_commit(name)?.ok_or_else(|| unrelated(name))
}

/// Returns the commit at `HEAD`, or `None` before the first commit. A `HEAD` that git cannot read is an error, so it is
/// not mistaken for an empty repository.
fn head(git: &Git<'_>) -> Result<Option<String>> {
    let head = git.find_commit("HEAD")?;
    if head.is_none() && git.ask(&["rev-parse", "--verify", "--quiet", "HEAD"])?.is_some() {
        return Err(Error::new("git cannot read the commit at HEAD").help("`git fsck` lists what the repository lacks"));
    }
    Ok(head)
}

fn untracked(git: &Git<'_>, compared: &Compared) -> Result<Vec<RepoPath>> {
    match compared {
        Compared::WorkingTree => git.paths(&["ls-files", "--others", "--exclude-standard", "-z"]),
        Compared::Staged | Compared::Commits { .. } => Ok(Vec::new()),
    }
}

fn add_untracked(files: &mut Files, untracked: Vec<RepoPath>) {
    for path in untracked {
        // After `git rm --cached` a file is both removed and untracked.
        let file = ChangedFile { path: path.clone(), old: Version::Absent, merged: None, new: Version::Absent };
        files.entry(path).or_insert(file).new = Version::OnDisk;
    }
}

/// Compares the index or the working tree's tracked files with a commit.
fn changed_since(git: &Git<'_>, compared: &Compared, commit: &str) -> Result<Files> {
    match compared {
        Compared::Staged => changed(git, &["--cached", commit]),
        _ => changed(git, &[commit]),
    }
}

/// Returns the tracked files that the change touches, and separately those that a merge in progress takes unchanged
/// from the other branch.
fn changes(git: &Git<'_>, compared: &Compared, base: Option<&str>) -> Result<(Files, Vec<ChangedFile>)> {
    if let (Compared::Commits { base: name, head }, Some(base)) = (compared, base) {
        let head = commit_named(git, head)?;
        let fork = git.ask(&["merge-base", base, &head])?.ok_or_else(|| unrelated(name))?;
        return Ok((changed(git, &[&fork, &head])?, Vec::new()));
    }
    let since = |commit: &str| changed_since(git, compared, commit);
    let files = match base {
        Some(head) => since(head)?,
        // With empty input, this command prints the id of the empty tree.
        None => since(git.run(&["hash-object", "-t", "tree", "--stdin"])?.trim())?,
    };
    let Some(other_parent) = git.find_commit("MERGE_HEAD")? else { return Ok((files, Vec::new())) };
    // Whatever a merge brings in from the other branch also counts as old.
    let mut from_other = since(&other_parent)?;
    let mut own = Files::new();
    let mut merged_in = Vec::new();
    for (path, file) in files {
        match from_other.remove(&path) {
            Some(other) => drop(own.insert(path, ChangedFile { merged: Some(other.old), ..file })),
            None => merged_in.push(file),
        }
    }
    Ok((own, merged_in))
}

/// Runs `git diff --raw` and parses its output. Git ends each entry's description and its path with NUL.
fn changed(git: &Git<'_>, revisions: &[&str]) -> Result<Files> {
    // The option for submodules overrides any setting that would hide a moved one.
    let options = ["diff", "--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty", "-z"];
    let listing = git.run(&[&options, revisions, &["--"]].concat())?;
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let files = fields.as_chunks().0.iter().filter_map(|[about, path]| ChangedFile::parse(about, path));
    Ok(files.map(|file| (file.path.clone(), file)).collect())
}
