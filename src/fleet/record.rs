//! A record says how inforce is doing for one user of one machine.
//!
//! These types are a stored format. A field may be added with a default; none may be renamed. A reader ignores the
//! fields that it does not know, and kinds are kept as text, so a newer release can add to both.
//! Every time is Unix time in milliseconds.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::{Error, Result, text};
use crate::ledger::tally::TrackRecord;

/// Raise this when an earlier release would misread a record.
pub const VERSION: u64 = 1;
/// No user reaches this count, and the sum of any number of smaller ones cannot overflow.
const MAX_COUNT: usize = 1_000_000_000;
const MAX_LABEL: usize = 300;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub version: u64,
    pub machine: Label,
    pub user: Label,
    /// The record was made at this time.
    pub at: u64,
    /// This version of inforce made the record.
    pub inforce: Label,
    /// The counts and the uses of switches start at this time.
    pub since: u64,
    pub hosts: Vec<Host>,
    pub libraries: Vec<Library>,
    /// These switches are off now.
    pub switches: Vec<SwitchOff>,
    pub switch_uses: Vec<SwitchUse>,
    pub repositories: Vec<Repository>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Host {
    pub host: Label,
    pub found: bool,
    pub installed: bool,
    /// This is the value of `install --scope` that put the hooks there.
    pub scope: Option<Label>,
    /// The hooks are installed, and nothing is known to stop them.
    pub works: bool,
    /// This names what stops the hooks. It is one of a few fixed words, since an error's text may hold a path.
    pub obstacle: Option<Label>,
    pub last_ran: Option<u64>,
    pub last_failed: Option<u64>,
}

impl Host {
    /// This is the obstacle if the last hook failed.
    pub const FAILING: &str = "failing";

    /// Managed hooks are installed for every host, including those that the user does not have.
    pub fn is_in_use(&self) -> bool {
        self.found || self.installed && self.last_ran.is_some()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Library {
    pub name: Label,
    #[serde(rename = "ref")]
    pub git_ref: Option<Label>,
    /// This is [`Library::MANAGED`], [`Library::USER`] or [`Library::PROJECT`].
    pub scope: Label,
    /// For a project's library, this repository pins it.
    pub repository: Option<Label>,
    pub in_force: bool,
    pub commit: Option<Label>,
    pub committed_at: Option<u64>,
    /// A managed library was last found to be current at this time, and any other was fetched then.
    pub updated_at: Option<u64>,
    /// This many whole days have passed since `updated_at`.
    pub age_days: Option<u64>,
    /// The last update failed, at this time.
    pub failed_at: Option<u64>,
    /// The repository's clone has been deleted, so this is what its last session had.
    pub clone_is_gone: bool,
}

impl Library {
    pub const MANAGED: &str = "managed";
    pub const USER: &str = "user";
    pub const PROJECT: &str = "project";

    pub fn is_managed(&self) -> bool {
        &*self.scope == Self::MANAGED
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SwitchOff {
    pub repository: Option<Label>,
    /// This is `None` for a rule that may not be named.
    pub switch: Option<Label>,
    /// A managed rule is lifted until this time, for this reason.
    pub until: Option<u64>,
    pub reason: Option<Label>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SwitchUse {
    pub at: u64,
    /// The user switched it back on.
    pub on: bool,
    #[serde(flatten)]
    pub what: SwitchOff,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repository {
    /// This is `None` for all the repositories that have no remote.
    pub repository: Option<Label>,
    pub sessions: usize,
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    /// This is `None` for all the rules that may not be named.
    pub id: Option<Label>,
    /// This is `None` for the repository's own rule.
    pub library: Option<Label>,
    /// The rule was staged when it was last used.
    pub staged: bool,
    pub last_used: Option<u64>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// The rule arrived in this many sessions.
    pub sessions: usize,
    pub holds: usize,
    pub refusals: usize,
    pub findings: usize,
    pub stopped: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
    pub track_record: TrackRecord,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.sessions += other.sessions;
        self.holds += other.holds;
        self.refusals += other.refusals;
        self.findings += other.findings;
        self.stopped += other.stopped;
        self.fixed += other.fixed;
        self.track_record.add(other.track_record);
    }

    fn largest(self) -> usize {
        let Self { sessions, holds, refusals, findings, stopped, fixed, track_record: track } = self;
        let staged = [track.fired, track.sessions, track.fixed, track.ignored(), track.overrides()];
        [sessions, holds, refusals, findings, stopped, fixed].into_iter().chain(staged).fold(0, usize::max)
    }
}

impl Record {
    pub fn from_json(value: Value) -> Result<Self> {
        let (Some(version), Some(_)) = (value["version"].as_u64(), value.get("machine")) else {
            return Err(Self::malformed("this is not a machine's record"));
        };
        if version > VERSION {
            let error = Error::new(format!("a newer inforce wrote this record, in format version {version}"));
            return Err(error.help("upgrade inforce on the machine that merges"));
        }
        let damaged = |cause: &str| Self::malformed(&format!("the record is damaged: {}", Label::from(cause)));
        let record: Self = serde_json::from_value(value).map_err(|cause| damaged(&cause.to_string()))?;
        if record.machine.is_empty() || record.user.is_empty() {
            return Err(damaged("it names no machine or no user"));
        }
        if record.repositories.iter().any(Repository::has_an_absurd_count) {
            return Err(damaged("it holds a count of over a billion"));
        }
        Ok(record)
    }

    pub fn malformed(message: &str) -> Error {
        Error::new(message).help("collect the output of `inforce report --machine --json` again")
    }
}

impl Repository {
    fn has_an_absurd_count(&self) -> bool {
        self.sessions > MAX_COUNT || self.rules.iter().any(|rule| rule.counts.largest() > MAX_COUNT)
    }
}

/// A label is one short line of text. Records come from other people's machines, and none may forge a line of the
/// report or flood it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Label(String);

impl From<&str> for Label {
    fn from(written: &str) -> Self {
        Self(text::shorten(&text::one_line(written), MAX_LABEL))
    }
}

impl From<String> for Label {
    fn from(written: String) -> Self {
        written.as_str().into()
    }
}

impl Deref for Label {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
