//! Advises how to merge two copies into one file, so that teammates without inforce lose nothing.

use std::collections::{BTreeSet, HashMap};

use super::subject::Subject;
use super::trial;
use crate::base::text::series;
use crate::hosts::{self, Host};
use crate::repo::RepoPath;
use crate::rules::formats::Layout;
use crate::rules::{Mode, Rule};

/// Most hosts read this file.
const SHARED: &str = "AGENTS.md";

pub struct Adviser<'a> {
    /// This lists the rule file names, such as `CLAUDE.md`, that each folder contains.
    names: HashMap<&'a RepoPath, BTreeSet<&'static str>>,
    /// This caches which hosts read `SHARED` when it sits next to a given set of files.
    readers: HashMap<BTreeSet<&'static str>, Vec<&'static Host>>,
}

impl<'a> Adviser<'a> {
    pub fn new(subject: &Subject<'a>) -> Self {
        let mut names: HashMap<_, BTreeSet<_>> = HashMap::new();
        for rule in &subject.stack.rules {
            if let Layout::File(name) = rule.origin.format.layout {
                names.entry(&rule.origin.folder).or_default().insert(name);
            }
        }
        Self { names, readers: HashMap::new() }
    }

    /// Returns advice on merging two rules of the same folder.
    pub fn advise(&mut self, one: &Rule, other: &Rule) -> String {
        let copies = [one, other];
        if one.top().format.is(other.top().format) {
            return "merge them and keep one: the same tools read both".to_owned();
        }
        if copies.iter().any(|copy| copy.mode != Mode::Automatic || copy.scope.globs.is_some()) {
            return "no one file gives such a rule to both tools: make the two agree, \
                or keep it in .inforce/rules/ and let `inforce export` write the copies"
                .to_owned();
        }

        let readers = self.readers_in(&one.origin.folder);
        let mut reading = Vec::new();
        let mut steps = Vec::new();
        for copy in copies {
            let Some(owner) = copy.top().format.owner else { continue };
            let source = &copy.top().source;
            match hosts::named(owner) {
                Ok(host) if readers.iter().any(|reader| reader.name() == owner) => reading.push(host.about.title),
                Ok(host) => {
                    let title = host.about.title;
                    steps.push(format!("{title} does not read it here, so have {source} import it or link to it"));
                }
                Err(_) => steps.push(format!("keep {source} unless its tool reads {SHARED}")),
            }
        }
        let shared = one.origin.folder.join(SHARED);
        let read_by = match reading[..] {
            [] => "the most hosts read".to_owned(),
            [only] => format!("{only} reads too"),
            _ => format!("{} read", series(&reading, "and")),
        };
        steps.insert(0, format!("keep the text in {shared}, which {read_by} without inforce"));
        steps.join("; ")
    }

    fn readers_in(&mut self, folder: &RepoPath) -> Vec<&'static Host> {
        let mut beside = self.names.get(folder).cloned().unwrap_or_default();
        beside.remove(SHARED);
        let ask = |beside: &BTreeSet<&'static str>| {
            let names: Vec<&str> = std::iter::once(SHARED).chain(beside.iter().copied()).collect();
            trial::readers(&names, "").unwrap_or_default()
        };
        self.readers.entry(beside).or_insert_with_key(ask).clone()
    }
}
