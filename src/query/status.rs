//! This module reports the state of inforce on this machine and in this project. It starts no model session.

use serde::Serialize;

use super::Site;
use super::gap::Gap;
use super::managed::ManagedStatus;
use crate::base::{Error, text};
use crate::checks::lost_checks;
use crate::delivery::Record;
use crate::hosts::installation::Entries;
use crate::hosts::setup::Level;
use crate::hosts::{self, Hindrance, Host, Place, version};
use crate::ledger::failures;
use crate::ledger::history::{self, Past};
use crate::rules::Fault;
use crate::stack::{Request, Stack};

#[derive(Debug, Serialize)]
pub struct Status {
    pub root: std::path::PathBuf,
    pub rules: usize,
    pub hosts: Vec<HostStatus>,
    /// These managed libraries apply in this project.
    pub managed_libraries: Vec<ManagedStatus>,
    pub switches_off: Vec<String>,
    pub problems: Vec<Problem>,
    /// These rule files are not read, although a user would expect them to be.
    pub unread: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct HostStatus {
    pub host: &'static str,
    pub found: bool,
    pub version: Option<String>,
    /// This is `None` for a host that has not been measured.
    pub measured_version: Option<&'static str>,
    /// These notes are about other programs on this machine that run this host's hooks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub borrowers: Vec<String>,
    pub installed: bool,
    pub scopes: Vec<Level>,
    /// The host would run our hook entries without asking anyone.
    pub trusted: bool,
    /// Hooks do not run, because of a setting or because the host does not trust the folder.
    pub disabled: bool,
    /// Hooks do not run because the host does not trust the folder.
    pub folder_untrusted: bool,
    /// This policy stops `inforce run`, but not the installed hooks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_obstacle: Option<Problem>,
    /// This is Unix time in milliseconds.
    pub last_delivery: Option<u64>,
    pub last_failure: Option<failures::Failure>,
    pub misses: Gap,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub host: Option<&'static str>,
    pub message: String,
    pub file: Option<String>,
    pub fix: String,
}

impl Problem {
    fn new(host: Option<&'static str>, error: Error) -> Self {
        Self { host, file: error.place(), message: error.message, fix: error.help.unwrap_or_default() }
    }
}

impl Status {
    pub fn new(site: &Site) -> Self {
        let mut errors = Vec::new();
        let switches = site.switches().map_err(|error| errors.push(error)).unwrap_or_default();
        let request = Request {
            everything: true,
            skills: true,
            project_name: site.project_name.clone(),
            off: switches.rules(),
            lifted: switches.lifted_rules(),
            ..Request::default()
        };
        let stack = Stack::load(&site.project, &site.user, &request);
        let switches = switches.in_effect(&stack);
        errors.extend(stack.failure.clone());
        errors.extend(stack.faults.iter().filter(|fault| fault.is_error()).map(Fault::to_error));
        let lost = lost_checks(&stack, stack.rules.iter().filter(|rule| rule.is_enforced()));
        let is_unlisted = |fault: &&Fault| !fault.is_error() || !stack.faults.contains(fault);
        errors.extend(lost.iter().filter(is_unlisted).map(Fault::to_error));
        for name in switches.names() {
            let help = format!("run `inforce switch on {}`", text::shell_word(&name));
            errors.push(Error::new(format!("the switch `{name}` is off")).help(help));
        }
        let managed_libraries = ManagedStatus::of(&stack);
        errors.extend(managed_libraries.iter().filter_map(ManagedStatus::problem));
        let unread = stack.faults.iter().filter(|fault| fault.is_note());

        let mut status = Self {
            root: site.project.root.clone(),
            rules: stack.rules.iter().filter(|rule| rule.is_active()).count(),
            hosts: Vec::new(),
            managed_libraries,
            switches_off: switches.names(),
            problems: errors.into_iter().map(|error| Problem::new(None, error)).collect(),
            unread: unread.map(|fault| Problem::new(None, fault.to_error())).collect(),
        };
        for (host, errors) in status_of_all(site, &stack) {
            status.problems.extend(errors.into_iter().map(|error| Problem::new(Some(host.host), error)));
            status.hosts.push(host);
        }
        status
    }
}

/// Inspects all hosts in parallel, since a host may take a second to report its version.
fn status_of_all(site: &Site, stack: &Stack) -> Vec<(HostStatus, Vec<Error>)> {
    let sessions = &history::of_project(&site.user, &site.project.root);
    std::thread::scope(|scope| {
        let threads = hosts::ALL.map(|host| scope.spawn(move || status_of(host, site, stack, sessions)));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

fn status_of(host: &'static Host, site: &Site, stack: &Stack, sessions: &[Past]) -> (HostStatus, Vec<Error>) {
    let user = &site.user;
    let name = host.name();
    let place = Place::new(&site.project, user);
    let found = host.is_found(user);
    let mut status = HostStatus {
        host: name,
        found,
        version: if found { version::of(host, user) } else { None },
        measured_version: host.on_machine(user).about.measured.map(|(_, version)| version),
        borrowers: Vec::new(),
        installed: false,
        scopes: Vec::new(),
        trusted: false,
        disabled: false,
        folder_untrusted: false,
        run_obstacle: None,
        last_delivery: sessions.iter().filter(|past| past.host == name).find_map(last_delivery),
        last_failure: failures::last(user, name),
        misses: Gap::new(host, stack, user),
    };

    let mut errors = Vec::new();
    for level in [Level::Managed, Level::User, Level::Project] {
        match Entries::inspect(host, place, level) {
            Ok(None) => {}
            Ok(Some(entries)) => {
                status.scopes.push(level);
                status.trusted |= entries.are_trusted;
                errors.extend(entries.trouble.map(|trouble| trouble.error));
            }
            Err(error) => errors.push(error),
        }
    }
    status.installed = !status.scopes.is_empty();
    if status.found && !status.installed && errors.is_empty() {
        errors.push(Error::new("inforce is not installed for this host").help(format!("run `inforce install {name}`")));
    }
    if status.found || status.installed {
        let mut obstacles = host.obstacles_of_install(place);
        // The administrator installs the hooks of every host, and one that is not on this machine trusts no folder.
        if !status.found && status.scopes == [Level::Managed] {
            obstacles.retain(|obstacle| obstacle.cause != Hindrance::UntrustedFolder);
        }
        status.disabled = !obstacles.is_empty();
        status.folder_untrusted = obstacles.iter().any(|obstacle| obstacle.cause == Hindrance::UntrustedFolder);
        errors.extend(obstacles.into_iter().map(|obstacle| obstacle.error));
        status.run_obstacle = hosts::obstacle_of_launch(host).map(|error| Problem::new(Some(name), error));
    }
    errors.extend(hosts::obstacles_of_borrowers(host, user));
    errors.extend(version::unmeasured_major(host, user));
    if status.installed {
        status.borrowers = hosts::notes_on_borrowers(host, user);
    }
    if let Some(failure) = status.recent_failure() {
        let help = format!("fix the cause, then run `inforce probe {name}`");
        errors.push(Error::new(format!("a hook failed: {}", failure.message)).help(help));
    }
    errors.dedup();
    (status, errors)
}

fn last_delivery(past: &Past) -> Option<u64> {
    let replies = past.lines().filter(|line| line.records.iter().any(|record| matches!(record, Record::Replied(_))));
    replies.last().map(|line| line.at)
}

impl HostStatus {
    /// Returns the last failure, if it is recent and nothing has been delivered since.
    pub fn recent_failure(&self) -> Option<&failures::Failure> {
        self.last_failure.as_ref().filter(|failure| failure.still_counts(self.last_delivery))
    }
}
