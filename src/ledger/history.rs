//! Finds the ledgers of past sessions, and reads them back whole.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::{Ledger, Line};
use crate::base::{Digest, Error, Result, User, files};
use crate::delivery::{Fact, Session};
use crate::repo::{Project, RepoPath};

/// This name stands for the newest session.
pub const LAST: &str = "last";

/// This describes a session, based on its ledger's first line and modification time.
#[derive(Debug, Clone)]
pub struct Past {
    pub host: String,
    pub session: String,
    pub root: PathBuf,
    /// Names the repository, with all of its worktrees. Ledgers of format version 1 from release 0.1 lack it.
    pub repository: Option<Digest>,
    pub branch: Option<String>,
    pub started_at: u64,
    pub updated_at: u64,
    pub file: PathBuf,
    /// This state folder holds the ledger and its texts.
    pub state: PathBuf,
}

impl Past {
    /// Returns `None` if the file is not a ledger.
    pub fn open(state: &Path, file: PathBuf) -> Option<Self> {
        let updated_at = super::millis(file.metadata().ok()?.modified().ok()?);
        for fact in lines(&file, u64::MAX).flat_map(|line| line.facts) {
            if let Fact::Started { host, session, root, at, repository, branch, .. } = fact {
                let state = state.to_owned();
                return Some(Self { host, session, root, repository, branch, started_at: at, updated_at, file, state });
            }
        }
        None
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> + use<> {
        self.lines_within(u64::MAX)
    }

    /// Returns the complete lines within the ledger's first `most_bytes` bytes.
    pub fn lines_within(&self, most_bytes: u64) -> impl Iterator<Item = Line> + use<> {
        lines(&self.file, most_bytes)
    }

    pub fn session(&self) -> Session {
        let mut session = Session::default();
        for fact in self.lines().flat_map(|line| line.facts) {
            session.apply(fact);
        }
        session
    }

    /// Updates the root if the session went on in another checkout after its own was renamed or removed.
    pub fn follow_move(&mut self) {
        if self.root.is_dir() {
            return;
        }
        let root = self.session().root;
        if root != self.root {
            self.repository = Some(digest_of(&root));
            self.root = root;
        }
    }

    /// Checks whether the ledger says which switches were off. Only ledgers that record the repository do.
    pub fn records_switches(&self) -> bool {
        self.repository.is_some()
    }

    /// Returns the repository that the ledger names, or else the one that its checkout belongs to now.
    pub fn repository(&self) -> Digest {
        self.repository.unwrap_or_else(|| digest_of(&self.root))
    }
}

fn digest_of(root: &Path) -> Digest {
    Project { root: root.to_owned(), start: RepoPath::ROOT }.digest()
}

fn lines(file: &Path, most_bytes: u64) -> impl Iterator<Item = Line> + use<> {
    let mut read = 0;
    let within_limit = files::lines(file).take_while(move |line| {
        read += line.len() as u64;
        read <= most_bytes
    });
    within_limit.filter_map(|line| Line::parse(&line))
}

/// Returns the folders that can hold this user's ledgers.
pub fn state_folders(user: &User) -> impl Iterator<Item = PathBuf> {
    user.state().into_iter().chain(super::former_spare_folder(user))
}

/// Returns every session of this user, newest first.
pub fn all(user: &User) -> Vec<Past> {
    let mut all = Vec::new();
    for state in state_folders(user) {
        let folder = Ledger::folder(&state);
        for (name, _) in files::entries(&folder) {
            all.extend(Past::open(&state, folder.join(name)));
        }
    }
    all.sort_by_key(|past| Reverse((past.updated_at, past.started_at)));
    all
}

/// Returns the sessions that started in one checkout, newest first.
pub fn of_project(user: &User, root: &Path) -> Vec<Past> {
    let mut sessions = all(user);
    sessions.retain(|past| past.root == root);
    sessions
}

/// Returns the sessions of a checkout and of its repository's other worktrees, newest first.
pub fn of_repository(user: &User, project: &Project) -> Vec<Past> {
    let repository = project.digest();
    let mut sessions = all(user);
    sessions.iter_mut().for_each(Past::follow_move);
    sessions.retain(|past| past.root == project.root || past.repository() == repository);
    sessions
}

/// Finds the session that `name` stands for, which may be `last`, an id or the prefix of an id.
pub fn choose<'a>(sessions: &'a [Past], name: &str) -> Result<Option<&'a Past>> {
    if name == LAST {
        return Ok(sessions.first());
    }
    if let Some(exact) = sessions.iter().find(|past| past.session == name) {
        return Ok(Some(exact));
    }
    let mut alike = sessions.iter().filter(|past| past.session.starts_with(name));
    let first = alike.next();
    if alike.next().is_some() {
        return Err(Error::new(format!("several sessions start with `{name}`")).help("give more of the id"));
    }
    Ok(first)
}
