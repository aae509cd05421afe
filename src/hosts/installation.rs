//! Finds out where our hooks are installed for a host, and what keeps them from running.

use std::path::PathBuf;

use super::edit::Purpose;
use super::setup::{Level, Setup};
use super::{Hindrance, Host, Obstacle, Place, lasting};
use crate::base::{Error, Result, User};
use crate::repo::Project;

/// Describes our hooks in one host for one user, whatever the project.
#[derive(Debug)]
pub struct Installation {
    /// The host is on this machine.
    pub is_found: bool,
    /// This is `Managed` if the administrator's files have our entries, or else `User` if the user's own have.
    pub level: Option<Level>,
    /// These keep the installed hooks from running. Their errors may contain paths.
    pub troubles: Vec<Trouble>,
}

#[derive(Debug)]
pub struct Trouble {
    /// This is `unreadable`, `program`, `outdated`, `untrusted`, `setting` or `variable`.
    pub kind: &'static str,
    pub error: Error,
}

/// Describes our entries at one level.
pub struct Entries {
    /// The host would run them without asking anyone.
    pub are_trusted: bool,
    pub trouble: Option<Trouble>,
}

impl Installation {
    /// Inspects a host. The answer is the same from any folder.
    pub fn of(host: &'static Host, user: &User) -> Self {
        let project = Project::none(user);
        let place = Place::new(&project, user);
        let mut found = Self { is_found: host.is_found(user), level: None, troubles: Vec::new() };
        for level in [Level::Managed, Level::User] {
            match Entries::inspect(host, place, level) {
                Ok(None) => {}
                Ok(Some(entries)) => {
                    found.level = Some(level);
                    found.troubles = Vec::from_iter(entries.trouble);
                    break;
                }
                Err(error) => found.troubles.push(Trouble { kind: "unreadable", error }),
            }
        }
        if found.is_found || found.level.is_some() {
            found.troubles.extend(host.obstacles_of_install(place).into_iter().filter_map(Trouble::in_any_folder));
        }
        found
    }
}

impl Trouble {
    fn in_any_folder(obstacle: Obstacle) -> Option<Self> {
        let kind = match obstacle.cause {
            Hindrance::UntrustedFolder | Hindrance::StartFolder => return None,
            Hindrance::Setting | Hindrance::SettingForEntries => "setting",
            Hindrance::Variable => "variable",
        };
        Some(Self { kind, error: obstacle.error })
    }
}

impl Entries {
    /// Returns `None` if a host has none of our entries at this level, and an error if its settings cannot be read.
    pub fn inspect(host: &'static Host, place: Place<'_>, level: Level) -> Result<Option<Self>> {
        // A fault in the administrator's file is no problem of ours unless our entries are in it.
        if level == Level::Managed && !host.has_managed_hooks() {
            return Ok(None);
        }
        let removal = Setup::plan(host, place, level, None, false)?;
        let Some(program) = removal.installed else { return Ok(None) };
        let changes = Setup::plan(host, place, level, Some(program.clone()), false).map(|setup| setup.plan.changes);
        let lacks = |purpose: Purpose| changes.iter().flatten().any(|change| change.purpose == purpose);
        // The entries of an earlier version still run. Only the entries that have yet to be added lack trust.
        let has_some_trust = removal.plan.changes.iter().any(|change| change.purpose == Purpose::Trust);
        let are_trusted = !lacks(Purpose::Trust) || lacks(Purpose::Hooks) && has_some_trust;

        let (kind, message) = if !program.exists(place.user) {
            let state = if level == Level::Managed { "does not exist or is closed to you" } else { "does not exist" };
            ("program", format!("its hooks call {}, which {state}", program.0))
        } else if let Some(message) = lasting::fault(&program, place.user) {
            ("program", message)
        } else if lacks(Purpose::Hooks) {
            ("outdated", "some of its hook entries are missing or out of date".to_owned())
        } else if lacks(Purpose::Trust) {
            ("untrusted", "it does not trust inforce's hooks, and silently skips them".to_owned())
        } else {
            return Ok(Some(Self { are_trusted, trouble: None }));
        };
        let name = host.name();
        let help = match level {
            Level::User => format!("run `inforce install {name}`"),
            Level::Project => format!("run `inforce install {name} --scope project`"),
            Level::Managed => format!("ask your administrator to run `inforce install {name} --scope managed`"),
        };
        Ok(Some(Self { are_trusted, trouble: Some(Trouble { kind, error: Error::new(message).help(help) }) }))
    }
}

/// Returns the administrator's files that hold our hooks on this machine, with the programs that they call.
pub fn managed_files() -> Vec<PathBuf> {
    use super::managed::{self, Rollout, Tree};

    let tree = &Tree::THIS_MACHINE;
    let mut files = Vec::new();
    for host in super::with_borrowers().filter(|host| host.has_managed_hooks()) {
        files.extend(host.managed.into_iter().flat_map(|managed| managed.files(tree)));
        let called = managed::plan_host(&mut super::edit::Plan::detached(Default::default()), host, tree, None);
        files.extend(called.ok().flatten().map(|program| PathBuf::from(program.0)));
    }
    if !files.is_empty() {
        files.push(Rollout::record_file(tree));
    }
    files
}

/// Returns a clause for each part of a managed install that a host lacks. A hook compares them before and after a call.
pub fn managed_gaps(host: &Host) -> Vec<String> {
    let Some(managed) = host.managed else { return Vec::new() };
    let title = host.about.title;
    let gone = format!("inforce's hooks are gone from the administrator's settings for {title}");
    let unpinned = format!("the administrator's settings for {title} no longer pin inforce's hooks on");
    if !host.has_managed_hooks() {
        vec![gone, unpinned]
    } else if managed.lacks_pin() {
        vec![unpinned]
    } else {
        Vec::new()
    }
}
