//! Picks the fewest files that bring one text to every host that should have it.

use std::collections::BTreeSet;

use super::carrier::Shell;
use crate::repo::RepoPath;

pub type Names = BTreeSet<&'static str>;

/// One file that could carry a text.
#[derive(Debug, Clone)]
pub struct Way {
    pub shell: Shell,
    /// The host that its format was made for.
    pub owner: Option<&'static str>,
    /// All the hosts that load it when they should.
    pub readers: Names,
    /// The hosts that load it a second time, each with the file that imports it.
    pub again: Vec<(&'static str, RepoPath)>,
}

impl Way {
    pub fn new(shell: Shell, owner: Option<&'static str>, readers: Names) -> Self {
        Self { shell, owner, readers, again: Vec::new() }
    }

    /// The files through which a host gets the text, one for each time.
    pub fn files_read_by(&self, host: &str) -> Vec<RepoPath> {
        if !self.readers.contains(host) {
            return Vec::new();
        }
        let importers = self.again.iter().filter(|(reader, _)| *reader == host).map(|(_, importer)| importer);
        std::iter::once(&self.shell.path).chain(importers).cloned().collect()
    }

    fn is_borrowed_by(&self, host: &str) -> bool {
        self.readers.contains(host) && self.owner.is_some_and(|owner| owner != host)
    }
}

/// The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    missed: usize,
    /// Hosts that get a rule which is not meant for them.
    strays: usize,
    repeats: usize,
    files: usize,
    /// Files in the folder of a host that nobody asked for.
    foreign: usize,
    /// Hosts that read it from a file made for another. Their cloud agents may not.
    borrowers: usize,
}

/// There are five ways at most, so every choice is tried.
pub fn fewest<'a>(ways: &'a [Way], wanted: &Names, is_meant_for: impl Fn(&str) -> bool) -> Vec<&'a Way> {
    let cost = |chosen: &Vec<&Way>| {
        let times = |host: &str| chosen.iter().map(|way| way.files_read_by(host).len()).sum::<usize>();
        let readers: Names = chosen.iter().flat_map(|way| way.readers.iter().copied()).collect();
        Cost {
            missed: wanted.difference(&readers).count(),
            strays: readers.iter().filter(|host| !is_meant_for(host)).count(),
            repeats: wanted.iter().map(|host| times(host).saturating_sub(1)).sum(),
            files: chosen.len(),
            foreign: chosen.iter().filter_map(|way| way.owner).filter(|owner| !wanted.contains(owner)).count(),
            borrowers: wanted.iter().filter(|host| chosen.iter().any(|way| way.is_borrowed_by(host))).count(),
        }
    };
    let choice = |bits: usize| (0..ways.len()).filter(|at| bits >> at & 1 == 1).map(|at| &ways[at]).collect();
    (0..1 << ways.len()).map(choice).min_by_key(cost).unwrap_or_default()
}
