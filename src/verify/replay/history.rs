//! Lists the last commits of the checked-out branch, and the files that each has changed.
//!
//! It uses git's plumbing, whose output no setting changes, and starts one process for many commits.

use std::collections::{HashMap, HashSet};

use crate::base::{Error, Result};
use crate::checks::Commit;
use crate::repo::RepoPath;
use crate::repo::git::Git;
use crate::verify::diff::ChangedFile;

/// An entry is one commit as `git rev-list` describes it.
#[derive(Clone)]
pub struct Entry {
    pub id: String,
    pub parents: Vec<String>,
    pub date: String,
    pub message: String,
}

pub struct History {
    /// These are the first-parent commits, newest first.
    pub commits: Vec<Entry>,
    /// A shallow clone ended before as many commits as were asked for.
    pub is_cut_short: bool,
}

impl History {
    pub fn of_head(git: &Git<'_>, most: usize) -> Result<Self> {
        if git.find_commit("HEAD")?.is_none() {
            return Ok(Self { commits: Vec::new(), is_cut_short: false });
        }
        let mut commits = list(git, &["--first-parent", &format!("--max-count={most}"), "HEAD"])?;
        // Git shows the oldest commit of a shallow clone without parents, as if it had added every file.
        let mut is_cut_short = false;
        if let Some(oldest) = commits.last().filter(|oldest| oldest.parents.is_empty()) {
            let object = git.run(&["cat-file", "commit", &oldest.id])?;
            is_cut_short = object.lines().take_while(|line| !line.is_empty()).any(|line| line.starts_with("parent "));
        }
        if is_cut_short {
            commits.pop();
        }
        Ok(Self { commits, is_cut_short })
    }

    /// Returns for each commit those that it brought to the branch: itself, and for a merge the other side's commits.
    /// Below the root, only the commits that change `folder` count.
    pub fn brought(&self, git: &Git<'_>, folder: &RepoPath) -> Result<HashMap<String, Vec<Commit>>> {
        let (Some(newest), Some(oldest)) = (self.commits.first(), self.commits.last()) else {
            return Ok(HashMap::new());
        };
        let known = oldest.parents.first().map(|parent| format!("^{parent}"));
        let range: Vec<&str> = std::iter::once(newest.id.as_str()).chain(known.as_deref()).collect();
        let mut unclaimed: HashMap<String, Entry> =
            list(git, &range)?.into_iter().map(|it| (it.id.clone(), it)).collect();
        let mut in_folder: Option<HashSet<String>> = None;
        if !folder.is_root() {
            let pathspec = format!(":(literal){folder}");
            let listing = git.run(&[&["rev-list", "--full-history"], &range[..], &["--", &pathspec]].concat())?;
            in_folder = Some(listing.lines().map(str::to_owned).collect());
        }
        let mut brought = HashMap::new();
        for commit in self.commits.iter().rev() {
            let mut its = Vec::new();
            let mut waiting = vec![commit.id.clone()];
            while let Some(id) = waiting.pop() {
                let Some(Entry { id, parents, message, .. }) = unclaimed.remove(&id) else { continue };
                if in_folder.as_ref().is_none_or(|ids| ids.contains(&id)) {
                    its.push(Commit { id, message, is_merge: parents.len() > 1 });
                }
                waiting.extend(parents);
            }
            brought.insert(commit.id.clone(), its);
        }
        Ok(brought)
    }
}

/// For each commit, git prints a heading and then our three fields, each after a NUL.
fn list(git: &Git<'_>, revisions: &[&str]) -> Result<Vec<Entry>> {
    let options = ["rev-list", "--encoding=UTF-8", "--date=short", "--format=%x00%H %P%x00%cd%x00%B%x00"];
    let listing = git.run(&[&options, revisions, &["--"]].concat())?;
    let fields: Vec<&str> = listing.split('\0').collect();
    let entry = |[_, ids, date, message]: &[&str; 4]| {
        let mut ids = ids.split_whitespace().map(str::to_owned);
        let id = ids.next().ok_or_else(|| Error::new("git rev-list printed a commit without an id"))?;
        Ok(Entry { id, parents: ids.collect(), date: (*date).to_owned(), message: (*message).to_owned() })
    };
    fields.as_chunks().0.iter().map(entry).collect()
}

/// Returns the files in which each commit differs from its first parent. With any `within`, git skips all other paths.
pub fn changed_files(git: &Git<'_>, commits: &[Entry], within: &[RepoPath]) -> Result<Vec<Vec<ChangedFile>>> {
    let request = |commit: &Entry| match commit.parents.first() {
        Some(parent) => format!("{} {parent}\n", commit.id),
        None => format!("{}\n", commit.id),
    };
    let mut arguments = vec!["diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "-z"];
    arguments.extend(["--no-abbrev", "--no-renames", "--ignore-submodules=none", "--"]);
    let pathspecs: Vec<String> = within.iter().map(|path| format!(":(literal){path}")).collect();
    arguments.extend(pathspecs.iter().map(String::as_str));
    let listing = git.feed(&arguments, &commits.iter().map(request).collect::<String>())?;

    // Git prints each commit's id, and for each file `:OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS` and the path.
    let mut changed: Vec<Vec<ChangedFile>> = Vec::new();
    let mut fields = listing.split_terminator('\0');
    while let Some(field) = fields.next() {
        match (field.strip_prefix(':'), changed.last_mut()) {
            (Some(about), Some(files)) => files.extend(ChangedFile::parse(about, fields.next().unwrap_or_default())),
            _ => changed.push(Vec::new()),
        }
    }
    if changed.len() != commits.len() {
        return Err(Error::new("git diff-tree left out a commit").help("`git fsck` lists what the repository lacks"));
    }
    changed.iter_mut().for_each(|files| files.sort_by(|a, b| a.path.cmp(&b.path)));
    Ok(changed)
}

/// Returns the filter with which a partial clone was made, such as `blob:none`.
pub fn filter_of_partial_clone(git: &Git<'_>) -> Result<Option<String>> {
    let setting = git.ask(&["config", "--get-regexp", r"^remote\..*\.partialclonefilter$"])?;
    Ok(setting.and_then(|setting| setting.split_whitespace().nth(1).map(str::to_owned)))
}
