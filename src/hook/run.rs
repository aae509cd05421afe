//! `inforce run` and `review` pass this data to the hooks of the host that they start.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::{Result, User, files, stored};
use crate::delivery::{Given, typed};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::stack::Request;

/// This environment variable names the run's folder. Installed hooks see it too, so they agree with the run's own hooks
/// on what was passed at launch.
pub const VARIABLE: &str = "INFORCE_RUN";

const FILE: &str = "run.json";
const LEDGERS: &str = "ledgers";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Run {
    #[serde(skip)]
    pub folder: PathBuf,
    pub host: String,
    pub root: PathBuf,
    pub project_name: Option<String>,
    /// In a review, this folder holds the base's copy of the rules and settings.
    pub tree: Option<PathBuf>,
    pub in_view: Vec<RepoPath>,
    pub briefs: Vec<Brief>,
    pub given: Option<Given>,
}

impl stored::Stored for Run {
    const VERSION: u32 = 1;
}

/// A brief is an input that is not a rule, such as a review's rubric. It is delivered like a rule, under its own label.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub name: String,
    pub source: String,
    pub text: String,
}

impl Run {
    /// Returns the run that started this host, if one did.
    pub fn current(user: &User, host: &str) -> Option<Self> {
        let folder = user.folder(VARIABLE)?;
        let run: Self = stored::load(&folder.join(FILE)).ok()?;
        (run.host == host).then_some(Self { folder, ..run })
    }

    pub fn save(&self) -> Result<()> {
        stored::save(&self.folder.join(FILE), self)
    }

    pub fn request(&self) -> Request {
        Request { project_name: self.project_name.clone(), tree: self.tree.clone(), ..Request::default() }
    }

    pub fn briefs(&self) -> Vec<Rule> {
        self.briefs.iter().map(|brief| typed::brief(&brief.name, &brief.source, &brief.text)).collect()
    }

    /// Returns the ledgers of the sessions that ran, oldest first.
    pub fn ledgers(&self) -> Vec<PathBuf> {
        files::read_text(&self.folder.join(LEDGERS))
            .ok()
            .flatten()
            .unwrap_or_default()
            .lines()
            .map(PathBuf::from)
            .collect()
    }

    /// Adds a ledger to the run, and says whether it is the first. A later session may be one that
    /// the agent started itself, without the text that we gave at the launch.
    pub fn enrol(&self, ledger: &Path) -> bool {
        if !self.ledgers().iter().any(|known| known == ledger) {
            let file = files::unblocking().append(true).create(true).open(self.folder.join(LEDGERS));
            // A session that is not enrolled gets all of its rules from the hooks.
            let _ = file.and_then(|mut file| file.write_all(format!("{}\n", ledger.display()).as_bytes()));
        }
        self.ledgers().first().is_some_and(|first| first == ledger)
    }
}
