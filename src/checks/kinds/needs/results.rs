//! This module stores the results of needed commands in one checkout, from every session.
//!
//! Results are appended as lines of JSON, so hooks need no lock. A result never holds the text of a command.

use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Need;
use super::status::Status;
use crate::base::{Digest, files};
use crate::checks::state::State;
use crate::repo::RepoPath;
use crate::rules::Rule;

/// Once the file has this many results, the older half is dropped.
const MAX_RESULTS: usize = 1000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunResult {
    /// This names the rule and the needed command.
    pub need: Digest,
    /// This is the fingerprint of the files under the rule's paths when the run ended.
    pub files: Digest,
    pub run: Run,
    pub outcome: Outcome,
    /// This names the host's task, if the run went to the background.
    pub task: Option<Digest>,
}

/// A run describes how a needed command was invoked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// This is the same for the same arguments in the same folder.
    pub command: Digest,
    /// The command has no arguments beyond those in the pattern.
    pub is_plain: bool,
    /// The run was limited to these workspace packages. An empty list stands for all packages.
    pub packages: Vec<RepoPath>,
    /// No other command of its line is likely to fail.
    pub is_alone: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Passed,
    /// The line failed. That is this run's own failure if `is_alone` is true.
    Failed,
    Running,
    /// This completes "That run does not count, because ...".
    NotCounted(String),
}

pub struct Results {
    file: PathBuf,
    pub all: Vec<RunResult>,
}

pub(super) fn name_of_need(rule: &Rule, need: &Need) -> Digest {
    Digest::of(format!("{}\0{}", rule.key(), need.written))
}

impl Results {
    /// Returns `None` if no state can be stored.
    pub fn load(state: &State<'_>) -> Option<Self> {
        let file = state.folder.as_ref()?.join("results.jsonl");
        let all = files::lines(&file).filter_map(|line| serde_json::from_slice(&line).ok()).collect();
        Some(Self { file, all })
    }

    pub fn add(&mut self, result: RunResult) -> std::io::Result<()> {
        // Each line also starts with a line end, so that a partly written line cannot spoil the next one.
        let line = |result: &RunResult| format!("\n{}\n", serde_json::json!(result));
        let new_line = line(&result);
        self.all.push(result);
        if self.all.len() >= MAX_RESULTS {
            self.all.drain(..MAX_RESULTS / 2);
            return files::replace_unsynced(&self.file, self.all.iter().map(line).collect::<String>().as_bytes());
        }
        files::create_private_folder(self.file.parent().unwrap_or(&self.file))?;
        files::unblocking().append(true).create(true).open(&self.file)?.write_all(new_line.as_bytes())
    }

    /// Returns the results of one need on these files, oldest first.
    pub(super) fn record_of(&self, rule: &Rule, need: &Need, files: Digest) -> Record {
        let name = name_of_need(rule, need);
        let is_its = |result: &&RunResult| result.need == name && result.files == files;
        Record(self.all.iter().filter(is_its).map(|result| (result.run.clone(), result.outcome.clone())).collect())
    }
}

/// A record lists the runs of one need on the same files, oldest first.
#[derive(Debug, Clone, Default)]
pub struct Record(pub Vec<(Run, Outcome)>);

impl Record {
    /// Returns the need's status after these runs. `counts` says whether a run covers the files that have changed.
    pub fn status(&self, counts: impl Fn(&Run) -> Result<(), String>) -> Status {
        let mut passes: Vec<&Run> = Vec::new();
        let mut failures: Vec<&Run> = Vec::new();
        let mut last = Status::NotRun;
        for (run, outcome) in &self.0 {
            match (outcome, counts(run)) {
                (_, Err(reason)) => last = Status::NotCounted(reason),
                (Outcome::NotCounted(reason), _) => last = Status::NotCounted(reason.clone()),
                (Outcome::Running, _) => last = Status::Running,
                (Outcome::Passed, _) => {
                    failures.retain(|failure| !run.clears(failure));
                    passes.push(run);
                }
                // If it has passed on these files, another command of the line is the likely cause.
                (Outcome::Failed, _) if !run.is_alone && passes.iter().any(|pass| pass.clears(run)) => {}
                (Outcome::Failed, _) => failures.push(run),
            }
        }
        match failures.last() {
            Some(failure) if failure.is_alone => Status::Failed,
            Some(_) => Status::LineFailed,
            None if passes.is_empty() => last,
            None => Status::Met,
        }
    }
}

impl Run {
    /// Returns whether a pass of this run shows that another would pass now too.
    fn clears(&self, other: &Self) -> bool {
        let covers_its_packages = self.packages.is_empty()
            || (!other.packages.is_empty() && other.packages.iter().all(|package| self.packages.contains(package)));
        self.command == other.command || (self.is_plain && covers_its_packages)
    }
}
