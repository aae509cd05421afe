//! This module counts the machines that have each host, each commit of a library, and each version of inforce.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::latest::{self, Latest};
use crate::fleet::record::{Label, Record};
use crate::hosts;

#[derive(Debug, Serialize)]
pub struct HostSpread {
    pub host: Label,
    /// This many machines use the host.
    pub machines: usize,
    pub working: usize,
}

#[derive(Debug, Serialize)]
pub struct LibrarySpread {
    pub name: Label,
    #[serde(rename = "ref")]
    pub git_ref: Option<Label>,
    pub commit: Option<Label>,
    pub machines: usize,
    /// This many of the machines should have another commit.
    pub behind: usize,
}

#[derive(Debug, Serialize)]
pub struct VersionSpread {
    pub inforce: Label,
    pub machines: usize,
    pub is_behind: bool,
}

impl HostSpread {
    pub fn title(&self) -> &str {
        title_of(&self.host)
    }
}

impl LibrarySpread {
    pub fn title(&self) -> String {
        library_title(&self.name, self.git_ref.as_ref())
    }
}

/// A newer release may know a host that we do not, and that host keeps its name.
pub fn title_of(host: &str) -> &str {
    hosts::named(host).map_or(host, |host| host.about.title)
}

pub fn library_title(name: &Label, git_ref: Option<&Label>) -> String {
    match git_ref {
        Some(git_ref) => format!("{name}@{git_ref}"),
        None => name.to_string(),
    }
}

pub fn of_hosts(records: &[Record]) -> Vec<HostSpread> {
    let mut hosts: BTreeMap<&Label, HostSpread> = BTreeMap::new();
    for host in records.iter().flat_map(|record| &record.hosts).filter(|host| host.is_in_use()) {
        let new = || HostSpread { host: host.host.clone(), machines: 0, working: 0 };
        let spread = hosts.entry(&host.host).or_insert_with(new);
        spread.machines += 1;
        spread.working += usize::from(host.works);
    }
    let mut hosts: Vec<HostSpread> = hosts.into_values().collect();
    hosts.sort_by_key(|host| Reverse(host.machines));
    hosts
}

pub fn of_libraries(records: &[Record], latest: &Latest) -> Vec<LibrarySpread> {
    // Several repositories of one machine may pin a commit, so each set holds the machines' positions.
    let mut commits: BTreeMap<_, (BTreeSet<usize>, BTreeSet<usize>)> = BTreeMap::new();
    for (position, record) in records.iter().enumerate() {
        for library in record.libraries.iter().filter(|library| library.in_force) {
            let (machines, behind) = commits.entry((&library.name, &library.git_ref, &library.commit)).or_default();
            machines.insert(position);
            if latest.commit_after(library).is_some() {
                behind.insert(position);
            }
        }
    }
    let mut libraries = Vec::new();
    for ((name, git_ref, commit), (machines, behind)) in commits {
        let (name, git_ref, commit) = (name.clone(), git_ref.clone(), commit.clone());
        libraries.push(LibrarySpread { name, git_ref, commit, machines: machines.len(), behind: behind.len() });
    }
    libraries.sort_by_key(|library| Reverse(library.machines));
    libraries
}

/// Returns the newest version first.
pub fn of_versions(records: &[Record], latest: &Latest) -> Vec<VersionSpread> {
    let mut versions = Vec::new();
    for (version, machines) in latest::versions(records).into_iter().rev() {
        let is_behind = latest.version_after(&version.written).is_some();
        versions.push(VersionSpread { inforce: version.written, machines, is_behind });
    }
    versions
}
