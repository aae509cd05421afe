//! `inforce run` and `inforce review`. They end with the host's own exit code.

use std::path::PathBuf;

use super::out::{DIM, Out, plain, span};
use super::{Exit, host_names};
use crate::base::Result;
use crate::hosts::Host;
use crate::query::Site;
use crate::worker::{Worker, review};

/// Start a host with the whole stack, installing nothing, and record what it was told
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce run claude -- -p 'Fix the failing test'\n  inforce run codex --artifacts out/task-7 -- exec 'Add the migration'"
)]
pub struct Run {
    #[arg(value_parser = host_names())]
    host: &'static Host,
    /// Where to write the snapshot and the receipts, in place of the state folder
    #[arg(long, value_name = "DIR")]
    artifacts: Option<PathBuf>,
    /// The host's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

/// Start a host as a reviewer, with the rubric, the role and the base's rules for the changed paths
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce review claude -- -p 'Review my change'\n  inforce review codex --base origin/main --artifacts review -- exec 'Review this branch'"
)]
pub struct Review {
    /// Review the branch against this commit, in place of the working tree against HEAD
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
