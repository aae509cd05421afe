//! Applies one rule to each of a branch's last commits, for `inforce rule try`.
//!
//! Each commit gets the findings that `verify --base PARENT` would give it, if the parent had the rule. Running that
//! for each commit would start several processes and read each file twice, so the commits share that work here.

mod history;
mod scans;

use std::collections::HashMap;

use serde::Serialize;

use self::history::{Entry, History};
use self::scans::Scans;
use super::contents::{ATTRIBUTES, Contents};
use super::diff::{ChangedFile, Compared, Diff};
use super::report::{Finding, Report};
use super::{commits, evaluate};
use crate::base::{Error, Result, files};
use crate::checks::{self, Commit, Engine, Watches};
use crate::query::Site;
use crate::repo::git::Git;
use crate::repo::{Listing, RepoPath, is_checkout};
use crate::rules::Rule;
use crate::rules::glob::Glob;
use crate::stack::Stack;

/// We ask git about this many commits at a time, which bounds the memory.
const BATCH: usize = 500;

#[derive(Debug, Default, Serialize)]
pub struct Replay {
    /// This many commits were judged.
    pub commits: usize,
    /// This many of them changed a file under the rule's paths. It is `None` if the rule judges no files.
    pub touched: Option<usize>,
    /// These commits break the rule. The newest comes first.
    pub stopped: Vec<Judged>,
    /// These do not, but `verify` would remark on them. They add an exemption, or have a file that cannot be judged.
    pub warned: Vec<Judged>,
    /// The clone is shallow, and ends before as many commits as were asked for.
    pub shallow: bool,
    /// No message was judged, because the rule's `branches` do not cover the one that is checked out.
    pub other_branch: bool,
    /// A commit does not show whether it kept these checks of the rule.
    pub not_replayed: Vec<&'static str>,
    /// This is `None` if the rule has no check of a file's text.
    pub today: Option<Today>,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    /// This is the full hash.
    pub commit: String,
    pub date: String,
    pub subject: String,
    pub findings: Vec<Finding>,
}

/// This counts the violations in the working tree, as `verify --all` would list them.
#[derive(Debug, Serialize)]
pub struct Today {
    pub findings: usize,
    /// The findings are in this many files.
    pub files: usize,
    /// The rule's paths cover this many files.
    pub covers: usize,
}

/// The replay reports these steps while it works.
pub enum Progress<'a> {
    /// The clone was made with this filter, so git has to fetch what it left out.
    PartialClone(&'a str),
    Judged {
        done: usize,
        of: usize,
    },
}

struct Replayer<'a> {
    git: Git<'a>,
    rule: &'a Rule,
    engine: Engine<'a>,
    scans: Scans,
    /// If the rule judges messages, this holds the commits that each first-parent commit brought.
    brought: HashMap<String, Vec<Commit>>,
    touched: usize,
}

pub fn replay(
    site: &Site,
    stack: &Stack,
    rule: &Rule,
    most: usize,
    tell: &mut dyn FnMut(Progress<'_>),
) -> Result<Replay> {
    let root = &site.project.root;
    let unseen = checks::of(rule).into_iter().filter(|check| !check.applies_to_diffs());
    let mut replay = Replay { not_replayed: unseen.map(|check| check.key()).collect(), ..Replay::default() };
    let engine = Engine::new(stack, [rule]).only(|check| check.applies_to_diffs());
    if engine.is_empty() {
        return Ok(replay);
    }
    if !is_checkout(root) {
        let error = Error::new("this folder is not in a git repository, so it has no history").in_file(root);
        return Err(error.help("`inforce verify --all --rule ID` lists the violations that stand today"));
    }
    let git = Git::new(root);
    if engine.watches_files()
        && let Some(filter) = history::filter_of_partial_clone(&git)?
    {
        tell(Progress::PartialClone(&filter));
    }
    let history = History::of_head(&git, most)?;
    let judges_messages = engine.checks().any(|(_, check)| check.key() == commits::KEY);
    replay.other_branch = judges_messages && !commits::acts_at_head(rule, site);
    let brought = if judges_messages && !replay.other_branch {
        history.brought(&git, &rule.scope.folder)?
    } else {
        HashMap::new()
    };
    let reads_text = engine.checks().any(|(_, check)| check.watches() == Watches::Text);

    replay.shallow = history.is_cut_short;
    let mut replayer = Replayer { git, rule, engine, scans: Scans::default(), brought, touched: 0 };
    std::thread::scope(|scope| {
        // The replay spends much of its time waiting for git, so the working tree is read meanwhile.
        let today = reads_text.then(|| scope.spawn(|| Today::of(&evaluate::check_all(site, stack, vec![rule]))));
        for batch in history.commits.chunks(BATCH) {
            replayer.judge_batch(batch, &mut |commit, report| {
                replay.add(commit, report);
                tell(Progress::Judged { done: replay.commits, of: history.commits.len() });
            })?;
        }
        replay.touched = replayer.engine.watches_files().then_some(replayer.touched);
        replay.today = today.map(|today| today.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(replay)
    })
}

impl Replay {
    fn add(&mut self, commit: &Entry, report: Report) {
        self.commits += 1;
        let findings = report.finished().findings;
        if findings.is_empty() {
            return;
        }
        let list = if findings.iter().any(|it| it.is_violation) { &mut self.stopped } else { &mut self.warned };
        let subject = commit.message.lines().next().unwrap_or_default().to_owned();
        list.push(Judged { commit: commit.id.clone(), date: commit.date.clone(), subject, findings });
    }

    pub fn findings(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.stopped.iter_mut().chain(&mut self.warned).flat_map(|judged| &mut judged.findings)
    }
}

impl Today {
    fn of(report: &Report) -> Self {
        let violations = report.findings.iter().filter(|finding| finding.is_violation);
        let mut files: Vec<&str> = violations.map(|finding| finding.found.fault.file.as_str()).collect();
        let findings = files.len();
        files.dedup();
        let covers = report.rules.first().and_then(|tally| tally.covers).unwrap_or(0);
        Self { findings, files: files.len(), covers }
    }
}

impl Replayer<'_> {
    fn judge_batch(&mut self, batch: &[Entry], add: &mut dyn FnMut(&Entry, Report)) -> Result<()> {
        let changed = if self.engine.watches_files() {
            history::changed_files(&self.git, batch, &self.paths_that_matter())?
        } else {
            batch.iter().map(|_| Vec::new()).collect()
        };
        let diffs: Vec<(&Entry, Diff)> =
            batch.iter().zip(changed).map(|(it, files)| (it, self.diff(it, files))).collect();
        // A commit is judged by its parent's attributes, which stay the same back to the last commit that changed them.
        let changes_attributes = |diff: &Diff| diff.files.iter().any(|file| file.path.name() == ATTRIBUTES);
        for run in diffs.chunk_by(|_, (_, older)| !changes_attributes(older)) {
            let (_, newest) = &run[0];
            if changes_attributes(newest) {
                self.scans = Scans::default();
            }
            let files = run.iter().flat_map(|(_, diff)| &diff.files);
            let read: Vec<&ChangedFile> = files.filter(|file| self.engine.reads(&file.path)).collect();
            let contents = Contents::of_diff(&self.engine, newest, &read)?;
            for (commit, diff) in run {
                self.touched += usize::from(diff.files.iter().any(|file| self.rule.scope.governs(&file.path, false)));
                let mut report = Report::new(&[self.rule], 0);
                let mut scan = |file: &ChangedFile| self.scans.sides(file, &contents, &self.engine);
                evaluate::judge(diff, &self.engine, &contents, &mut scan, &mut report)?;
                for brought in self.brought.remove(&commit.id).unwrap_or_default() {
                    commits::judge(brought, self.rule, &self.engine, &mut report);
                }
                add(commit, report);
            }
        }
        Ok(())
    }

    fn diff(&self, commit: &Entry, files: Vec<ChangedFile>) -> Diff {
        let base = commit.parents.first().cloned();
        let compared = Compared::Commits { base: base.clone().unwrap_or_default(), head: commit.id.clone() };
        Diff { compared, base_files: Listing::of(&self.git, base.as_deref()), base, files, merged_in: Vec::new() }
    }

    /// Returns the folders that hold all of the rule's files, and the attribute files above them. The list is empty if
    /// any path may matter.
    fn paths_that_matter(&self) -> Vec<RepoPath> {
        let scope = &self.rule.scope;
        // A companion file may be anywhere.
        if files::folds_case() || self.engine.checks().any(|(_, check)| check.key() == "with") {
            return Vec::new();
        }
        let mut folders = vec![scope.folder.clone()];
        if scope.folder.is_root()
            && let Some(globs) = &scope.globs
        {
            let starts = globs.iter().filter(|glob| !glob.negated).flat_map(Glob::ends);
            folders = starts.map(|(start, _)| RepoPath::new(start).unwrap_or_default()).collect();
        }
        if folders.iter().any(RepoPath::is_root) {
            return Vec::new();
        }
        let attributes: Vec<RepoPath> =
            folders.iter().flat_map(RepoPath::chain).map(|it| it.join(ATTRIBUTES)).collect();
        folders.extend(attributes);
        folders.sort_unstable();
        folders.dedup();
        folders
    }
}
