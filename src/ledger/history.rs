//! Reads whole ledgers back, for people.

use std::path::{Path, PathBuf};

use super::{Ledger, Line};
use crate::base::{Error, Result, User, files};
use crate::delivery::{Fact, Session};

/// A session, as its first line and its file's age tell.
#[derive(Debug, Clone)]
pub struct Past {
    pub host: String,
    pub session: String,
    pub root: PathBuf,
    pub started_at: u64,
    pub updated_at: u64,
    pub file: PathBuf,
    /// The state folder that holds it and its texts.
    pub state: PathBuf,
}

impl Past {
    pub fn open(state: &Path, file: PathBuf) -> Option<Self> {
        let started = lines(&file).flat_map(|line| line.facts).find(|fact| matches!(fact, Fact::Started { .. }))?;
        let Fact::Started { host, session, root, at, .. } = started else { return None };
        let updated_at = super::millis(file.metadata().ok()?.modified().ok()?);
        Some(Self { host, session, root, started_at: at, updated_at, file, state: state.to_owned() })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line> + use<> {
        lines(&self.file)
    }

    pub fn session(&self) -> Session {
        let mut session = Session::default();
        self.lines().flat_map(|line| line.facts).for_each(|fact| session.apply(fact));
        session
    }
}

/// The whole lines of a ledger.
fn lines(file: &Path) -> impl Iterator<Item = Line> + use<> {
    files::lines(file).filter_map(|line| serde_json::from_slice(&line).ok())
}

/// Every session of this user, newest first.
pub fn all(user: &User) -> Vec<Past> {
    let mut all = Vec::new();
    for state in user.state().into_iter().chain(super::spare_folder(user, false)) {
        let folder = Ledger::folder(&state);
        all.extend(files::entries(&folder).into_iter().filter_map(|(name, _)| Past::open(&state, folder.join(name))));
    }
    all.sort_by_key(|past| std::cmp::Reverse((past.updated_at, past.started_at)));
    all
}

pub fn of_project(user: &User, root: &Path) -> Vec<Past> {
    all(user).into_iter().filter(|past| past.root == root).collect()
}

/// The session that `name` stands for: `last`, an id, or the start of one.
pub fn choose<'a>(sessions: &'a [Past], name: &str) -> Result<Option<&'a Past>> {
    if name == "last" {
        return Ok(sessions.first());
    }
    let alike: Vec<&Past> = sessions.iter().filter(|past| past.session.starts_with(name)).collect();
    match alike.iter().find(|past| past.session == name) {
        None if alike.len() > 1 => {
            Err(Error::new(format!("several sessions start with `{name}`")).help("give more of the id"))
        }
        exact => Ok(exact.or(alike.first()).copied()),
    }
}
