//! This module implements `inforce run` and `inforce review`. Both exit with the host's own exit code.

use std::path::PathBuf;

use super::out::{DIM, Out, plain, span};
use super::{Exit, host_names};
use crate::base::Result;
use crate::hosts::Host;
use crate::query::Site;
use crate::worker::{Worker, review};

/// Start a host with all the rules, without installing anything
///
/// Use this for scripts and CI jobs. inforce records which rules the agent got, and exits with the host's exit code.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce run claude -- -p 'Fix the failing test'\n  inforce run codex --artifacts out/task-7 -- exec 'Add the migration'"
)]
pub struct Run {
    /// The host to start
    #[arg(value_parser = host_names())]
    host: &'static Host,
    /// Write the record of the run (the rules and the receipts) to DIR [default: inforce's state folder]
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// Arguments to pass to the host
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

/// Start a host to review a change against the rules
///
/// The reviewer gets the rules for the changed files, the findings of `inforce verify`, and your library's review
/// criteria if it has any. The rules are read from the base commit, so a change cannot weaken the rules that it is
/// reviewed against.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce review claude -- -p 'Review my change'\n  inforce review codex --base origin/main --artifacts review -- exec 'Review this branch'"
)]
pub struct Review {
    /// Review this branch against REF [default: review the working tree against HEAD]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    run: Run,
}

impl Run {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<u8> {
        self.start(Worker::new(self.host, site, None)?, site, out)
    }

    fn start(&self, worker: Worker<'_>, site: &Site, out: &mut Out) -> Result<u8> {
        out.faults(&worker.stack.faults);
        let obstacles = worker.obstacles();
        let artifacts = self.artifacts.as_ref().map(|folder| site.project.start_folder().join(folder));
        let ready = worker.prepare(&self.arguments, artifacts.as_deref())?;
        obstacles.iter().for_each(|obstacle| out.warning(&obstacle.error));
        if self.artifacts.is_none() {
            out.aside(&[span(DIM, format!("inforce: the snapshot is in {}", ready.artifacts.display()))]);
        }
        let (code, errors) = ready.start()?;
        errors.iter().for_each(|error| out.warning(error));
        Ok(code)
    }
}

impl Review {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<u8> {
        let review = review::Review::find(site, self.base.as_deref())?;
        if review.changed.is_empty() {
            let against = self
                .base
                .as_ref()
                .map_or("in the working tree".to_owned(), |base| format!("on this branch since {base}"));
            out.aside(&[plain(format!("Nothing to review: there is no change {against}."))]);
            return Ok(Exit::Findings as u8);
        }
        self.run.start(Worker::new(self.run.host, site, Some(review))?, site, out)
    }
}
