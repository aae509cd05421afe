//! This module says why a machine is behind or broken. Machines with the same trouble are listed together, so that ten
//! thousand of them still make a short list.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::clock::{self, Clock, STALE_DAYS};
use super::latest::Latest;
use super::spread::{library_title, title_of};
use crate::fleet::record::{Host, Label, Library, Record};
use crate::hosts;
use crate::stack::library::short;

/// The worst state comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Some rules are not in force.
    Broken,
    /// The rules are in force, but may not be today's.
    Behind,
    Covered,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    NoHooks,
    HooksMissing,
    HooksStopped,
    NoLibrary,
    LibraryMissing,
    OldCommit,
    UpdateFailed,
    NotUpdated,
    OldVersion,
    Stale,
    WrongClock,
}

impl Kind {
    pub fn state(self) -> State {
        match self {
            Self::NoHooks | Self::HooksMissing | Self::HooksStopped | Self::NoLibrary | Self::LibraryMissing => {
                State::Broken
            }
            Self::OldCommit
            | Self::UpdateFailed
            | Self::NotUpdated
            | Self::OldVersion
            | Self::Stale
            | Self::WrongClock => State::Behind,
        }
    }
}

/// A trouble is one thing that is wrong with one machine.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trouble {
    pub kind: Kind,
    pub message: String,
    help: &'static str,
}

/// A problem is a trouble with all the machines that have it.
#[derive(Debug, Serialize)]
pub struct Problem {
    pub state: State,
    pub kind: Kind,
    pub message: String,
    pub help: &'static str,
    pub machines: Vec<Who>,
}

#[derive(Debug, Serialize)]
pub struct Who {
    pub machine: Label,
    pub user: Label,
}

#[derive(Default)]
pub struct Problems(BTreeMap<Trouble, Vec<Who>>);

impl Problems {
    pub fn add(&mut self, record: &Record, troubles: Vec<Trouble>) {
        for trouble in troubles {
            self.0.entry(trouble).or_default().push(Who { machine: record.machine.clone(), user: record.user.clone() });
        }
    }

    /// Returns the worst and most common problems first.
    pub fn finish(self) -> Vec<Problem> {
        let mut problems = Vec::new();
        for (Trouble { kind, message, help }, machines) in self.0 {
            problems.push(Problem { state: kind.state(), kind, message, help, machines });
        }
        problems.sort_by_key(|problem| (problem.state, Reverse(problem.machines.len())));
        problems
    }
}

const INSTALL: &str = "Run `inforce install` there, with `--scope managed` for every user.";
const INSTALL_AS_USER: &str = "Run `inforce install` there, as that user. This host has no managed hooks.";
const UPDATE: &str = "Run `inforce library update --managed` there, and check its timer.";

fn trouble(kind: Kind, message: impl Into<String>, help: &'static str) -> Trouble {
    Trouble { kind, message: message.into(), help }
}

pub fn wrong_clock() -> Trouble {
    trouble(Kind::WrongClock, "A record is dated in the future", "Set the machine's clock, and delete that record.")
}

pub fn of(record: &Record, latest: &Latest, clock: Clock) -> Vec<Trouble> {
    let mut troubles = Vec::new();
    if record.hosts.iter().any(|host| host.installed) {
        troubles.extend(record.hosts.iter().filter_map(of_host));
    } else {
        troubles.push(trouble(Kind::NoHooks, "No host has the hooks", INSTALL));
    }
    if record.libraries.is_empty() {
        let help = "Run `inforce library add` there. A project's own library shows after its first session.";
        troubles.push(trouble(Kind::NoLibrary, "No library is in use", help));
    } else {
        troubles.extend(lacking_libraries(record, latest));
    }
    let libraries = record.libraries.iter().filter(|library| !library.clone_is_gone);
    troubles.extend(libraries.filter_map(|library| of_library(library, record, latest)));
    if let Some(wanted) = latest.version_after(&record.inforce) {
        troubles.push(trouble(Kind::OldVersion, format!("inforce is older than {wanted}"), "Upgrade inforce there."));
    }
    if clock::is_stale(record.at, clock.now) {
        let help = "Check the timer that collects records. If the machine is gone, delete its record.";
        troubles.push(trouble(Kind::Stale, format!("The newest record is over {STALE_DAYS} days old"), help));
    }
    troubles.sort();
    troubles.dedup();
    troubles
}

fn lacking_libraries(record: &Record, latest: &Latest) -> Vec<Trouble> {
    let names: BTreeSet<&Label> = record.libraries.iter().map(|library| &library.name).collect();
    let lacking = latest.usual_libraries.iter().filter(|name| !names.contains(name));
    let help = "Run `inforce library add --managed` there.";
    lacking
        .map(|name| trouble(Kind::NoLibrary, format!("{name} is missing, though most machines have it"), help))
        .collect()
}

fn of_host(host: &Host) -> Option<Trouble> {
    if !host.is_in_use() || host.works {
        return None;
    }
    let title = title_of(&host.host);
    if !host.installed {
        let has_no_managed_file = hosts::named(&host.host).is_ok_and(|known| known.managed.is_none());
        let help = if has_no_managed_file { INSTALL_AS_USER } else { INSTALL };
        return Some(trouble(Kind::HooksMissing, format!("{title} does not have the hooks"), help));
    }
    let cause = match host.obstacle.as_deref().unwrap_or_default() {
        "setting" => "a setting stops the hooks",
        "variable" => "an environment variable stops the hooks",
        "program" => "the hooks call a program that is gone or will not last",
        "outdated" => "some hooks are missing or out of date",
        "untrusted" => "the hooks are not trusted",
        "unreadable" => "its settings cannot be read",
        Host::FAILING => "the last hook failed",
        _ => "the hooks do not run",
    };
    let help = "Run `inforce status` there, as that user, for the cause and the fix.";
    Some(trouble(Kind::HooksStopped, format!("{title}: {cause}"), help))
}

/// Returns the worst trouble with a library. Each of the later ones would follow from an earlier one.
fn of_library(library: &Library, record: &Record, latest: &Latest) -> Option<Trouble> {
    let mut title = library_title(&library.name, library.git_ref.as_ref());
    if let Some(repository) = &library.repository {
        title += &format!(" in {repository}");
    }
    let help_for = |unmanaged: &'static str| if library.is_managed() { UPDATE } else { unmanaged };
    if !library.in_force {
        let help = help_for("Run `inforce allow` and `inforce library fetch` there.");
        return Some(trouble(Kind::LibraryMissing, format!("{title} is not in force"), help));
    }
    if library.failed_at.is_some() {
        return Some(trouble(Kind::UpdateFailed, format!("The last update of {title} failed"), UPDATE));
    }
    if let Some(wanted) = latest.commit_after(library) {
        let help = match library.repository {
            Some(_) => "Pull the repository there, and run `inforce library fetch`.",
            None => help_for("Run `inforce library update` there."),
        };
        return Some(trouble(Kind::OldCommit, format!("{title} is not at {}", short(wanted)), help));
    }
    // If no machine's timer runs, they all agree on an old commit.
    if library.is_managed() && library.updated_at.is_some_and(|at| clock::is_stale(at, record.at)) {
        return Some(trouble(
            Kind::NotUpdated,
            format!("{title} has had no update for over {STALE_DAYS} days"),
            UPDATE,
        ));
    }
    None
}
