//! Picks the fewest files that bring one text to every host that should have it.

use std::collections::BTreeSet;

use super::carrier::Shell;
use crate::repo::RepoPath;

pub type Names = BTreeSet<&'static str>;

/// A `Way` is one file that could carry a text.
#[derive(Debug, Clone)]
pub struct Way {
    pub shell: Shell,
    /// The file's format was made for this host.
    pub owner: Option<&'static str>,
    /// These hosts load the file at the right time.
    pub readers: Names,
    /// These hosts load the file a second time. Each is paired with the file that imports it.
    pub again: Vec<(&'static str, RepoPath)>,
}

impl Way {
    pub fn new(shell: Shell, owner: Option<&'static str>, readers: Names) -> Self {
        Self { shell, owner, readers, again: Vec::new() }
    }

    /// Returns the files through which a host gets the text, with one entry for each time it does.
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

/// Costs are compared field by field, so the most important field comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    missed: usize,
    /// This counts the hosts that get a rule that is not meant for them.
    strays: usize,
    repeats: usize,
    files: usize,
    /// This counts the files in the folder of a host that nobody asked for.
    foreign: usize,
    /// This counts the hosts that read the text from a file made for another host. Their cloud agents may not read it.
    borrowers: usize,
}

/// Returns the cheapest combination of ways. There are at most five ways, so every combination is tried.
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
